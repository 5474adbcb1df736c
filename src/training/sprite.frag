#version 450
layout(binding = 1) uniform texture2D atlas;
layout(binding = 2) uniform sampler filtering;
layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 target;

void main() {
  vec4 texel = texture(sampler2D(atlas, filtering), uv);
  target.rgb = mix(texel.rgb, tint.rgb, 0.25);
  target.a = texel.a * tint.a;
}
