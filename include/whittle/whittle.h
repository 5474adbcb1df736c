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

/* One module of a graphics pipeline. */
typedef struct whittle_module {
  const uint32_t* words;
  size_t word_count;
} whittle_module;

/* These two have the layout of VkSpecializationMapEntry and VkSpecializationInfo. */
typedef struct whittle_map_entry {
  uint32_t constant_id;
  uint32_t offset;
  size_t size;
} whittle_map_entry;

typedef struct whittle_specialization_info {
  uint32_t map_entry_count;
  const whittle_map_entry* map_entries;
  size_t data_size;
  const void* data;
} whittle_specialization_info;

/* A shader that is ready to be specialized many times. */
typedef struct whittle_shader whittle_shader;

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

/* Validates and optimizes as whittle_optimize does, and adds "-O" to flags with neither "-O" nor
 * "-Os". The result is the optimized module with its constants still open. After success `*shader`
 * is a prepared shader, which needs neither the words nor the result; after an error it is null. */
WHITTLE_API whittle_result whittle_prepare(const uint32_t* words, size_t word_count,
                                           const char* const* flags, size_t flag_count,
                                           whittle_shader** shader);

/* Freezes the constants that `info` gives, leaves the others open, and optimizes. `info` may be
 * null, and a pointer to a VkSpecializationInfo may be cast to it. Any number of threads may call
 * this on one shader at once.
 *
 * An id that the module lacks is ignored. It is an error if an entry lies outside the data, repeats
 * an id, or has another size than its constant, which is 4 for a Boolean. */
WHITTLE_API whittle_result whittle_shader_specialize(const whittle_shader* shader,
                                                     const whittle_specialization_info* info);

/* Takes null too. Results that the shader has given stay valid. */
WHITTLE_API void whittle_shader_free(whittle_shader* shader);

/* Does what `whittle pipeline` does, on the modules of one graphics pipeline in any order. The
 * constants hold for all stages, and the flags may include "--pack-varyings".
 *
 * Fills `results`, which has room for `module_count`, and each of which must be freed. Returns 1
 * after success. Otherwise it returns 0, and every result has the error. */
WHITTLE_API int whittle_optimize_pipeline(const whittle_module* modules, size_t module_count,
                                          const whittle_constant* constants, size_t constant_count,
                                          const char* const* flags, size_t flag_count,
                                          whittle_result* results);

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
