#version 450
// One fragment shader for all materials of an engine. Specialization constants choose its layers,
// lights, shadows, fog and output. bench/spirv_specialize.py reads the number of choices from the
// comment after each.

layout(constant_id = 0) const uint LAYER_COUNT = 1;    // 5 choices
layout(constant_id = 1) const uint LAYER_BLENDS = 0;   // 4096 choices: three bits for each layer
layout(constant_id = 2) const uint LAYER_MAPPINGS = 0; // 256 choices: two bits for each layer
layout(constant_id = 3) const uint BUMP = 0;           // 4 choices
layout(constant_id = 4) const uint LIGHT_COUNT = 1;    // 5 choices
layout(constant_id = 5) const uint LIGHT_KINDS = 0;    // 256 choices: two bits for each light
layout(constant_id = 6) const uint SHADING = 0;        // 6 choices
layout(constant_id = 7) const uint SHADOWS = 0;        // 5 choices
layout(constant_id = 8) const uint AMBIENT = 0;        // 4 choices
layout(constant_id = 9) const uint FOG = 0;            // 5 choices
layout(constant_id = 10) const uint ALPHA = 0;         // 4 choices
layout(constant_id = 11) const uint TONE_CURVE = 0;    // 4 choices
layout(constant_id = 12) const bool ENCODES_SRGB = false; // 2 choices
layout(constant_id = 13) const bool DITHERS = false;      // 2 choices

struct Light {
  vec4 place;  // w: its range
  vec4 axis;   // w: the cosine of its cone, or its half length
  vec4 color;
  mat4 to_shadow;
};
layout(set = 0, binding = 0) uniform Scene {
  Light lights[4];
  vec4 harmonics[9];
  vec4 eye;  // w: the time
  vec4 fog_color;
  vec4 fog_shape;
  vec4 sky;
  vec4 ground;
  float exposure;
};
layout(set = 0, binding = 1) uniform sampler2DArrayShadow shadow_maps;
layout(set = 0, binding = 2) uniform sampler2DArray shadow_moments;
layout(set = 0, binding = 3) uniform samplerCube surroundings;
layout(set = 1, binding = 0) uniform Material {
  vec4 tint;
  vec4 placements[4];
  float roughness;
  float metalness;
  float bump_depth;
  float cutoff;
};
layout(set = 1, binding = 1) uniform sampler2D layers[4];
layout(set = 1, binding = 2) uniform sampler2D bumps;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 smooth_normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec4 coordinates;
layout(location = 4) in vec4 vertex_color;
layout(location = 0) out vec4 pixel;

const float PI = 3.14159265;

uint field(uint bits, uint index, uint width) {
  return (bits >> (index * width)) & ((1u << width) - 1u);
}

float hash(vec2 p) {
  uint bits = uint(p.x) * 0x9E3779B1u ^ uint(p.y) * 0x85EBCA6Bu;
  return float((bits ^ bits >> 15) * 0xC2B2AE35u >> 8) / 16777216;
}

vec4 sample_layer(sampler2D image, uint mapping, vec4 placement, vec2 uv, vec3 normal) {
  switch (mapping) {
    case 0: return texture(image, uv * placement.xy + placement.zw);
    case 1: return texture(image, coordinates.zw * placement.xy + placement.zw * eye.w);
    case 2: {
      vec3 weights = pow(abs(normal), vec3(4));
      weights /= weights.x + weights.y + weights.z;
      return texture(image, position.yz * placement.xy) * weights.x +
             texture(image, position.zx * placement.xy) * weights.y +
             texture(image, position.xy * placement.xy) * weights.z;
    }
    default: {
      vec3 mirrored = reflect(normalize(position - eye.xyz), normal);
      return texture(image, mirrored.xy / (2 * length(mirrored + vec3(0, 0, 1))) + 0.5);
    }
  }
}

