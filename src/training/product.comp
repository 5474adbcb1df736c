#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint kTile = 16;
layout(binding = 0) readonly buffer Left { uint left[]; };
layout(binding = 1) readonly buffer Right { vec4 right[]; };
layout(binding = 2) writeonly buffer Product { float product[]; };
layout(push_constant) uniform Sizes { uint rows; uint columns; uint depth; float scale; } sizes;
shared float tile[kTile * 4];

float weight(uint row, uint k) {
  if (row >= sizes.rows || k >= sizes.depth) return 0.0;
  uint word = left[(row * sizes.depth + k) / 8];
  return float(int((word >> (k % 8 * 4)) & 15) - 8) * sizes.scale;
}

void main() {
  const uint row = gl_WorkGroupID.x;
  const uint column = gl_GlobalInvocationID.y;
  float sums[4];
  [[unroll]] for (uint i = 0; i < 4; ++i) sums[i] = 0.0;
  for (uint start = 0; start < sizes.depth; start += kTile) {
    [[unroll]] for (uint k = gl_LocalInvocationID.x; k < kTile * 4; k += 64) {
      tile[k] = weight(row * 4 + k / kTile, start + k % kTile);
    }
    barrier();
    for (uint k = 0; k < kTile; ++k) {
      vec4 value = right[(start + k) * sizes.columns + column];
      [[unroll]] for (uint i = 0; i < 4; ++i) sums[i] = fma(tile[i * kTile + k], value[i], sums[i]);
    }
    barrier();
  }
  [[unroll]] for (uint i = 0; i < 4; ++i) {
    if (row * 4 + i < sizes.rows && column < sizes.columns) {
      product[(row * 4 + i) * sizes.columns + column] = sums[i];
    }
  }
}
