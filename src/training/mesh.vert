#version 450
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 tint;
layout(binding = 0) uniform Camera { mat4 projection; mat4 view; vec4 light; vec4 eye; } camera;
layout(push_constant) uniform Draw { mat4 model; float scale; } draw;
layout(location = 0) out vec3 world_normal;
layout(location = 1) out vec2 surface_uv;
layout(location = 2) out vec3 to_light;
layout(location = 3) out vec3 to_eye;
layout(location = 4) out vec3 colour;

void main() {
  vec4 world = draw.model * vec4(position.xyz * draw.scale, 1.0);
  gl_Position = camera.projection * camera.view * world;
  world_normal = mat3(draw.model) * normal;
  surface_uv = vec2(uv.x, 1.0 - uv.y);
  to_light = camera.light.xyz - world.xyz;
  to_eye = normalize(camera.eye.xyz - world.xyz);
  colour = tint.rgb;
}
