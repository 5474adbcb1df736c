#include "spirv/binary/region_plan.h"

#include "spirv/ir/side_table.h"

namespace whittle::spirv {

RegionPlan::RegionPlan(Module& module, const Blocks& blocks)
    : module_(module), blocks_(blocks), states_(blocks.size(), State{}) {
  steps_.reserve(4 * size_t{blocks.size()});
  edges_.reserve(2 * size_t{blocks.size()});
}

Id RegionPlan::make_marker(Op op, Id link, Node block, Operands operands, LiteralMask literals) {
  const Id id = module_.create(op, link, operands, literals);
  module_[id].location = blocks_.terminator(block).inst.location;
  return id;
}

Id RegionPlan::make_opener(Op op, Node block, Operands operands, LiteralMask literals) {
  const Id id = create_region(module_, op, operands, literals);
  module_[id].location = blocks_.terminator(block).inst.location;
  return id;
}

Id RegionPlan::make_selection(Node block, Id control) {
  const Terminator branch = blocks_.terminator(block);
  IdList operands{branch.condition(), control};
  if (!branch.is_conditional()) return make_opener(Op::Cases, block, operands, literals_from(1));
  operands.insert(operands.end(), branch.weights().begin(), branch.weights().end());
  return make_opener(Op::If, block, operands, literals_from(1));
}

std::vector<RegionPlan::Arm> RegionPlan::make_cases(Id opener, Node block) {
  const Terminator branch = blocks_.terminator(block);
  const Id default_target = branch.targets().front();
  const std::span<const Id> targets = branch.targets().subspan(1);
  const std::span<const Id> literals = module_[branch.inst.link()].args();
  const size_t words = literals.size() / targets.size();
  SideTable<IdList> literals_of(module_);
  for (size_t i = 0; i < targets.size(); ++i) {
    // Literals that lead to the default need no mention.
    if (targets[i] == default_target) continue;
    for (Id word : literals.subspan(i * words, words)) literals_of[targets[i]].push_back(word);
  }
  literals_of[default_target];

  std::vector<Arm> arms;
  for (Id target : literals_of.keys()) {
    const Id label = module_.create(Op::Case, opener, literals_of[target], literals_from(0));
    module_[label].is_default = target == default_target;
    arms.push_back({label, blocks_.node_of(target)});
  }
  return arms;
}

void RegionPlan::add_loop(Id opener, Node header) {
  states_[header].is_header = true;
  steps_.push_back({opener, Step::kLoopPhis, header});
}

void RegionPlan::append(Edges& list, Node from) {
  const auto index = static_cast<uint32_t>(edges_.size());
  edges_.push_back({from});
  (list.first == core::kNone ? list.first : edges_[list.last].next) = index;
  list.last = index;
}

void RegionPlan::apply(Function& function) {
  for (Node block = 0; block < blocks_.size(); ++block) {
    states_[block].first_code = module_.next(last_phi(module_, blocks_[block].label));
  }
  body_ = function.body = module_.new_list();
  for (const Step& step : steps_) {
    if (step.marker) module_.append(body_, step.marker);
    if (step.then == Step::kCode) {
      place_code(step.block);
    } else if (step.then == Step::kBackPhis) {
      const Id list = states_[step.block].back_phis;
      if (list) module_.move_before(body_, module_.next(list), module_.prev(list));
    } else if (step.then != Step::kNothing) {
      place_phis(step);
    }
  }
  if (has_replaced_phis_) module_.resolve_list(body_);
}

void RegionPlan::place_code(Node node) {
  const Blocks::Block& block = blocks_[node];
  const Id first = states_[node].first_code;
  const Id end = block.merge ? block.merge : block.terminator;
  if (first != end) module_.move_before(body_, first, module_.prev(end));
  if (blocks_.terminator(node).targets().empty()) {
    module_.move_before(body_, block.terminator, block.terminator);
  }
}

/// A loop header's phis come here twice: for the edges into the loop, then for the loop itself.
void RegionPlan::place_phis(const Step& step) {
  State& state = states_[step.block];
  const bool is_at_loop = step.then == Step::kLoopPhis;
  if (!is_at_loop) entry_values_.clear();
  uint32_t index = 0;
  for (Id id = module_.next(blocks_[step.block].label); id != state.first_code; ++index) {
    const Id phi = std::exchange(id, module_.next(id));
    const IdList values =
        incoming_values(module_[phi], is_at_loop ? state.back_edges : state.edges);
    if (is_at_loop) {
      IdList operands{entry_values_[index]};
      if (!values.empty()) operands.push_back(join(phi, values, state.back_phis));
      place_phi(phi, operands, /*has_label=*/true);
    } else if (state.is_header) {
      entry_values_.push_back(join(phi, values, body_));
    } else {
      place_phi(phi, values, /*has_label=*/bool(step.marker));
    }
  }
}

void RegionPlan::place_phi(Id phi, const IdList& values, bool has_label) {
  Inst& inst = module_[phi];
  if (!has_label && !inst.decorations) {
    module_.replace(phi, values.back());
    has_replaced_phis_ = true;
    return;
  }
  if (!has_label) inst.op = Op::CopyObject;
  module_.set_operands(inst, values);
  module_.move_before(body_, phi, phi);
}

IdList RegionPlan::incoming_values(const Inst& phi, Edges list) {
  for (uint32_t i = 0; i < phi.count; i += 2)
    states_[blocks_.node_of(phi[i + 1])].incoming = phi[i];
  IdList values;
  for (uint32_t edge = list.first; edge != core::kNone; edge = edges_[edge].next) {
    values.push_back(states_[edges_[edge].from].incoming);
  }
  return values;
}

/// The only value, or else a copy of `phi` that joins the values, at the end of `list`.
Id RegionPlan::join(Id phi, const IdList& values, Id& list) {
  if (values.size() == 1) return values.back();
  if (!list) list = module_.new_list();
  const Id copy = module_.clone(phi);
  module_.set_operands(module_[copy], values);
  return module_.append(list, copy);
}

}  // namespace whittle::spirv
