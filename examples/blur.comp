#version 450
#extension GL_EXT_control_flow_attributes : require
// The source of blur.spv: glslang -V blur.comp -o blur.spv
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Source { float source[]; };
layout(std430, binding = 1) writeonly buffer Result { float result[]; };
layout(push_constant) uniform Row { int width; };

const float weights[3] = float[](0.25, 0.5, 0.25);

float sample_at(int x) {
  if (x < 0 || x >= width) return 0.0;
  return source[x];
}

void main() {
  int x = int(gl_GlobalInvocationID.x);
  float sum = 0.0;
  [[unroll]] for (int tap = 0; tap < 3; ++tap) sum += weights[tap] * sample_at(x + tap - 1);
  result[x] = sum;
}
