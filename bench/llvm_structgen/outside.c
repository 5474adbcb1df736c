// The part of every random program that is compiled without the plug-in.
#include "outside.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int zero;
void* outside_kept;
static void (*registered)(void);
static unsigned long checksum;

void note(long value) { checksum = (checksum ^ checksum >> 29) * 1000003 + value + 1; }

void print_checksum(const char* scenario) {
  printf("%s %lx\n", scenario, checksum);
  fflush(stdout);
  checksum = 0;
}

void* outside_allocate(size_t size) { return malloc(size); }

void* outside_same(void* pointer) { return pointer; }

void outside_copy(void* to, ptrdiff_t offset, const void* from, size_t size) {
  memmove((char*)to + offset, from, size);
}

void outside_write_through(void* holder, ptrdiff_t offset, size_t target_offset, int byte) {
  char* target;
  memcpy(&target, (char*)holder + offset, sizeof target);
  target[target_offset] = byte;
}

int outside_call_at(void* holder, ptrdiff_t offset, int argument) {
  int (*callback)(int);
  memcpy(&callback, (char*)holder + offset, sizeof callback);
  return callback ? callback(argument) : 0;
}

void outside_visit(void (*visit)(void*), void* context) { visit(context); }

void outside_visit_result(void* (*make)(void), size_t offset, int byte) {
  ((char*)make())[offset] = byte;
}

int outside_callback(int argument) { return argument + 1000; }

void outside_keep(void* pointer) { outside_kept = pointer; }

void* outside_fetch(void) { return outside_kept; }

void outside_write_kept(size_t offset, int byte) { ((char*)outside_kept)[offset] = byte; }

void outside_register(void (*hook)(void)) { registered = hook; }

void outside_run_hook(void) { registered(); }
