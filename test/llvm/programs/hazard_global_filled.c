// EXIT: 7
// A memset of a part, or with another byte, leaves neither zero nor what was stored.
#define FN __attribute__((noinline)) static
static int part = 0x01010101, filled = 1;
static unsigned inverted = 1;
FN void update(void) {
  __builtin_memset(&part, 0, 3);
  __builtin_memset(&filled, 2, sizeof filled);
  __atomic_fetch_nand(&inverted, 1, __ATOMIC_RELAXED);
}
int main(void) {
  update();
  return (part == 0x01000000 || part == 1) + 2 * (filled == 0x02020202) + 4 * (inverted == ~1u);
}
