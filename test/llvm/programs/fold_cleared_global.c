// EXIT: 0
// A memset of the whole adds zero to each field.
#define FN __attribute__((noinline)) static
void should_be_gone(void);
volatile int in = 1;
static struct { int mode, depth; } state = {1, 2};
FN void clear(void) { __builtin_memset(&state, 0, sizeof state); }
FN void start(void) { state.mode = 4; }
int main(void) { if (in) clear(); else start(); if (state.mode == 2) should_be_gone(); return state.depth; }
