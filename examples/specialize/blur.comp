#version 450
layout(local_size_x = 64) in;
layout(constant_id = 0) const int RADIUS = 1;
layout(binding = 0) buffer Rows { float source[1024]; float blurred[1024]; };

void main() {
  int at = int(gl_GlobalInvocationID.x);
  float sum = source[at];
  if (RADIUS > 0) {
    for (int step = 1; step <= RADIUS; ++step) {
      sum += source[max(at - step, 0)] + source[min(at + step, 1023)];
    }
  }
  blurred[at] = sum / float(2 * RADIUS + 1);
}
