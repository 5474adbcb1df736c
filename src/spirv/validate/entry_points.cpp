// Entry points, and what the call graph brings within their reach.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

Stages stage_of(uint32_t model) {
  return 1U << (std::ranges::find(kModelOfBit, model) - std::begin(kModelOfBit)) | kAnyModes;
}

void check_entry_function(State& s, const Instruction& inst) {
  s.require(s.op_of(inst[1]) == Op::Function, "the entry point {} is not a function",
            Named{inst[1]});
  const Definition& function = s[inst[1]];
  s.require(function.type->element->is(kVoid), "an entry point must return void, not {}",
            *function.type->element, Vuid{"None-04633"});
  s.require(function.type->count == 0 || stage_of(inst[0]) == kKernel,
            "a shader's entry point cannot have parameters", Vuid{"None-04633"});
  s.require(!s.decorations_of(inst[1]).has<Decoration::LinkageAttributes>(),
            "an entry point cannot have LinkageAttributes");
  s.functions[function.origin].entry_models |= stage_of(inst[0]);
}

EntryPoint entry_point_at(State& s, uint32_t word) {
  const Instruction inst = s.look_at(word);
  return {word, stage_of(inst[0]), s[inst[1]].origin, inst.text(2),
          inst.from(2 + string_length_in_words(s, inst.from(2)))};
}

class CallGraph {
 public:
  explicit CallGraph(State& state) : s(state) { nodes_.resize(s.functions.size()); }

  /// `properties` is an entry point's model, with those of kAnyModes that hold for it.
  void spread(uint32_t root, Stages properties) {
    for (pending_.assign(1, root); !pending_.empty();) {
      const uint32_t function = pending_.back();
      pending_.pop_back();
      Stages& reached = nodes_[function].reached;
      if ((properties & ~reached) == 0) continue;
      reached |= properties;
      for (const Mention& call : calls_in(function)) pending_.push_back(s[call.id].origin);
    }
  }

  void check_stage_limits() {
    for (const StageLimit& limit : s.stage_limits) {
      const Stages excluded = nodes_[limit.function].reached & ~limit.allowed;
      if (excluded == 0) continue;
      const EntryPoint entry = first_to_reach(limit.function, excluded);
      s.at = limit.word;
      const char* subject = limit.subject != nullptr ? limit.subject : "it";
      s.require((excluded & ~kAnyModes) == 0,
                "{} is only for {} shaders, but the {} entry point '{}' reaches it", subject,
                Models{limit.allowed}, Models{entry.model}, printable(entry.name),
                Vuid{limit.vuid});
      s.require((excluded & kWithoutDerivativeGroup) == 0,
                "outside a fragment shader, it needs the execution mode DerivativeGroupQuadsKHR or "
                "DerivativeGroupLinearKHR");
      s.require((excluded & kWithoutInterlock) == 0,
                "it needs one of the interlock execution modes");
      s.refuse(
          "{} is not allowed with the execution mode {}", subject,
          (excluded & kWithFastMathDefault) != 0 ? "FPFastMathDefault" : "MaximallyReconvergesKHR");
    }
  }

  /// Each once. The span lasts until the next call.
  std::span<const Mention> variables_used_by(uint32_t root) {
    summarize(root);
    used_.clear();
    const uint32_t stamp = s.new_stamp();
    for (pending_.assign(1, root); !pending_.empty();) {
      const uint32_t function = pending_.back();
      pending_.pop_back();
      Node& node = nodes_[function];
      if (std::exchange(node.stamp, stamp) == stamp) continue;
      add_variables(node.has_summary ? summary_of(node) : uses_in(function), stamp);
      if (node.has_summary) continue;
      for (const Mention& call : calls_in(function)) pending_.push_back(s[call.id].origin);
    }
    return used_;
  }

 private:
  /// A function whose whole call tree uses no more variables than this remembers them. Many entry
  /// points that share a deep call tree then do not each walk it.
  static constexpr uint32_t kMostInSummary = 64;

  struct Node {
    Stages reached = 0;
    uint32_t stamp = 0;
    uint32_t next_call = 0;
    uint32_t first_summarized = 0;
    uint8_t summarized_count = 0;
    enum : uint8_t { kNew, kOpen, kDone } search = kNew;
    bool has_summary = false;
  };

  /// For a message: among the entry points of these models, if any has one.
  EntryPoint first_to_reach(uint32_t function, Stages models) {
    CallGraph graph(s);
    for (const uint32_t word : s.entry_points) {
      const EntryPoint entry = entry_point_at(s, word);
      graph.spread(entry.function, entry.model);
      if (share_model(graph.nodes_[function].reached, models)) return entry;
    }
    return {};
  }

