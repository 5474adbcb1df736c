#include "spirv/analysis/calls.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/debug_info.h"
#include "spirv/ir/declaration_views.h"
#include "spirv/ir/traversal.h"

namespace whittle::spirv {

CallGraph::CallGraph(const Module& module, Operands roots)
    : module_(module), nodes_(module.functions.size(), Node{}) {
  for (Id root : roots) {
    if (module.op(root) == Op::Function) add_root(root);
  }
}

CallGraph::CallGraph(const Module& module, Roots roots) : CallGraph(module, Operands{}) {
  for (Section section :
       {Section::EntryPoints, Section::ExecutionModes, Section::Globals, Section::Trailer}) {
    for (Id id : module.list(section)) {
      if (module[id].is_constant || describes_source(module, module[id])) continue;
      module[id].for_each_id([&](Id operand) {
        if (module.op(operand) == Op::Function) add_root(operand);
      });
    }
  }
  for (const Function& function : module.functions) {
    if (roots == Roots::All || has_trait(module, module[function.id], kLinkage)) {
      add_root(function.id);
    }
  }
}

CallGraph::CallGraph(const Module& module, Operands roots,
                     const std::function<Operands(const Function&)>& calls_in)
    : CallGraph(module, Operands{}) {
  struct Visit {
    Id function;
    Operands calls;
  };
  SmallVector<Visit, 8> stack;
  const auto enter = [&](Id function) -> Node& {
    Node& node = nodes_[module.function_index(function)];
    node.is_recursive |= node.is_reached && !node.is_finished;
    if (!std::exchange(node.is_reached, true))
      stack.push_back({function, calls_in(module.function(function))});
    return node;
  };
  for (Id root : roots) {
    enter(root).is_root = true;
    while (!stack.empty()) {
      Visit& visit = stack.back();
      if (visit.calls.empty()) {
        order_.push_back(visit.function);
        nodes_[module.function_index(visit.function)].is_finished = true;
        stack.pop_back();
        continue;
      }
      const Id call = visit.calls.back();
      visit.calls = visit.calls.first(visit.calls.size() - 1);
      ++enter(module[call].callee()).calls;
    }
  }
}

void CallGraph::add_root(Id id) {
  struct Visit {
    Id function;
    Id at;
  };
  SmallVector<Visit, 8> stack;
  const auto enter = [&](Id function) -> Node& {
    Node& node = nodes_[module_.function_index(function)];
    if (std::exchange(node.is_reached, true)) {
      node.is_recursive |= !node.is_finished;
    } else {
      stack.push_back({function, module_.function(function).body});
    }
    return node;
  };
  enter(id).is_root = true;
  while (!stack.empty()) {
    Id at = module_.next(stack.back().at);
    while (module_.op(at) != Op::ListHead && effect(module_.op(at)) != Effect::Barrier) {
      at = module_.next(at);
    }
    stack.back().at = at;
    const Inst& inst = module_[at];
    if (inst.op == Op::ListHead) {
      order_.push_back(stack.back().function);
      nodes_[module_.function_index(order_.back())].is_finished = true;
      stack.pop_back();
    } else if (inst.op == Op::FunctionCall) {
      sites_.push_back({at, stack.back().function});
      ++enter(inst.callee()).calls;
    } else {
      inst.for_each_id([&](Id operand) {
        if (module_.op(operand) == Op::Function) enter(operand).is_root = true;
      });
    }
  }
}

std::vector<Id> call_tree(const Module& module, Operands roots) {
  const CallGraph graph(module, roots);
  return {graph.callees_first().begin(), graph.callees_first().end()};
}

IdSet globals_used_by(const Module& module, const Inst& entry) {
  IdSet used;
  const auto mark = [&](Id id) {
    // A variable's initializer may be another variable.
    while (module[id].is_global && used.insert(id.index) && VariableDecl::matches(module.op(id))) {
      id = VariableDecl(module[id]).initializer();
    }
  };
  for (Id function : call_tree(module, {EntryPoint(entry).function()})) {
    for_each_in_function(module, module.function(function),
                         [&](Id, const Inst& inst) { inst.for_each_id(mark); });
  }
  return used;
}

std::optional<spv::ExecutionModel> only_stage(const Module& module) {
  std::optional<spv::ExecutionModel> stage;
  for (Id entry : module.list(Section::EntryPoints)) {
    const spv::ExecutionModel own = EntryPoint(module[entry]).stage();
    if (stage.value_or(own) != own) return std::nullopt;
    stage = own;
  }
  return stage;
}

}  // namespace whittle::spirv
