#include "core/branch_refiner.h"

namespace whittle::core {
namespace {

using Kind = FlowFunction::Kind;
using Step = FlowFunction::Step;

/// How many values one branch may narrow; `a + 1 < 3 && b != 0` takes six.
constexpr size_t kMaxSources = 12;

/// A merge costs its edges times the values that any of them narrowed, so only a join with few
/// edges, each from few levels down the dominator tree, gets one.
constexpr size_t kMaxMergedEdges = 16;
constexpr int kMaxMergedLevels = 16;

}  // namespace

void BranchRefiner::finish(FlowFunction& function) {
  function.finish();
  index(function);
  const StepId first_narrowing = function.steps_.size();
  narrowing_blocks_.clear();
  for (Node block : dominators_.preorder()) {
    if (block != Graph::kEntry) enter(function, block);
    if (branches_[block] != kNone && graph_.predecessors(block).size() == 1) {
      narrow_sources(function, branches_[block]);
    }
    block_names_[block] = names_.snapshot();
    for (StepId step : function.steps_of(block)) rename_operands(function, step);
  }
  lay_out(function, first_narrowing);
}

void BranchRefiner::index(const FlowFunction& function) {
  definitions_.assign(function.literals_.size(), kNone);
  branches_.assign(function.block_count(), kNone);
  graph_.reset(function.block_count());
  for (Node block = 0; block < function.block_count(); ++block) {
    for (StepId id : function.steps_of(block)) {
      const Step& step = function.steps_[id];
      if (step.kind == Kind::kCompute) definitions_[step.result] = id;
      if (step.kind == Kind::kBranch) branches_[step.target] = id;
      if (step.kind == Kind::kBranch || step.kind == Kind::kJump) {
        graph_.add_edge(block, step.target);
      }
    }
  }
  graph_.finish();
  dominators_.compute(graph_);
  original_operands_ = function.operands_;
  names_.clear();
  for (Value value = 0; value < definitions_.size(); ++value) names_.add_variable(value);
  block_names_.resize(function.block_count());
}

void BranchRefiner::enter(FlowFunction& function, Node block) {
  const std::span<const Node> sources = graph_.predecessors(block);
  const Node dominator = dominators_.parent(block);
  const auto is_visited_and_near = [&](Node source) {
    if (dominators_.preorder_index(source) >= dominators_.preorder_index(block)) return false;
    for (int level = 0; level < kMaxMergedLevels && source != dominator; ++level)
      source = dominators_.parent(source);
    return source == dominator;
  };
  if (sources.size() == 1 || sources.size() > kMaxMergedEdges ||
      !std::ranges::all_of(sources, is_visited_and_near)) {
    return names_.restore(block_names_[dominator]);
  }
  edge_names_.clear();
  for (Node source : sources) edge_names_.push_back(block_names_[source]);
  names_.merge(edge_names_, [&](Value original, std::span<const Value> incoming) {
    if (std::ranges::find(incoming, original) != incoming.end()) return original;
    const Value merged = function.add_value();
    for (size_t edge = 0; edge < sources.size(); ++edge) {
      function.steps_.push_back({.kind = Kind::kCopy,
                                 .result = merged,
                                 .first_operand = uint32_t(function.operands_.size()),
                                 .operand_count = 1});
      function.operands_.push_back(incoming[edge]);
      narrowing_blocks_.push_back(sources[edge]);
    }
    return merged;
  });
}

void BranchRefiner::narrow_sources(FlowFunction& function, StepId branch_id) {
  const Step branch = function.steps_[branch_id];
  const Value tested = original_operands_[branch.first_operand];
  names_.set(tested, branch.result);
  sources_.assign(1, tested);
  for (size_t next = 0; next < sources_.size() && sources_.size() < kMaxSources; ++next) {
    const Value known = sources_[next];
    if (definitions_[known] == kNone) continue;
    const Step definition = function.steps_[definitions_[known]];
    const auto sources =
        std::span(original_operands_).subspan(definition.first_operand, definition.operand_count);
    for (uint32_t position = 0; position < sources.size(); ++position) {
      const Value source = sources[position];
      if (function.literals_[source] > Literal::kAnything) continue;
      const Value narrowed = function.add_value();
      function.steps_.push_back({.kind = Kind::kNarrow,
                                 .operation = definition.operation,
                                 .result = narrowed,
                                 .target = position,
                                 .first_operand = uint32_t(function.operands_.size()),
                                 .operand_count = definition.operand_count + 1});
      function.operands_.push_back(names_.get(known));
      for (Value operand : sources) function.operands_.push_back(names_.get(operand));
      narrowing_blocks_.push_back(branch.target);
      names_.set(source, narrowed);
      sources_.push_back(source);
    }
  }
}

void BranchRefiner::rename_operands(FlowFunction& function, StepId id) {
  const Step& step = function.steps_[id];
  for (Value& operand :
       std::span(function.operands_).subspan(step.first_operand, step.operand_count)) {
    operand = names_.get(operand);
  }
}

/// Puts into their blocks the narrowing steps whose results are read, which most are not. A step
/// that stands after its user costs that user one more visit, so they go first.
void BranchRefiner::lay_out(FlowFunction& function, StepId first_narrowing) {
  is_used_.assign(function.literals_.size(), false);
  const auto use_operands = [&](const Step& step) {
    for (Value operand : function.operands(step)) is_used_[operand] = true;
  };
  const std::span<const Step> steps = function.steps();
  for (const Step& step : steps.first(first_narrowing)) use_operands(step);
  for (size_t id = steps.size(); id-- > first_narrowing;) {
    if (is_used_[steps[id].result]) use_operands(steps[id]);
  }

  layout_.clear();
  for (StepId id = first_narrowing; id < steps.size(); ++id) {
    if (is_used_[steps[id].result]) layout_.add(narrowing_blocks_[id - first_narrowing], id);
  }
  for (Node block : dominators_.preorder()) {
    for (StepId id : function.steps_of(block)) layout_.add(block, id);
  }
  std::swap(layout_, function.block_steps_);
  function.finish();
}

}  // namespace whittle::core
