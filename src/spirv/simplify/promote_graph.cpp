#include "spirv/simplify/promote_graph.h"

#include "core/ssa_builder.h"
#include "spirv/analysis/pointers.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/simplify/promote.h"

// A label's `scratch` is its node, and a variable's its number or kStays.

namespace whittle::spirv {
namespace {

using core::SsaBuilder;

constexpr uint32_t kStays = ~0U;

class GraphPromoter {
 public:
  GraphPromoter(const Context& context, Function& function)
      : context_(context), module_(context.module), function_(function) {}

  bool run() {
    choose_variables();
    if (variables_.empty()) return false;
    list_accesses();
    ssa_.build(graph_, SsaBuilder::Budget{kBasePhiOperands, kPhiOperandsAnAccess, kMaxPhiEdges});
    std::vector<Id> promoted;
    for (SsaBuilder::Variable index = 0; index < variables_.size(); ++index) {
      if (ssa_.is_given_up(index)) {
        module_[variables_[index]].scratch = kStays;
      } else {
        promoted.push_back(variables_[index]);
      }
    }
    if (promoted.empty()) return false;
    make_phis();
    remove_accesses();
    for (Id variable : promoted) module_.unlink(variable);
    module_.resolve_list(function_.body);
    return true;
  }

 private:
  bool is_promoted(Id id) const {
    return is_local_variable(module_[id]) && module_[id].scratch != kStays;
  }

  void choose_variables() {
    for (Id id : module_.list(function_.variables)) {
      const Id type = pointee(module_, module_.type_of(id));
      const bool can_phi = shape(module_, type).is_data ||
                           (context_.has_physical_addressing && is_pointer(module_, type));
      module_[id].scratch = can_phi ? 0 : kStays;
    }
    for (Id id : module_.list(function_.body)) {
      Inst& inst = module_[id];
      if (inst.op == Op::Label) {
        inst.scratch = static_cast<uint32_t>(labels_.size());
        labels_.push_back(id);
      }
      const bool is_access = (inst.op == Op::Load || inst.op == Op::Store) && !inst.is_pinned &&
                             !has_trait(module_, inst, kStickyTraits);
      inst.for_each_id([&](const Id& operand) {
        if (inst.op != Op::DebugInst && is_promoted(operand) &&
            !(is_access && &operand == &inst.pointer())) {
          module_[operand].scratch = kStays;
        }
      });
    }
    for (Id id : module_.list(function_.variables)) {
      if (!is_promoted(id)) continue;
      module_[id].scratch = static_cast<uint32_t>(variables_.size());
      variables_.push_back(id);
    }
  }

  void list_accesses() {
    graph_.reset(labels_.size());
    ssa_.reset(variables_.size());
    core::Node node = core::Graph::kEntry;
    const auto write = [&](Id variable, Id value) {
      ssa_.add_write(node, module_[variable].scratch);
      definitions_.push_back(value);
    };
    for (Id variable : variables_) {
      if (const Id value = module_[variable].initializer()) write(variable, value);
    }
    for (Id id : module_.list(function_.body)) {
      const Inst& inst = module_[id];
      if (inst.op == Op::Label) {
        node = inst.scratch;
      } else if (is_terminator(inst.op)) {
        for (uint32_t i = first_label_operand(inst); i < inst.count && !inst.is_literal(i); ++i) {
          graph_.add_edge(node, module_[inst[i]].scratch);
        }
      } else if (inst.op == Op::Load && is_promoted(inst.pointer())) {
        ssa_.add_read(node, module_[inst.pointer()].scratch);
        loads_.push_back(id);
      } else if (inst.op == Op::Store && is_promoted(inst.pointer())) {
        write(inst.pointer(), inst.stored());
        stores_and_descriptions_.push_back(id);
      } else if (inst.op == Op::DebugInst) {
        stores_and_descriptions_.push_back(id);
      }
    }
    graph_.finish();
  }

  void remove_accesses() {
    for (Id id : stores_and_descriptions_) {
      if (module_[id].any_id([&](Id operand) { return is_promoted(operand); })) module_.unlink(id);
    }
    for (SsaBuilder::Read read = 0; read < loads_.size(); ++read) {
      const Inst& load = module_[loads_[read]];
      if (is_promoted(load.pointer()))
        module_.replace(loads_[read], value_of(ssa_.definition_of(read), load.type));
    }
  }

  Id value_of(SsaBuilder::Definition definition, Id type) {
    return definition == SsaBuilder::kUndefined ? make_undef(module_, type)
                                                : definitions_[definition];
  }

  void make_phis() {
    definitions_.resize(ssa_.definition_count());
    for (const SsaBuilder::Phi& phi : ssa_.phis()) {
      const Inst& variable = module_[variables_[phi.variable]];
      const Id id = definitions_[phi.result] =
          module_.create(Op::Phi, pointee(module_, variable.type));
      module_[module_.insert_after(labels_[phi.node], id)].names = variable.names;
    }
    for (const SsaBuilder::Phi& phi : ssa_.phis()) {
      Inst& inst = module_[definitions_[phi.result]];
      const std::span<const core::Node> parents = graph_.predecessors(phi.node);
      IdList operands;
      for (size_t i = 0; i < parents.size(); ++i) {
        // A block with several edges here is named once.
        if (i > 0 && parents[i] == parents[i - 1]) continue;
        operands.push_back(value_of(ssa_.operands(phi)[i], inst.type));
        operands.push_back(labels_[parents[i]]);
      }
      module_.set_operands(inst, operands);
    }
  }

  const Context& context_;
  Module& module_;
  Function& function_;
  core::Graph graph_;
  SsaBuilder ssa_;
  std::vector<Id> labels_;
  std::vector<Id> variables_;
  std::vector<Id> loads_;
  std::vector<Id> stores_and_descriptions_;
  std::vector<Id> definitions_{Id{}};
};

}  // namespace

bool promote_in_graph(const Context& context, Function& function) {
  return GraphPromoter(context, function).run();
}

}  // namespace whittle::spirv