  std::span<const Mention> calls_in(uint32_t function) const {
    const size_t end =
        function + 1 < s.functions.size() ? s.functions[function + 1].first_call : s.calls.size();
    return {s.calls.data() + s.functions[function].first_call, s.calls.data() + end};
  }

  std::span<const Mention> uses_in(uint32_t function) const {
    const size_t end = function + 1 < s.functions.size() ? s.functions[function + 1].first_use
                                                         : s.variable_uses.size();
    return {s.variable_uses.data() + s.functions[function].first_use, s.variable_uses.data() + end};
  }

  std::span<const Mention> summary_of(const Node& node) const {
    return {summaries_.data() + node.first_summarized, node.summarized_count};
  }

  void add_variables(std::span<const Mention> uses, uint32_t stamp) {
    for (const Mention& use : uses) {
      if (std::exchange(s[use.id].last_using_block, stamp) != stamp) used_.push_back(use);
    }
  }

  /// A depth-first search, which also finds recursion.
  void summarize(uint32_t root) {
    if (nodes_[root].search != Node::kNew) return;
    for (pending_.assign(1, root); !pending_.empty();) {
      const uint32_t function = pending_.back();
      Node& node = nodes_[function];
      node.search = Node::kOpen;
      const std::span calls = calls_in(function);
      if (node.next_call == calls.size()) {
        node.search = Node::kDone;
        pending_.pop_back();
        if (s.entry_points.size() > 1) make_summary(function);
        continue;
      }
      const Mention& call = calls[node.next_call++];
      const uint32_t callee = s[call.id].origin;
      if (nodes_[callee].search == Node::kNew) pending_.push_back(callee);
      if (nodes_[callee].search == Node::kOpen && s.is_vulkan()) {
        s.at = call.word;
        s.refuse("{} calls itself, directly or through other functions", Named{call.id},
                 Vuid{"None-04634"});
      }
    }
  }

  void make_summary(uint32_t function) {
    used_.clear();
    const uint32_t stamp = s.new_stamp();
    add_variables(uses_in(function), stamp);
    for (const Mention& call : calls_in(function)) {
      const Node& callee = nodes_[s[call.id].origin];
      if (!callee.has_summary) return;
      add_variables(summary_of(callee), stamp);
    }
    if (used_.size() > kMostInSummary) return;
    Node& node = nodes_[function];
    node.has_summary = true;
    node.first_summarized = summaries_.size();
    node.summarized_count = used_.size();
    summaries_.insert(summaries_.end(), used_.begin(), used_.end());
  }

  State& s;
  SmallVector<Node, 8> nodes_;
  SmallVector<uint32_t, 16> pending_;
  SmallVector<Mention, 32> used_;
  SmallVector<Mention, 1> summaries_;
};

void check_names(State& s) {
  std::vector<EntryPoint> entries;
  Stages models = 0;
  for (const uint32_t word : s.entry_points)
    models |= entries.emplace_back(entry_point_at(s, word)).model;
  s.require(!s.is_vulkan() || !share_model(models, kTaskNv | kMeshNv) ||
                !share_model(models, kTaskExt | kMeshExt),
            "a module cannot have both NV and EXT entry points for tasks and meshes",
            Vuid{"MeshEXT-07102"});
  const auto key = [](const EntryPoint& entry) { return std::pair(entry.model, entry.name); };
  std::ranges::stable_sort(entries, {}, key);
  const auto twin = std::ranges::adjacent_find(entries, {}, key);
  if (twin == entries.end()) return;
  s.at = twin[1].word;
  s.refuse("another entry point has the same name and execution model");
}

}  // namespace

void check_entry_point(State& s, const Instruction& /*inst*/) {
  s.entry_points.push_back(s.at);
  s.check_later(check_entry_function);
}

void check_entry_points(State& s) {
  if (s.entry_points.size() > 1) check_names(s);
  check_typed_modes(s);
  CallGraph graph(s);
  for (const uint32_t word : s.entry_points) {
    const EntryPoint entry = entry_point_at(s, word);
    s.require(!s.functions[entry.function].is_called, "an entry point cannot be called as well");
    graph.spread(entry.function, (entry.model & ~kAnyModes) | check_modes_of(s, entry));
    check_interface(s, entry, graph.variables_used_by(entry.function));
  }
  graph.check_stage_limits();
}

}  // namespace whittle::spirv::validation
