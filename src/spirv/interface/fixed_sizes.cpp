#include "spirv/interface/fixed_sizes.h"

#include "spirv/ir/declarations.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/traversal.h"
#include "spirv/ir/type_check.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

using spv::Decoration;

[[noreturn]] void refuse_size(const std::string& outcome) {
  throw Error("with these values of the specialization constants, " + outcome);
}

/// Follows how far arrays reach in explicit layouts. A scalar counts as one byte, so only certain
/// overlaps show.
class LayoutChecker {
 public:
  explicit LayoutChecker(const Module& module) : module_(module), reach_(module) {}

  void visit_array(Id type) {
    const ArrayType array(module_[type]);
    const uint64_t length = array.has_length() ? length_of(array.length()) : 1;
    const uint64_t stride = decoration_value(module_, type, Decoration::ArrayStride).value_or(0);
    if (stride == 0) return;
    const uint64_t element = reach_of(array.element());
    if (element > stride) refuse_size("an array outgrows the stride of the one around it");
    reach_[type] = stride * (length - 1) + element;
  }

  void visit_struct(Id type) {
    const auto offsets = member_decorations(module_, type, Decoration::Offset);
    std::vector<std::pair<uint64_t, uint64_t>> members;
    for (uint32_t i = 0; i < offsets.size(); ++i) {
      if (offsets[i]) members.emplace_back(*offsets[i], reach_of(member_type(module_, type, i)));
    }
    std::ranges::sort(members);
    for (size_t i = 0; i < members.size(); ++i) {
      const auto [offset, reach] = members[i];
      if (reach > 1 && i + 1 < members.size() && offset + reach > members[i + 1].first) {
        refuse_size("an array runs into the member at offset " +
                    std::to_string(members[i + 1].first));
      }
      reach_[type] = offset + reach;
    }
  }

 private:
  uint64_t reach_of(Id type) const { return std::max<uint64_t>(reach_.get(type), 1); }

  uint64_t length_of(Id constant) const {
    const std::optional<uint64_t> length = integer_value(module_, constant);
    if (!length) return 1;
    const Shape type = shape_of(module_, constant);
    const int64_t value = sign_extend(*length, type.width);
    if (value == 0 || (type.is_signed && value < 0)) {
      refuse_size("an array has " + std::to_string(value) + " elements");
    }
    return *length;
  }

  const Module& module_;
  SideTable<uint64_t> reach_;
};

void check_workgroup_size(const Module& module, std::span<const Id> sides) {
  for (Id side : sides) {
    if (integer_value(module, side) == 0) refuse_size("the workgroup is empty");
  }
}

}  // namespace

void check_fixed_sizes(const Module& module) {
  LayoutChecker layouts(module);
  for_each_instruction(module, [&](Id id, const Inst& inst) {
    switch (inst.op) {
      case Op::TypeArray:
      case Op::TypeRuntimeArray: return layouts.visit_array(id);
      case Op::TypeStruct: return layouts.visit_struct(id);
      case Op::ExecutionModeId:
        if (ExecutionModeDecl(inst).mode() != spv::ExecutionMode::LocalSizeId) return;
        return check_workgroup_size(module, ExecutionModeDecl(inst).parameters());
      case Op::ConstantComposite:
      case Op::SpecConstantComposite:
        // WorkgroupSize is the only constant that can be a built-in.
        if (has_trait(module, inst, kBuiltIn)) check_workgroup_size(module, inst.args());
        [[fallthrough]];
      case Op::CompositeConstruct:
      case Op::CompositeExtract:
      case Op::CompositeInsert:
        if (type_fault(module, inst, nullptr, /*relaxed=*/true) == nullptr) return;
        refuse_size("an Op" + std::string(name(inst.op)) + " does not fit the length of its array");
      default: return;
    }
  });
}

}  // namespace whittle::spirv
