// Preloaded into a Swift program, counts its calls of the runtime's retains and releases. Those
// that the standard library makes within itself are not seen: the runtime's hooks for profilers
// would see them, but crash on small strings.

#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>

static _Atomic unsigned long retains;
static _Atomic unsigned long releases;

// One signature serves all: a count that is not passed and a result that is not given go unused.
typedef void* Entry(void* object, uint32_t count);

#define COUNT(name, counter)                   \
  void* name(void* object, uint32_t count) {   \
    static Entry* _Atomic real;                \
    if (!real) real = dlsym(RTLD_NEXT, #name); \
    ++(counter);                               \
    Entry* entry = real;                       \
    return entry(object, count);               \
  }

COUNT(swift_retain, retains)
COUNT(swift_retain_n, retains)
COUNT(swift_bridgeObjectRetain, retains)
COUNT(swift_bridgeObjectRetain_n, retains)
COUNT(swift_release, releases)
COUNT(swift_release_n, releases)
COUNT(swift_bridgeObjectRelease, releases)
COUNT(swift_bridgeObjectRelease_n, releases)

__attribute__((destructor)) static void report(void) {
  fprintf(stderr, "%lu %lu\n", retains, releases);
}
