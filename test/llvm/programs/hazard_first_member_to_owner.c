// EXIT: 7
// A pointer to an array that is the first member is also one to the whole struct.
#include <stdlib.h>
#include <string.h>
struct S { char name[16]; int *slots[4]; long z; };
volatile long j = 1;
static int cell = 1;
int *out;
static void get(char (*name)[16], long j) { struct S *s = (struct S *)name; int **slots = s->slots; memcpy(&out, &slots[j], sizeof out); }
int main(void) {
  struct S *s = calloc(1, sizeof *s);
  s->slots[1] = &cell;
  get(&s->name, j);
  *out = 7;
  return cell;
}
