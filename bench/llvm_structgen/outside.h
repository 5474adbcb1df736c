// What a random program may ask of the code that is compiled without the plug-in.
#include <stddef.h>

extern int zero;
// The number k, which no optimizer can know.
#define UNKNOWN(k) ((k) + zero)

void note(long value);
void print_checksum(const char* scenario);

void* outside_allocate(size_t size);
void* outside_same(void* pointer);
void outside_copy(void* to, ptrdiff_t offset, const void* from, size_t size);
// Reads a pointer at `offset` from `holder`, and writes the byte that it points to.
void outside_write_through(void* holder, ptrdiff_t offset, size_t target_offset, int byte);
// Reads a callback at `offset` from `holder`, and calls it.
int outside_call_at(void* holder, ptrdiff_t offset, int argument);
void outside_visit(void (*visit)(void*), void* context);
void outside_visit_result(void* (*make)(void), size_t offset, int byte);
int outside_callback(int argument);

// These remember a pointer or a callback, and use it in a later call.
extern void* outside_kept;
void outside_keep(void* pointer);
void* outside_fetch(void);
void outside_write_kept(size_t offset, int byte);
void outside_register(void (*hook)(void));
void outside_run_hook(void);
