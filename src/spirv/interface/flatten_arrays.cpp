#include "spirv/interface/flatten_arrays.h"

#include "spirv/analysis/users.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/traversal.h"
#include "spirv/ir/variables.h"
#include "spirv/simplify/chains.h"

namespace whittle::spirv {
namespace {

/// The lengths of all dimensions but the first; none unless all are known.
std::vector<uint32_t> inner_lengths(const Module& module, Id variable) {
  if (module.op(variable) != Op::Variable ||
      !has_decoration(module, variable, spv::Decoration::Binding)) {
    return {};
  }
  Id type = value_type(module, variable);
  if (!is_array_type(module, type)) return {};
  uint64_t total = module.op(type) == Op::TypeArray ? member_count(module, type).value_or(0) : 1;
  std::vector<uint32_t> lengths;
  for (type = element_type(module, type); is_array_type(module, type);
       type = element_type(module, type)) {
    lengths.push_back(member_count(module, type).value_or(0));
    total *= lengths.back();
    if (total == 0 || total > INT32_MAX) return {};
  }
  return lengths;
}

void flatten_chain(Module& module, Id id, std::span<const uint32_t> lengths) {
  Inst& chain = module[id];
  const Emitter emit{module, id};
  const Id uint = uint_type(module);
  const auto as_word = [&](Id index) {
    if (const auto value = integer_value(module, index)) return make_uint(module, *value);
    return shape_of(module, index).width == 32 ? index : emit(Op::UConvert, uint, {index});
  };
  const std::span<const Id> indices = chain.indices();
  Id flat = as_word(indices.front());
  for (uint32_t i = 0; i < lengths.size(); ++i) {
    const Id inner = as_word(indices[i + 1]);
    const std::optional<uint64_t> row = integer_value(module, flat);
    const std::optional<uint64_t> column = integer_value(module, inner);
    if (row && column) {
      flat = make_uint(module, *row * lengths[i] + *column);
      continue;
    }
    const Id first = emit(Op::IMul, uint, {flat, make_uint(module, lengths[i])});
    flat = emit(Op::IAdd, uint, {first, inner});
    if (has_trait(module, chain, kNonUniform)) decorate(module, flat, spv::Decoration::NonUniform);
  }
  IdList operands{chain.pointer(), flat};
  for (Id index : indices.subspan(lengths.size() + 1)) operands.push_back(index);
  module.set_operands(chain, operands);
}

Id flat_type(Module& module, Id type, std::span<const uint32_t> lengths) {
  const Id element = innermost_element(module, type);
  if (module.op(type) != Op::TypeArray) {
    return find_or_add_type(module, Op::TypeRuntimeArray, {element});
  }
  uint32_t total = *member_count(module, type);
  for (uint32_t length : lengths) total *= length;
  return find_or_add_type(module, Op::TypeArray, {element, make_uint(module, total)});
}

}  // namespace

void flatten_descriptor_arrays(Module& module) {
  std::vector<Id> chains;
  for_each_in_bodies(module, [&](Id id, Inst& inst) {
    const bool is_copy = inst.op == Op::CopyObject;
    if (!is_copy && !is_access_chain(inst.op)) return;
    if (inner_lengths(module, root_of(module, id)).empty()) return;
    chains.push_back(id);
    if (is_copy) return;
    for (; module.op(inst.pointer()) == Op::CopyObject;
         inst.pointer() = module[inst.pointer()].pointer()) {
      if (!inst.decorations) inst.decorations = module[inst.pointer()].decorations;
    }
    combine_chains(module, inst);
  });
  if (chains.empty()) return;
  erase_unused(module, chains);

  const Users users(module);
  for (Id variable : global_variables(module)) {
    const std::vector<uint32_t> lengths = inner_lengths(module, variable);
    const auto reaches_element = [&](Id id) {
      return is_access_chain(module.op(id)) && module[id].indices().size() > lengths.size();
    };
    if (lengths.empty() || !std::ranges::all_of(users.of(variable), reaches_element)) continue;
    for (Id chain : users.of(variable)) flatten_chain(module, chain, lengths);
    set_value_type(module, variable, flat_type(module, value_type(module, variable), lengths));
  }
  finish_edits(module);
}

}  // namespace whittle::spirv
