#pragma once

#include "spirv/ir/module.h"
#include "spirv/ir/side_table.h"

namespace whittle::spirv {

/// Tells when a load and a store may stand for a copy of bytes under physical addressing. They skip
/// a type's padding, which may yet hold data: clang gives a union the type of one of its members.
/// Drivers also expand them scalar by scalar, so the type must be small.
class ByteCopies {
 public:
  explicit ByteCopies(const Module& module) : module_(module), layouts_(module) {}

  bool can_load_and_store(Id type);
  /// For the copy that a pointer parameter gets. It may lack padding that the function never reads.
  bool can_load_and_store(const Function& function, Id parameter);

 private:
  /// As in OpenCL C, but the size leaves out gaps. A type of unknown layout counts as padded.
  struct Layout {
    uint64_t size = 0;
    uint64_t alignment = 1;
    bool has_padding = false;
  };

  bool is_loadable(Id type);
  Layout layout_of(Id type);
  Layout layout_from_members(Id type);

  const Module& module_;
  SideTable<Layout> layouts_;
};

}  // namespace whittle::spirv
