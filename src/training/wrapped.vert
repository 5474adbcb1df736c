#version 450
// In the manner of HLSL and Slang: stage variables in structs, matrices converted by element.
struct Vertex { vec3 position; vec3 normal; vec2 uv; };
struct Result { vec4 clip; vec3 normal; vec2 uv; vec3 view; };
struct Packed { vec4 rows[4]; };
layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec2 in_uv;
layout(binding = 0) uniform Frame { Packed projection; Packed model; vec4 eye; } frame;
layout(location = 0) out vec3 out_normal;
layout(location = 1) out vec2 out_uv;
layout(location = 2) out vec3 out_view;

#define COLUMN(m, i) vec4(m.rows[0][i], m.rows[1][i], m.rows[2][i], m.rows[3][i])
#define UNPACK(m) mat4(COLUMN(m, 0), COLUMN(m, 1), COLUMN(m, 2), COLUMN(m, 3))

Result transform(Vertex vertex) {
  Result result;
  Packed model = frame.model;
  vec4 world = vec4(vertex.position.x, vertex.position.y, vertex.position.z, 1.0) * UNPACK(model);
  result.clip = world * UNPACK(frame.projection);
  result.normal = vertex.normal * mat3(UNPACK(model));
  result.uv = vertex.uv;
  result.view = frame.eye.xyz - world.xyz;
  return result;
}

void main() {
  Result result = transform(Vertex(in_position, in_normal, in_uv));
  gl_Position = result.clip;
  out_normal = result.normal;
  out_uv = result.uv;
  out_view = result.view;
}
