// Gives most passes something to do, in few instructions.
#version 460
#extension GL_EXT_control_flow_attributes : require

precision highp float;
precision highp int;

layout(constant_id = 0) const int COUNT = 3;
layout(constant_id = 1) const float GAIN = 0.5;
layout(constant_id = 2) const bool SHADED = true;
layout(binding = 0) uniform sampler2D pictures[2];
layout(binding = 2) uniform Knobs { vec3 tint; float unused; int limit; };
layout(binding = 3) buffer Data { float values[]; };
layout(location = 0) in mediump vec2 places[2];
layout(location = 0) out vec4 color;

float total = 0;

float weigh(float x) {
  if (x < 0) discard;
  if (x > 1) return 1;
  return x * GAIN;
}

void main() {
  float weights[COUNT + 1];
  [[unroll]] for (int i = 0; i < 4; ++i) weights[i % COUNT] = weigh(values[i]);
  for (int i = 0; i < 4; ++i) {
    if (limit > 2) total += weights[0];
  }
  color = texture(pictures[limit], places[1]) * total;
  if (SHADED) color.rgb *= tint;
}
