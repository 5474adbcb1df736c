#pragma once

#include "spirv/binary/decoder.h"

namespace whittle::spirv {

/// Gives the targets of OpGroupDecorate and OpGroupMemberDecorate their group's decorations.
class DecorationGroups {
 public:
  explicit DecorationGroups(Decoder& decoder) : decoder_(decoder), module_(decoder.module()) {}

  /// Returns the instruction's targets.
  IdList apply(const Inst& inst);
  /// Groups may say again what a target already has, which plain decorations may not.
  void remove_repeats();

 private:
  void decorate_member(Id target, Id member, const Inst& node);

  Decoder& decoder_;
  Module& module_;
  std::vector<Id> targets_;
};

}  // namespace whittle::spirv
