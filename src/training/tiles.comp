#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x_id = 0, local_size_y = 1) in;
layout(constant_id = 1) const uint kRows = 64;
layout(constant_id = 2) const uint kColumns = 64;
layout(constant_id = 3) const uint kDepth = 32;
layout(constant_id = 4) const bool kHasBias = false;
struct Block { uint scales; uint low[8]; uint high[2]; };
layout(binding = 0) readonly buffer Left { Block left[]; };
layout(binding = 1) readonly buffer Right { vec4 right[]; };
layout(binding = 2) buffer Product { float product[]; };
layout(binding = 3) readonly buffer Bias { float bias[]; };
layout(push_constant) uniform Sizes {
  uint rows; uint columns; uint depth; uint stride; uint batches; uint flags; float scale;
} sizes;
shared vec2 left_tile[kRows * (kDepth / 2 + 1)];
shared vec2 right_tile[kColumns * (kDepth / 2 + 1)];
shared float spare[kRows];
uint batch_offset;

vec4 unpack_block(uint block, uint part, uint bits) {
  const uint word = left[block].low[part % 8];
  const uint high = left[block].high[part / 4 % 2] >> (part % 4 * 8);
  const vec2 scales = unpackHalf2x16(left[block].scales);
  uvec4 q = uvec4(word & 15, (word >> 8) & 15, (word >> 16) & 15, (word >> 24) & 15);
  if (bits > 4) {
    q.x |= (high & 1) << 4;
    q.y |= (high & 2) << 3;
    q.z |= (high & 4) << 2;
    q.w |= (high & 8) << 1;
  }
  return vec4(float(q.x) - 8.0, float(q.y) - 8.0, float(q.z) - 8.0, float(q.w) - 8.0) * scales.x + scales.y;
}

void load_tiles(const uint first_row, const uint first_column, uint start, inout uint loaded) {
  const uint lane = gl_LocalInvocationID.x % (kDepth / 4);
  const uint line = gl_LocalInvocationID.x / (kDepth / 4);
  [[unroll]] for (uint l = 0; l < kRows; l += gl_WorkGroupSize.x * 4 / kDepth) {
    const uint at = (line + l) * (kDepth / 2 + 1) + lane * 2;
    if (first_row + line + l < sizes.rows && start + lane * 4 < sizes.depth) {
      const uint index = batch_offset + (first_row + line + l) * sizes.stride + start + lane * 4;
      const vec4 value = unpack_block(index / 32, index % 32 / 4, 5);
      left_tile[at] = value.xy;
      left_tile[at + 1] = value.zw;
      ++loaded;
    } else {
      left_tile[at] = vec2(0.0);
      left_tile[at + 1] = vec2(0.0);
    }
  }
  [[unroll]] for (uint l = 0; l < 4; ++l) {
    const uint at = (line + l * 16) * (kDepth / 2 + 1) + lane * 2;
    const uint index = (first_column + line + l * 16) * sizes.stride + start;
    const vec4 value = first_column + line + l * 16 < sizes.columns ? right[index / 4 + lane] : vec4(0.0);
    right_tile[at] = vec2(value.x, value.y);
    right_tile[at + 1] = vec2(value.z, value.w);
    if ((sizes.flags & 4) != 0) right_tile[at] *= unpack_block(index / 32, lane, 4).xy;
  }
}

float activate(float x, uint kind) {
  switch (kind) {
    case 0: return x;
    case 1: return max(x, 0.0);
    case 2: return x / (1.0 + exp(-x));
    default: return clamp(x * 0.5 + 0.5, 0.0, 1.0);
  }
}

void multiply(uint first_row, uint first_column, uint kind) {
  const uint row = gl_LocalInvocationID.x % 16 * 4;
  const uint column = gl_LocalInvocationID.x / 16 * 4;
  float sums[16];
  vec2 cached[4];
  uint loaded = 0;
  [[unroll]] for (uint i = 0; i < 16; ++i) sums[i] = 0.0;
  for (uint start = 0; start < sizes.depth; start += kDepth) {
    load_tiles(first_row, first_column, start, loaded);
    barrier();
    for (uint k = 0; k < kDepth / 2; ++k) {
      [[unroll]] for (uint i = 0; i < 4; ++i) cached[i] = left_tile[(row + i) * (kDepth / 2 + 1) + k];
      [[unroll]] for (uint j = 0; j < 4; ++j) {
        const vec2 other = right_tile[(column + j) * (kDepth / 2 + 1) + k];
        [[unroll]] for (uint i = 0; i < 4; ++i) {
          sums[j * 4 + i] = fma(cached[i].x, other.x, fma(cached[i].y, other.y, sums[j * 4 + i]));
        }
      }
    }
    barrier();
  }
  [[unroll]] for (uint j = 0; j < 4; ++j) {
    [[unroll]] for (uint i = 0; i < 4; ++i) {
      if (first_row + row + i < sizes.rows && first_column + column + j < sizes.columns) {
        float sum = sums[j * 4 + i] * sizes.scale;
        if (kHasBias && loaded != 0) sum += bias[first_row + row + i];
        product[batch_offset + (first_column + column + j) * sizes.stride + first_row + row + i] =
            (i & 1) == 0 ? sum : activate(sum, kind);
      }
    }
  }
}

void main() {
  batch_offset = gl_GlobalInvocationID.z % sizes.batches * sizes.rows * sizes.stride;
  const uint blocks = (sizes.rows + kRows - 1) / kRows;
  const uint first_row = gl_WorkGroupID.x % blocks * kRows;
  if ((sizes.flags & 1) != 0) {
    multiply(first_row, gl_WorkGroupID.y * kColumns, 1);
  } else if (first_row < sizes.rows) {
    multiply(first_row, gl_WorkGroupID.x / blocks * kColumns, (sizes.flags & 2) != 0 ? 2 : 0);
  }
}
