#pragma once

#include <vector>

#include "sil/opt/owners/trace.h"

namespace whittle::sil::owners {

/// The values that one function copies out of memory, and the slices that it takes.
class Snapshots {
 public:
  Snapshots(Effects& effects, Function& function);

  /// Those that are alive before `position`, and share the buffer at `place`.
  std::vector<Holder> sharing(const Place& place, Instruction* position) const;

 private:
  struct Snapshot {
    Value* value = nullptr;
    Place source;
  };

  Effects& effects_;
  std::vector<Snapshot> snapshots_;
};

}  // namespace whittle::sil::owners