vec4 blend(uint mode, vec4 below, vec4 above) {
  switch (mode) {
    case 0: return below * above;
    case 1: return vec4(below.rgb + above.rgb, below.a);
    case 2: return vec4(mix(below.rgb, above.rgb, above.a), below.a);
    case 3: return mix(below, above, vertex_color.a);
    case 4: return vec4(1 - (1 - below.rgb) * (1 - above.rgb), below.a);
    case 5: {
      vec3 dark = 2 * below.rgb * above.rgb;
      vec3 bright = 1 - 2 * (1 - below.rgb) * (1 - above.rgb);
      return vec4(mix(dark, bright, step(0.5, below.rgb)), below.a);
    }
    case 6: return vec4(max(below.rgb - above.rgb, 0), below.a);
    default: return above;
  }
}

vec2 shift_by_height(vec2 uv, vec3 view) {
  vec2 slope = view.xy / max(view.z, 0.1) * bump_depth;
  if (BUMP == 2) return uv - slope * texture(bumps, uv).a;
  float depth = 0;
  for (int i = 0; i < 16 && depth < textureLod(bumps, uv, 0).a; ++i) {
    uv -= slope / 16;
    depth += 1.0 / 16;
  }
  return uv;
}

float shadow_of(uint index) {
  vec4 projected = lights[index].to_shadow * vec4(position, 1);
  vec3 at = projected.xyz / projected.w;
  vec2 texel = 1.0 / vec2(textureSize(shadow_maps, 0).xy);
  if (SHADOWS == 1) return texture(shadow_maps, vec4(at.xy, index, at.z));
  if (SHADOWS == 4) {
    vec2 moments = texture(shadow_moments, vec3(at.xy, index)).xy;
    float variance = max(moments.y - moments.x * moments.x, 1e-5);
    float behind = max(at.z - moments.x, 0);
    return variance / (variance + behind * behind);
  }
  float sum = 0;
  if (SHADOWS == 2) {
    for (int i = 0; i < 9; ++i) {
      sum += texture(shadow_maps, vec4(at.xy + vec2(i % 3 - 1, i / 3 - 1) * texel, index, at.z));
    }
    return sum / 9;
  }
  float turn = hash(gl_FragCoord.xy) * 2 * PI;
  for (int i = 0; i < 12; ++i) {
    float angle = turn + 2.4 * i;
    vec2 offset = sqrt((i + 0.5) / 12) * vec2(cos(angle), sin(angle));
    sum += texture(shadow_maps, vec4(at.xy + 3 * offset * texel, index, at.z));
  }
  return sum / 12;
}

// The direction to the light, and how much of it arrives.
vec4 incoming(uint kind, Light light) {
  if (kind == 0) return vec4(-light.axis.xyz, 1);
  vec3 to_light = light.place.xyz - position;
  if (kind == 3) {
    to_light += light.axis.xyz * clamp(-dot(to_light, light.axis.xyz), -light.axis.w, light.axis.w);
  }
  float squared = dot(to_light, to_light);
  float window = clamp(1 - squared / (light.place.w * light.place.w), 0, 1);
  vec4 result = vec4(to_light * inversesqrt(squared), window * window / (squared + 1));
  if (kind == 2) result.w *= smoothstep(light.axis.w, 1, dot(-result.xyz, light.axis.xyz));
  return result;
}

vec3 reflected(vec3 albedo, vec3 normal, vec3 view, vec3 light) {
  float facing = max(dot(normal, light), 0);
  vec3 halfway = normalize(view + light);
  float highlight = max(dot(normal, halfway), 0);
  float seen = max(dot(normal, view), 1e-3);
  float alpha = roughness * roughness;
  switch (SHADING) {
    case 0: return albedo * facing;
    case 1: return (albedo + pow(highlight, 2 / alpha)) * facing;
    case 2: return albedo * floor(facing * 3 + 0.5) / 3 + step(0.98, highlight);
    case 3: {
      float spread = dot(light, view) - facing * seen;
      float rough = 0.45 * alpha / (alpha + 0.09) * spread / (spread > 0 ? max(facing, seen) : 1);
      return albedo * facing * (1 - 0.5 * alpha / (alpha + 0.33) + rough);
    }
  }
  float lobe = highlight * highlight * (alpha * alpha - 1) + 1;
  float visible = 0.5 / mix(2 * facing * seen, facing + seen, alpha);
  float grazing = pow(1 - max(dot(view, halfway), 0), 5);
  vec3 mirror = mix(mix(vec3(0.04), albedo, metalness), vec3(1), grazing);
  vec3 sum = albedo * (1 - metalness) / PI + mirror * visible * alpha * alpha / (PI * lobe * lobe);
  if (SHADING == 5) {
    float coat = highlight * highlight * -0.9999 + 1;
    sum = sum * (0.96 - grazing) + (0.04 + grazing) * 0.0001 / (4 * PI * coat * coat);
  }
  return sum * facing;
}

