#version 450
struct Lamp { vec4 place; vec3 colour; float reach; };
layout(binding = 0) uniform Scene { Lamp lamps[4]; vec4 eye; int mode; float exposure; } scene;
layout(binding = 1) uniform sampler2D albedo_map;
layout(binding = 2) uniform sampler2D shadow_map;
layout(location = 0) in vec3 normal;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec3 world;
layout(location = 0) out vec4 target;

float shadow_at(vec3 place, vec2 offset) {
  float light = 1.0;
  if (place.z > 0.0 && place.z < 1.0) {
    if (texture(shadow_map, place.xy + offset).r < place.z) light = 0.2;
  }
  return light;
}

float gloss(vec3 n, vec3 l, vec3 v, float roughness) {
  float facing = max(dot(n, normalize(l + v)), 0.0);
  return pow(facing, 2.0 / (roughness * roughness + 0.01));
}

void main() {
  vec4 albedo = texture(albedo_map, uv);
  if (albedo.a < 0.5) discard;
  vec3 n = normalize(normal);
  vec3 v = normalize(scene.eye.xyz - world);
  vec3 sum = albedo.rgb * 0.1;
  for (int i = 0; i < 4; ++i) {
    vec3 l = scene.lamps[i].place.xyz - world;
    float fade = scene.lamps[i].reach / (dot(l, l) + 1.0);
    l = normalize(l);
    sum += scene.lamps[i].colour * fade * (albedo.rgb * max(dot(n, l), 0.0) + gloss(n, l, v, 0.4));
  }
  sum *= (shadow_at(world, vec2(0.001)) + shadow_at(world, vec2(-0.001))) * 0.5;
  switch (scene.mode) {
    case 1: sum = n * 0.5 + 0.5; break;
    case 2: sum = albedo.rgb; break;
  }
  target = vec4(vec3(1.0) - exp(-sum * scene.exposure), 1.0);
}
