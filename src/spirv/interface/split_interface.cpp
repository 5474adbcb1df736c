#include "spirv/interface/split_interface.h"

#include "spirv/analysis/calls.h"
#include "spirv/analysis/users.h"
#include "spirv/interface/live_inputs.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"

namespace whittle::spirv {
namespace {

using spv::Decoration;

/// More than any device has.
constexpr uint32_t kMaxSplitLocations = 1024;

/// Of scalars and vectors, and of arrays and matrices of them; otherwise zero.
uint32_t location_count(const Module& module, Id type) {
  uint64_t count = 1;
  for (; module.op(type) == Op::TypeArray || module.op(type) == Op::TypeMatrix;
       type = module[type][0]) {
    count *= member_count(module, type).value_or(0);
    if (count > kMaxSplitLocations) return 0;
  }
  const Shape part = shape(module, type);
  if (!part.is_numeric() || part.is_storage_only) return 0;
  return part.width == 64 && part.lanes > 2 ? 2 * count : count;
}

class VariableSplitter {
 public:
  VariableSplitter(Module& module, Id variable)
      : module_(module),
        variable_(variable),
        is_wrapped_(is_per_vertex(module, variable)),
        type_(is_wrapped_ ? module[value_type(module, variable)][0]
                          : value_type(module, variable)) {}

  bool can_split(std::span<const Id> users) const {
    if (shape(module_, type_).is_numeric() || location_count(module_, type_) == 0 ||
        module_[variable_].initializer() ||
        has_decoration(module_, variable_, Decoration::Offset)) {
      return false;
    }
    return std::ranges::all_of(users, [&](Id id) {
      const Inst& user = module_[id];
      if (user.op == Op::Load || user.op == Op::Store) {
        return !is_wrapped_ && !user.is_pinned && user.pointer() == variable_;
      }
      return is_access_chain(user.op) && user.count > index_position() &&
             integer_value(module_, user[index_position()]).value_or(kMaxSplitLocations) <
                 *member_count(module_, type_);
    });
  }

  void split(std::span<const Id> users) {
    make_parts();
    for (Id id : users) redirect(id, module_[id]);
    list_beside(module_, variable_, parts_);
    erase(module_, variable_);
  }

 private:
  uint32_t index_position() const { return is_wrapped_ ? 2 : 1; }

  void make_parts() {
    const Id element = module_[type_][0];
    const Id type = is_wrapped_
                        ? find_or_add_type(module_, Op::TypeArray,
                                           {element, module_[value_type(module_, variable_)][1]})
                        : element;
    const uint32_t first = *decoration_value(module_, variable_, Decoration::Location);
    const std::string name(name_of(module_, variable_));
    for (uint32_t i = 0; i < *member_count(module_, type_); ++i) {
      const Id part = add_global_variable(module_, storage_of(module_, variable_), type);
      module_[part].decorations = module_[variable_].decorations;
      set_decoration(module_, part, Decoration::Location,
                     first + i * location_count(module_, element));
      if (!name.empty()) set_name(module_, part, name + "[" + std::to_string(i) + "]");
      parts_.push_back(part);
    }
  }

  void redirect(Id id, Inst& user) {
    const Emitter emit{module_, id};
    if (user.op == Op::Load) {
      IdList values;
      for (Id part : parts_) values.push_back(emit(Op::Load, module_[type_][0], {part}));
      rewrite(module_, user, Op::CompositeConstruct, values);
    } else if (user.op == Op::Store) {
      for (uint32_t i = 0; i < parts_.size(); ++i) {
        emit(Op::Store, {}, {parts_[i], emit.extract(user.stored(), i)});
      }
      module_.unlink(id);
    } else {
      IdList operands(user.operands, user.operands + user.count);
      operands[0] = parts_[*integer_value(module_, user[index_position()])];
      operands.erase(operands.begin() + index_position());
      module_.set_operands(user, operands);
      if (operands.size() == 1) module_.replace(id, operands[0]);
    }
  }

  Module& module_;
  Id variable_;
  bool is_wrapped_;
  Id type_;
  IdList parts_;
};

}  // namespace

void split_interface_variables(Module& module) {
  const std::optional<spv::ExecutionModel> stage = only_stage(module);
  if (!stage || *stage > spv::ExecutionModel::Fragment) return;
  // Each round takes one dimension.
  for (bool changed = true; std::exchange(changed, false);) {
    const Users users(module);
    for (Id variable : global_variables(module)) {
      if (!decoration_value(module, variable, Decoration::Location)) continue;
      const spv::StorageClass storage = storage_of(module, variable);
      VariableSplitter splitter(module, variable);
      if ((storage != spv::StorageClass::Input && storage != spv::StorageClass::Output) ||
          !splitter.can_split(users.of(variable))) {
        continue;
      }
      splitter.split(users.of(variable));
      changed = true;
    }
    finish_edits(module);
  }
}

}  // namespace whittle::spirv
