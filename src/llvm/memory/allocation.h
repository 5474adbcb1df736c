#pragma once

// Which calls make and end objects on the heap.

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstrTypes.h>

#include <optional>

namespace whittle::plugin {

/// The functions of the C library, and of allocators, whose effect on memory is known exactly.
enum class LibraryCall : uint8_t {
  kAllocate,
  kAllocateZeroed,
  /// The old object is the first argument, as it is for kFree.
  kReallocate,
  kFree,
  /// The arguments are those of `memmove` and of `memset`.
  kCopy,
  kFill,
  /// Reads through its pointers as `strcmp` does: no address can be made of the result.
  kCompare,
};

/// Goes by LLVM's attributes and, where they have not been inferred yet, by the name.
std::optional<LibraryCall> classify(const llvm::CallBase& call);

/// The function of the C or C++ library that `call` runs, if it may be taken for one.
std::optional<llvm::LibFunc> library_function(const llvm::CallBase& call);

/// Whether `call` is the allocation inside a wrapper such as `xmalloc`: its size is not fixed, and
/// the function hands on the result by returning it and in no other way. Until then nothing else
/// has the address, so each caller of the wrapper can have an object of its own.
bool is_wrapped(const llvm::CallBase& call);

/// Whether the function only frees what `parameter` points to, so that it needs no set.
bool is_only_freed(const llvm::Argument& parameter);

}  // namespace whittle::plugin
