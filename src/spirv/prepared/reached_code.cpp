#include "spirv/prepared/reached_code.h"

#include <ranges>

#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"

namespace whittle::spirv {
namespace {

constexpr size_t kUsualOperandBytes = 2048;

}  // namespace

ReachedCode::ReachedCode(const Outline& outline, const SpecValues& constants)
    : values(outline, constants),
      outline_(outline),
      module_(outline.module),
      parts_(1),
      last_parts_(outline.outer_owner.size()),
      operands_(kUsualOperandBytes) {
  for (const FunctionOutline& function : std::views::reverse(outline.functions)) follow(function);
}

void ReachedCode::follow(const FunctionOutline& function) {
  const auto* arguments = arguments_.find(function.function->id.index);
  if (arguments == nullptr && !function.is_root) return;
  function_owner_ = outline_.owner_of[function.function->id.index];
  size_t position = 0;
  for (Id parameter : module_.list(function.function->parameters)) {
    add_part(function_owner_, parameter);
    if (function.is_root || has_trait(module_, module_[parameter], kIdentityTraits)) {
      ++position;
    } else if (const std::optional<uint64_t> bits = (*arguments)[position++]) {
      values.set_bits(parameter, *bits);
    }
  }
  landmarks_ = function.landmarks;
  for (uint32_t at = 0; at < landmarks_.size();) at = visit(at);
}

uint32_t ReachedCode::visit(uint32_t at) {
  const Id id = landmarks_[at].id;
  const Inst& inst = module_[id];
  if (effect(inst.op) <= Effect::Inert && !inst.is_pinned) {
    // The phis that come here are those of loops, which may vary.
    if (inst.op != Op::Phi) values.evaluate(id);
    return at + 1;
  }
  if (is_opener(inst.op)) return open_region(at);
  if (inst.op == Op::End) return close_region(at);
  if (is_marker(inst.op)) return next_arm(at);
  last_kept_ = id;
  switch (inst.op) {
    case Op::Exit: visit_exit(landmarks_[at]); break;
    case Op::Latch:
      open_.back().has_latch = true;
      if (Latch(inst).is_conditional()) open_.back().to_end.push_back(landmarks_[at].edge);
      add_part(open_.back().owner, id);
      break;
    case Op::Unreachable: add_dead_end(id); break;
    case Op::FunctionCall: visit_call(Call(inst)); [[fallthrough]];
    default: add_part(landmarks_[at].owner, id);
  }
  return at + 1;
}

void ReachedCode::visit_exit(const Landmark& exit) {
  OpenRegion& target = open_[exit.target_depth];
  const bool leaves = module_.op(module_[exit.id].link()) == Op::End;
  (leaves ? target.to_end : target.to_next_arm).push_back(exit.edge);
  // Where a known case falls through, the two arms become one.
  if (leaves || !target.has_one_arm) target.last_exit = add_part(target.owner, exit.id);
}

void ReachedCode::visit_call(Call call) {
  const bool is_first = !arguments_.contains(call.callee().index);
  std::vector<std::optional<uint64_t>>& shared = arguments_[call.callee().index];
  shared.resize(call.arguments().size());
  for (size_t i = 0; i < shared.size(); ++i) {
    const std::optional<uint64_t> bits = values.bits_of(call.arguments()[i]);
    shared[i] = is_first || shared[i] == bits ? bits : std::nullopt;
  }
}

uint32_t ReachedCode::open_region(uint32_t at) {
  const Landmark& opener = landmarks_[at];
  const Inst& inst = module_[opener.id];
  const bool chooses = inst.op == Op::If || inst.op == Op::Cases;
  const std::optional<uint64_t> choice = chooses ? values.bits_of(inst.condition()) : std::nullopt;
  open_.push_back({at, outline_.owner_of[opener.id.index], choice || inst.op == Op::Scope});
  if (!choice) return at + 1;
  if (inst.op == Op::Cases) return take_only_edge(case_for(at, *choice), 0);
  const uint32_t else_marker = opener.terminator + 1;
  return (*choice != 0 ? at : else_marker) + 1;
}

uint32_t ReachedCode::case_for(uint32_t cases, uint64_t selector) const {
  const uint32_t width = shape_of(module_, module_[landmarks_[cases].id].condition()).width;
  uint32_t fallback = 0;
  for (uint32_t at = cases + 1; at != landmarks_[cases].end; at = landmarks_[at].terminator + 1) {
    const Inst& label = module_[landmarks_[at].id];
    if (std::ranges::count(case_literals(label, width), selector) > 0) return at;
    if (label.is_default) fallback = at;
  }
  return fallback;
}

uint32_t ReachedCode::next_arm(uint32_t at) {
  OpenRegion& region = open_.back();
  const Id marker = landmarks_[at].id;
  Edges edges = std::exchange(region.to_next_arm, {});
  if (region.has_one_arm) {
    return edges.empty() ? landmarks_[region.opener].end : take_only_edge(at, edges[0]);
  }
  add_part(region.owner, last_kept_ = marker);
  if (module_.op(marker) != Op::Continuing) edges.insert(edges.begin(), 0);
  return enter_label(at, edges);
}

uint32_t ReachedCode::close_region(uint32_t at) {
  const OpenRegion region = std::move(open_.back());
  open_.pop_back();
  const bool ends_in_only_exit =
      region.to_end.size() == 1 && parts_[region.last_exit].id == last_kept_;
  if (region.has_one_arm && (region.to_end.empty() || ends_in_only_exit))
    return dissolve(at, region);

  const Id opener = landmarks_[region.opener].id;
  add_part(region.owner, opener);
  add_part(region.owner, last_kept_ = landmarks_[at].id);
  if (region.has_one_arm) edit(opener, Op::Scope, 0);
  if (module_.op(opener) == Op::Loop) {
    if (outline_.keeps_all_loops || region.to_end.empty()) add_part(function_owner_, opener);
    if (!region.has_latch) {
      for (Id phi : phis(module_, opener)) keep_edges(phi, {0});
    }
  }
  return enter_label(at, region.to_end);
}

uint32_t ReachedCode::dissolve(uint32_t end, const OpenRegion& region) {
  if (!region.to_end.empty()) {
    parts_[region.last_exit].id = last_kept_ = {};
    return take_only_edge(end, region.to_end[0]);
  }
  // Its last terminator now ends the arm around it.
  if (current(last_kept_).op == Op::Unreachable) add_dead_end(last_kept_);
  return landmarks_[end].terminator + 1;
}

uint32_t ReachedCode::enter_label(uint32_t at, const Edges& edges) {
  if (edges.empty()) {
    const uint32_t terminator = landmarks_[at].terminator;
    last_kept_ = landmarks_[terminator].id;
    edit(last_kept_, Op::Unreachable, 0);
    add_dead_end(last_kept_);
    return terminator + 1;
  }
  for (; module_.op(landmarks_[at + 1].id) == Op::Phi; ++at)
    keep_edges(landmarks_[at + 1].id, edges);
  return at + 1;
}

/// The label goes, and so do its phis.
uint32_t ReachedCode::take_only_edge(uint32_t at, uint32_t edge) {
  for (; module_.op(landmarks_[at + 1].id) == Op::Phi; ++at) {
    const Id phi = landmarks_[at + 1].id;
    if (has_trait(module_, module_[phi], kIdentityTraits)) {
      edit(phi, Op::CopyObject, 1).operand(0) = module_[phi][edge];
    } else {
      values.set_equal(phi, module_[phi][edge]);
    }
  }
  return at + 1;
}

void ReachedCode::keep_edges(Id phi, const Edges& edges) {
  const Inst& inst = module_[phi];
  const std::optional<uint64_t> bits = values.bits_of(inst[edges[0]]);
  if (bits && std::ranges::all_of(
                  edges, [&](uint32_t edge) { return values.bits_of(inst[edge]) == bits; })) {
    return values.set_bits(phi, *bits);
  }
  if (edges.size() == inst.count) return;
  std::ranges::transform(edges, edit(phi, Op::Phi, edges.size()).operands,
                         [&](uint32_t edge) { return inst[edge]; });
}

uint32_t ReachedCode::add_part(uint32_t owner, Id id) {
  parts_.push_back({id, last_parts_[owner]});
  return last_parts_[owner] = parts_.size() - 1;
}

/// It is no reason for its region to stay.
void ReachedCode::add_dead_end(Id id) {
  add_part(open_.empty() ? function_owner_ : open_.back().owner, id);
}

Inst& ReachedCode::edit(Id id, Op op, size_t operand_count) {
  Inst& inst = edits_[id.index] = module_[id];
  if (op == Op::Unreachable) inst = {};
  inst.op = op;
  inst.literals = 0;
  inst.count = static_cast<uint16_t>(operand_count);
  inst.operands = operands_.allocate<Id>(operand_count);
  return inst;
}

}  // namespace whittle::spirv
