// Optimizes standard input in the floating-point environment that its argument names, and fails if
// the call changes that environment.

#define _GNU_SOURCE
#include <fenv.h>
#include <stdio.h>
#include <string.h>
#include <whittle/whittle.h>

int main(int argc, char** argv) {
  enum { kMaxWords = 4096 };
  static uint32_t words[kMaxWords];
  const size_t count = fread(words, sizeof(uint32_t), kMaxWords, stdin);
  if (argc > 1 && strcmp(argv[1], "trapping") == 0) feenableexcept(FE_ALL_EXCEPT);
  if (argc > 1 && strcmp(argv[1], "upward") == 0) fesetround(FE_UPWARD);
  if (argc > 1 && strcmp(argv[1], "downward") == 0) fesetround(FE_DOWNWARD);
  const int rounding = fegetround();
  const int traps = fegetexcept();
  const whittle_constant gain = {"GAIN", "0.1"};
  const whittle_result result = whittle_specialize(words, count, &gain, 1, NULL, 0);
  fwrite(result.words, sizeof(uint32_t), result.word_count, stdout);
  return result.error != NULL || fegetround() != rounding || fegetexcept() != traps ||
         fetestexcept(FE_ALL_EXCEPT) != 0;
}
