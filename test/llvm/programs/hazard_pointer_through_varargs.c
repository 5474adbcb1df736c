// EXIT: 5
// A function pointer passed as a variadic argument escapes.
#define FN __attribute__((noinline)) static
volatile int in = 1;
#include <stdarg.h>
typedef int (*Grade)(int);
FN int grade(int k) { return k == 2 ? 4 : 1; }
FN int apply(int k, ...) { va_list ap; va_start(ap, k); Grade f = va_arg(ap, Grade); va_end(ap); return f(k); }
int main(void) { return grade(1) + apply(2, grade); }