vec3 ambient(vec3 albedo, vec3 n, vec3 view) {
  if (AMBIENT == 0) return albedo * sky.rgb;
  if (AMBIENT == 1) return albedo * mix(ground.rgb, sky.rgb, 0.5 + 0.5 * n.y);
  vec4 sum = harmonics[0] + harmonics[1] * n.y + harmonics[2] * n.z + harmonics[3] * n.x +
             harmonics[4] * n.x * n.y + harmonics[5] * n.y * n.z +
             harmonics[6] * (3 * n.z * n.z - 1) + harmonics[7] * n.x * n.z +
             harmonics[8] * (n.x * n.x - n.y * n.y);
  if (AMBIENT == 2) return albedo * sum.rgb;
  return albedo * mix(sum.rgb, textureLod(surroundings, reflect(-view, n), 8 * roughness).rgb,
                      metalness);
}

float clearness(float far) {
  switch (FOG) {
    case 1: return clamp((fog_shape.y - far) / (fog_shape.y - fog_shape.x), 0, 1);
    case 2: return exp(-far * fog_shape.z);
    case 3: return exp(-far * far * fog_shape.z * fog_shape.z);
    default: {
      float rise = fog_shape.w * (position.y - eye.y);
      return exp(-far * fog_shape.z * exp(-fog_shape.w * eye.y) * (1 - exp(-rise)) / rise);
    }
  }
}

vec3 tone(vec3 c) {
  if (TONE_CURVE == 1) return c / (1 + c);
  if (TONE_CURVE == 2) return smoothstep(0, 1, c * (1 + c / 16) / (1 + c));
  return TONE_CURVE == 3 ? 1 - exp(-c) : c;
}

void main() {
  vec3 view = normalize(eye.xyz - position);
  vec3 normal = normalize(smooth_normal);
  vec2 uv = coordinates.xy;
  if (BUMP > 0) {
    mat3 frame = mat3(tangent.xyz, cross(normal, tangent.xyz) * tangent.w, normal);
    if (BUMP > 1) uv = shift_by_height(uv, view * frame);
    normal = normalize(frame * (2 * texture(bumps, uv).xyz - 1));
  }

  vec4 base = tint * vertex_color;
#define LAYER(i)                                                                               \
  if (LAYER_COUNT > i) {                                                                       \
    vec4 above = sample_layer(layers[i], field(LAYER_MAPPINGS, i, 2), placements[i], uv, normal); \
    base = blend(field(LAYER_BLENDS, i, 3), base, above);                                      \
  }
  LAYER(0) LAYER(1) LAYER(2) LAYER(3)
  if (ALPHA == 1 && base.a < cutoff) discard;
  if (ALPHA == 2 && base.a < hash(gl_FragCoord.xy)) discard;

  vec3 color = ambient(base.rgb, normal, view);
#define LIGHT(i)                                                                      \
  if (LIGHT_COUNT > i) {                                                              \
    vec4 arriving = incoming(field(LIGHT_KINDS, i, 2), lights[i]);                    \
    if (SHADOWS > 0) arriving.w *= shadow_of(i);                                      \
    color += lights[i].color.rgb * arriving.w * reflected(base.rgb, normal, view, arriving.xyz); \
  }
  LIGHT(0) LIGHT(1) LIGHT(2) LIGHT(3)

  if (FOG > 0) color = mix(fog_color.rgb, color, clearness(distance(eye.xyz, position)));
  color = tone(color * exposure);
  if (ENCODES_SRGB) {
    color = mix(12.92 * color, 1.055 * pow(color, vec3(1 / 2.4)) - 0.055, step(0.0031308, color));
  }
  if (DITHERS) color += (hash(gl_FragCoord.yx) - 0.5) / 255;
  pixel = ALPHA == 3 ? vec4(color * base.a, base.a) : vec4(color, 1);
}
