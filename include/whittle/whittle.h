/* Validates, optimizes and specializes SPIR-V in memory.
 *
 * The library has no global state, so any thread may call any function at any time. It never
 * prints, throws or exits: every fault comes back in the result. */

#ifndef WHITTLE_WHITTLE_H
#define WHITTLE_WHITTLE_H

#include <stddef.h>
#include <stdint.h>

/* A caller on Windows needs no mark, so one header serves the DLL and the static library. */
#if defined(_WIN32) && defined(WHITTLE_BUILDS_SHARED)
#define WHITTLE_API __declspec(dllexport)
#elif !defined(_WIN32) && defined(__GNUC__)
#define WHITTLE_API __attribute__((visibility("default")))
#else
#define WHITTLE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using): this header is C. */

/* A module or an error. Pass either kind to whittle_result_free. */
typedef struct whittle_result {
  const uint32_t* words; /* Null after an error. */
  size_t word_count;
  const char* error; /* Null after success. */
  void* owner;       /* The library's own. */
} whittle_result;

/* A value for one specialization constant. */
typedef struct whittle_constant {
  const char* name_or_id; /* Its OpName, or its SpecId in decimal. */
  const char* value;      /* Such as "3", "-0.5" or "true". */
} whittle_constant;

/* NOLINTEND(modernize-use-using) */

/* Validates the module and runs flags of the command line, such as "-Os" and "--strip-debug". With
 * no pass, "-O" runs. "--skip-validation" leaves the first step out. */
WHITTLE_API whittle_result whittle_optimize(const uint32_t* words, size_t word_count,
                                            const char* const* flags, size_t flag_count);

/* Freezes the given constants, leaves the others open, and goes on as whittle_optimize. */
WHITTLE_API whittle_result whittle_specialize(const uint32_t* words, size_t word_count,
                                              const whittle_constant* constants,
                                              size_t constant_count, const char* const* flags,
                                              size_t flag_count);

/* Takes the options of `whittle validate`, such as "--target-env=vulkan1.3". For a valid module,
 * the result's words are the ones that were given, and not a copy. */
WHITTLE_API whittle_result whittle_validate(const uint32_t* words, size_t word_count,
                                            const char* const* flags, size_t flag_count);

/* What the user should know of the run, one warning a line, or null if there is nothing. The text
 * lasts until the result is freed. */
WHITTLE_API const char* whittle_result_warnings(const whittle_result* result);

/* Frees what the result holds and clears it, so freeing it again does nothing. */
WHITTLE_API void whittle_result_free(whittle_result* result);

/* Such as "0.1.0". */
WHITTLE_API const char* whittle_version(void);

#ifdef __cplusplus
}
#endif

#endif
