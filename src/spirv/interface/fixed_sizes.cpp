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

/// How many bytes each array or struct reaches in its explicit layout.
using Reaches = SideTable<uint64_t>;

/// A matrix counts as if it had no padding, so only certain overlaps show.
uint64_t reach_of(const Module& module, const Reaches& reaches, Id type) {
  if (module.op(type) == Op::TypeMatrix) {
    const MatrixType matrix(module[type]);
    return matrix.columns() * reach_of(module, reaches, matrix.column());
  }
  if (is_pointer(module, type)) return sizeof(uint64_t);
  const Shape numbers = shape(module, type);
  return std::max<uint64_t>({reaches.get(type), uint64_t{numbers.lanes} * numbers.width / 8, 1});
}

uint64_t checked_length(const Module& module, Id constant) {
  const std::optional<uint64_t> length = integer_value(module, constant);
  if (!length) return 1;
  const Shape type = shape_of(module, constant);
  const int64_t value = sign_extend(*length, type.width);
  if (value == 0 || (type.is_signed && value < 0)) {
    refuse_size("an array has " + std::to_string(value) + " elements");
  }
  return *length;
}

void check_array(const Module& module, Id type, Reaches& reaches) {
  const ArrayType array(module[type]);
  const uint64_t length = array.has_length() ? checked_length(module, array.length()) : 1;
  const uint64_t stride = decoration_value(module, type, Decoration::ArrayStride).value_or(0);
  if (stride == 0) return;
  if (reaches.get(array.element()) > stride) {
    refuse_size("an array outgrows the stride of the one around it");
  }
  const uint64_t element = reach_of(module, reaches, array.element());
  reaches[type] = stride * (length - 1) + element;
}

void check_struct(const Module& module, Id type, Reaches& reaches) {
  const auto offsets = member_decorations(module, type, Decoration::Offset);
  std::vector<std::pair<uint64_t, Id>> members;
  for (uint32_t i = 0; i < offsets.size(); ++i) {
    if (offsets[i]) members.emplace_back(*offsets[i], member_type(module, type, i));
  }
  std::ranges::stable_sort(members, {}, [](const auto& member) { return member.first; });
  for (size_t i = 0; i < members.size(); ++i) {
    const auto [offset, member] = members[i];
    if (i + 1 < members.size() && offset + reaches.get(member) > members[i + 1].first) {
      refuse_size("an array runs into the member at offset " +
                  std::to_string(members[i + 1].first));
    }
    const uint64_t end = offset + reach_of(module, reaches, member);
    reaches[type] = end;
  }
}

void check_workgroup_size(const Module& module, std::span<const Id> sides) {
  for (Id side : sides) {
    if (integer_value(module, side) == 0) refuse_size("the workgroup is empty");
  }
}

}  // namespace

void check_fixed_sizes(const Module& module) {
  Reaches reaches(module);
  for_each_instruction(module, [&](Id id, const Inst& inst) {
    switch (inst.op) {
      case Op::TypeArray:
      case Op::TypeRuntimeArray: return check_array(module, id, reaches);
      case Op::TypeStruct: return check_struct(module, id, reaches);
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
