#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <optional>
#include <span>
#include <vector>

#include "llvm/address_pattern.h"

namespace whittle::plugin {

/// Finds the *closed* globals: internal ones whose address only ever reaches loads, stores,
/// atomic updates of integers, and a `memset` that clears the whole. One that is never written is a
/// table. The others are cut into slots.
class GlobalSlots {
 public:
  /// Bytes of a global that are always accessed whole, and as one type. All the elements of an
  /// array that some access indexes with a variable share a slot.
  struct Slot {
    llvm::GlobalVariable* global;
    OffsetPattern offsets;
    llvm::Type* type;
    /// Whether a `memset` may make it zero.
    bool is_cleared;
  };

  struct Access {
    llvm::Instruction* instruction;
    OffsetPattern offsets;
    llvm::Type* type;
  };

  explicit GlobalSlots(llvm::Module& module);

  std::span<const Slot> slots() const { return slots_; }
  /// The index of the slot that a load, store or atomic update accesses.
  std::optional<uint32_t> slot_of(const llvm::Instruction& access) const;

  /// Whether the global holds its initializer forever.
  bool is_table(const llvm::GlobalVariable& global) const;

  /// Every access of a closed global, if an address in it can only come out through a load of a
  /// pointer. Otherwise null.
  const std::vector<Access>* accesses_if_typed(llvm::GlobalVariable& global) const;

 private:
  struct Closed {
    std::vector<Access> accesses;
    bool is_cleared = false;
    bool is_written = false;
    bool has_overlaps = false;
  };

  static std::optional<Closed> find_accesses(llvm::GlobalVariable& global);
  void cut_into_slots(llvm::GlobalVariable& global, Closed& closed);

  llvm::DenseMap<const llvm::GlobalVariable*, Closed> closed_;
  llvm::DenseMap<const llvm::Instruction*, uint32_t> access_slots_;
  std::vector<Slot> slots_;
};

}  // namespace whittle::plugin
