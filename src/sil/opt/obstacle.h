#pragma once

#include <cstdint>

#include "sil/ir/function.h"

namespace whittle::sil {

/// Why a copy cannot go. The passes decide by these, so `whittle sil copies` reports what held.
struct Obstacle {
  enum class Kind : uint8_t {
    None,
    Consumed,       ///< `at` takes ownership.
    SourceEnds,     ///< `at` ends the source while the copy is in use.
    MemoryChanges,  ///< `at` may write the memory that was copied from.
    JoinsOwned,     ///< `at` merges the copy with a value that is owned anyway.
    UnownedSource,  ///< Nothing is known to keep the source alive.
    NotUnderstood,  ///< `at` uses the value in a way that is not modelled.
  };

  Kind kind = Kind::None;
  const Instruction* at = nullptr;

  explicit operator bool() const { return kind != Kind::None; }
};

}  // namespace whittle::sil
