// EXIT: 9
// A field keeps its set through struct assignment at unknown indices, and through realloc.
#include <stdlib.h>
#include <string.h>
#define FN __attribute__((noinline)) static
void should_be_gone(void);
volatile int in = 1;
struct Job { long id; int kind; int (*run)(void); };
FN int five(void) { return 5; }
static const struct Job model = {0, 4, five};
FN int run(struct Job *j) { int v = j->run(); if (j->kind != 4 || v != 5) should_be_gone(); return j->kind + v; }
int main(void) {
  struct Job *jobs = malloc(sizeof *jobs);
  jobs[0] = model;
  jobs[0].id = in;
  jobs = realloc(jobs, (in + 1) * sizeof *jobs);
  jobs[in] = jobs[in - 1];
  return run(&jobs[in]);
}
