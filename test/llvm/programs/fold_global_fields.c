// EXIT: 9
// Fields and arrays of internal globals have sets; an unknown field spoils no other.
#define FN __attribute__((noinline)) static
void should_be_gone(void);
volatile int in = 1;
static struct { int count; short mode; } device = {0, 3};
static int cells[100];
FN void touch(int i) { device.count += i; device.mode = 9; cells[i] = 6; }
int main(void) {
  touch(in);
  if (device.mode == 5 || cells[in + 1] == 3) should_be_gone();
  return device.mode;
}
