#include "core/ssa_builder.h"

#include <algorithm>
#include <iterator>

namespace whittle::core {

void SsaBuilder::reset(size_t variable_count) {
  variable_count_ = variable_count;
  next_definition_ = kUndefined + 1;
  accesses_.clear();
  node_accesses_.clear();
  variable_writes_.clear();
  reads_.clear();
  phis_.clear();
  operands_.clear();
}

SsaBuilder::Definition SsaBuilder::add_write(Node node, Variable variable) {
  add_access(node, {variable, true, next_definition_});
  variable_writes_.add(variable, node);
  return next_definition_++;
}

SsaBuilder::Read SsaBuilder::add_read(Node node, Variable variable) {
  const Read read = reads_.size();
  add_access(node, {variable, false, read});
  reads_.push_back(kUndefined);
  return read;
}

void SsaBuilder::add_access(Node node, Access access) {
  node_accesses_.add(node, accesses_.size());
  accesses_.push_back(access);
}

void SsaBuilder::build(const Graph& graph, std::optional<Budget> budget) {
  budget_ = budget;
  node_accesses_.finish(graph.size());
  loops_.compute(graph);
  find_usages(graph);
  find_loop_writes(graph);
  table_.clear();
  for (Variable variable = 0; variable < variable_count_; ++variable) {
    table_.add_variable(kUndefined);
  }
  const Table::Snapshot unwritten = table_.snapshot();
  exits_.assign(graph.size(), unwritten);
  node_phis_.assign(graph.size(), PhiRun{});

  for (Node node : graph.reverse_postorder()) {
    if (node != Graph::kEntry) enter(graph, node);
    run_accesses(node);
    exits_[node] = table_.snapshot();
  }
  for (Node node = 0; node < graph.size(); ++node) {
    if (graph.is_reachable(node)) continue;
    table_.restore(unwritten);
    run_accesses(node);
  }
  fill_phis(graph);
  remove_redundant_phis();
  remove_unread_phis();
}

void SsaBuilder::find_usages(const Graph& graph) {
  usages_.assign(variable_count_, Usage{});
  earliest_places_.resize(graph.size());
  uint32_t place = 0;
  for (Node node : graph.reverse_postorder()) {
    ++place;
    const Node loop = loops_.parent(node);
    earliest_places_[node] = loop == kNone ? place : earliest_places_[loop];
    for (uint32_t index : node_accesses_[node]) {
      Usage& usage = usages_[accesses_[index].variable];
      if (budget_) usage.allowance += budget_->an_access;
      if (accesses_[index].is_write) usage.last_writer = node;
      if (usage.last_writer != node) usage.last_read = place;
    }
  }
  carried_.clear();
  for (Variable variable = 0; variable < variable_count_; ++variable) {
    if (usages_[variable].last_read != 0) carried_.push_back(variable);
  }
}

/// False only if no read can see the value that the variable has at the start of the node.
bool SsaBuilder::may_be_read(Variable variable, Node node) const {
  return !usages_[variable].is_given_up && usages_[variable].last_read >= earliest_places_[node];
}

/// Gives the variable up if it cannot pay.
bool SsaBuilder::pay_for_phi(Variable variable, size_t edges) {
  if (!budget_) return true;
  Usage& usage = usages_[variable];
  usage.is_given_up |= edges > budget_->max_edges || edges > usage.allowance + budget_->shared;
  if (usage.is_given_up) return false;
  const uint64_t own = std::min<uint64_t>(edges, usage.allowance);
  usage.allowance -= own;
  budget_->shared -= edges - own;
  return true;
}

/// Pays for the phis of the loops' headers ahead, so that the lists stay within the budget too.
void SsaBuilder::find_loop_writes(const Graph& graph) {
  variable_writes_.finish(variable_count_);
  loop_writes_.clear();
  std::vector<Variable> last_listed(graph.size(), kNone);
  for (Variable variable = 0; variable < variable_count_; ++variable) {
    for (Node node : variable_writes_[variable]) {
      Node loop = loops_.innermost(node);
      for (; loop != kNone && last_listed[loop] != variable; loop = loops_.parent(loop)) {
        if (!may_be_read(variable, loop) ||
            !pay_for_phi(variable, graph.predecessors(loop).size())) {
          break;
        }
        last_listed[loop] = variable;
        loop_writes_.add(loop, variable);
      }
    }
  }
  loop_writes_.finish(graph.size());
}

void SsaBuilder::enter(const Graph& graph, Node node) {
  edges_.clear();
  for (Node source : graph.predecessors(node)) {
    if (graph.is_reachable(source) && !graph.is_retreating(source, node)) {
      edges_.push_back(exits_[source]);
    }
  }
  const Definition first_phi = next_definition_;
  node_phis_[node].begin = phis_.size();
  const size_t width = graph.predecessors(node).size();
  const auto gets_phi = [&](Variable variable) {
    return may_be_read(variable, node) && pay_for_phi(variable, width);
  };
  table_.merge(edges_, gets_phi,
               [&](Variable variable, auto) { return add_phi(graph, node, variable); });

  const auto require_phi = [&](Variable variable) {
    if (table_.get(variable) < first_phi) table_.set(variable, add_phi(graph, node, variable));
  };
  if (loops_.is_irreducible(node)) {
    // Whatever came in at the side can arrive here over the back edge.
    std::erase_if(carried_, [&](Variable variable) { return !pay_for_phi(variable, width); });
    for (Variable variable : carried_) require_phi(variable);
  } else {
    for (Variable variable : loop_writes_[node]) require_phi(variable);
  }
  node_phis_[node].end = phis_.size();
}

SsaBuilder::Definition SsaBuilder::add_phi(const Graph& graph, Node node, Variable variable) {
  const uint32_t width = graph.predecessors(node).size();
  phis_.push_back({next_definition_, node, variable, uint32_t(operands_.size()), width});
  operands_.resize(operands_.size() + width, kNone);
  return next_definition_++;
}

void SsaBuilder::run_accesses(Node node) {
  for (uint32_t index : node_accesses_[node]) {
    const Access& access = accesses_[index];
    if (access.is_write) {
      table_.set(access.variable, access.number);
    } else {
      reads_[access.number] = table_.get(access.variable);
    }
  }
}

void SsaBuilder::fill_phis(const Graph& graph) {
  for (Node node : graph.reverse_postorder()) {
    const PhiRun run = node_phis_[node];
    if (run.begin == run.end) continue;
    const std::span<const Node> sources = graph.predecessors(node);
    for (size_t edge = 0; edge < sources.size(); ++edge) {
      if (!graph.is_reachable(sources[edge])) continue;
      table_.restore(exits_[sources[edge]]);
      for (uint32_t i = run.begin; i < run.end; ++i) {
        operands_[phis_[i].first_operand + edge] = table_.get(phis_[i].variable);
      }
    }
  }
}

/// A phi that always equals one other definition is dominated by it, so it needs no check.
void SsaBuilder::remove_redundant_phis() {
  congruence_.reset(next_definition_);
  for (const Phi& phi : phis_) congruence_.add_phi(phi.result, phi.result, operands(phi));
  congruence_.solve();
  for (Definition& read : reads_) read = congruence_.leader(read);
  for (Definition& operand : operands_) {
    operand = operand == kNone ? kUndefined : congruence_.leader(operand);
  }
}

void SsaBuilder::remove_unread_phis() {
  if (phis_.empty()) return;
  const Definition first_phi = phis_.front().result;
  std::vector<bool> is_read(phis_.size());
  std::vector<Definition> work;
  for (const Access& access : accesses_) {
    if (!access.is_write && !is_given_up(access.variable)) work.push_back(reads_[access.number]);
  }
  while (!work.empty()) {
    const Definition definition = work.back();
    work.pop_back();
    if (definition < first_phi || is_read[definition - first_phi]) continue;
    is_read[definition - first_phi] = true;
    std::ranges::copy(operands(phis_[definition - first_phi]), std::back_inserter(work));
  }
  std::erase_if(phis_, [&](const Phi& phi) { return !is_read[phi.result - first_phi]; });
}

}  // namespace whittle::core
