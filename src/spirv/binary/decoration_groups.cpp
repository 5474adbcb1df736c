#include "spirv/binary/decoration_groups.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/side_table.h"

namespace whittle::spirv {

IdList DecorationGroups::apply(const Inst& inst) {
  const Inst& group = module_[inst.args().front()];
  if (group.op != Op::DecorationGroup) decoder_.fail("the group is not declared");
  const IdList nodes = annotation_nodes(module_, group.decorations);
  const bool has_members = inst.op == Op::GroupMemberDecorate;
  if (has_members && inst.count % 2 == 0) decoder_.fail("operands are missing");
  IdList targets;
  for (uint32_t at = 1; at < inst.count; at += has_members ? 2 : 1) {
    // Pairs of a target and a member are still the input's words.
    targets.push_back(has_members ? decoder_.map_id(inst[at]) : inst[at]);
    for (Id node : nodes) {
      if (has_members) {
        decorate_member(targets.back(), inst[at + 1], module_[node]);
      } else {
        add_decoration(module_, targets.back(), node);
      }
    }
  }
  targets_.insert(targets_.end(), targets.begin(), targets.end());
  return targets;
}

void DecorationGroups::decorate_member(Id target, Id member, const Inst& node) {
  IdList operands{member};
  operands.insert(operands.end(), node.args().begin(), node.args().end());
  const Op op = node.op == Op::DecorateString ? Op::MemberDecorateString
                : node.op == Op::DecorateId   ? Op::MemberDecorateIdEXT
                                              : Op::MemberDecorate;
  Id& list = module_[target].decorations;
  list = module_.intern(op, list, operands, static_cast<LiteralMask>(node.literals << 1 | 1));
}

void DecorationGroups::remove_repeats() {
  if (targets_.empty()) return;
  std::ranges::sort(targets_, {}, &Id::index);
  targets_.erase(std::ranges::unique(targets_).begin(), targets_.end());
  for (Id target : targets_) {
    SparseSet seen(module_);
    remove_decorations(module_, target, [&](const Inst& node) {
      // Equal decorations give the same id when each is interned as a list of its own.
      return !seen.insert(module_.intern(node.op, {}, Operands(node.args()), node.literals));
    });
  }
}

}  // namespace whittle::spirv
