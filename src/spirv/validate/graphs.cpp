// The data-flow graphs of SPV_ARM_graph, which follow the functions.

#include <set>

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {

struct GraphFacts {
  const Type* current = nullptr;
  uint32_t checked_word = 0;  ///< That of the current graph, or of its last input.
  bool has_output = false;
  std::set<uint32_t> constant_ids;
  std::set<std::string_view> entry_names;
  /// The position and element of each input and output that the current graph has named.
  std::set<std::pair<uint64_t, std::optional<uint64_t>>> ports;
};

namespace {

GraphFacts& graph_facts(State& s) {
  if (!s.graph_facts) s.graph_facts = std::make_shared<GraphFacts>();
  return *s.graph_facts;
}

void stand_between_graphs(State& s, Op op) {
  s.require(s.phase != Phase::kGraph, "it stands inside a graph");
  if (s.section != Place::kGraphs) enter_section(s, Place::kGraphs, op);
}

uint32_t input_count(const Type& graph) { return graph.operands[0]; }

/// `indexes` are those of an input or an output: its position, and perhaps an element.
void check_port(State& s, std::span<const uint32_t> indexes, bool is_input, const Type& given) {
  GraphFacts& facts = graph_facts(s);
  const Type& graph = *facts.current;
  for (const uint32_t id : indexes) {
    s.require(!s.is_vulkan() || s[id].is(kIsConstant), "the index {} must be a constant", Named{id},
              Vuid{is_input ? "OpGraphInputARM-09931" : "OpGraphSetOutputARM-09932"});
  }
  const std::optional<uint64_t> index = s.integer(indexes[0]);
  if (!index) return;
  const uint32_t first = is_input ? 0 : input_count(graph);
  const uint32_t count = is_input ? input_count(graph) : graph.count - first;
  s.require(*index < count, "the index is {}, but the graph has {} {}", *index, count,
            is_input ? "inputs" : "outputs");
  const Type* type = graph.members[first + *index];
  std::optional<uint64_t> element;
  if (indexes.size() > 1) {
    s.require(type->is_array(), "{} has no elements", *type);
    element = s.integer(indexes[1]);
    type = part_of(*type, element.value_or(0));
    s.require(type != nullptr, "the element's index is outside the array");
  }
  s.require(*type == given, "it is {}, but the graph's type has {} there", Named{given.id},
            Named{type->id});
  if (indexes.size() > 1 && !element) return;
  const auto known = facts.ports.lower_bound({first + *index, std::nullopt});
  const bool overlaps =
      known != facts.ports.end() && known->first == first + *index && (!element || !known->second);
  s.require(!overlaps && facts.ports.emplace(first + *index, element).second,
            "the graph names this {} twice", is_input ? "input" : "output");
}

void check_graph_interface(State& s, const Instruction& inst) {
  s.require(s.op_of(inst[0]) == Op::GraphARM, "{} is not a graph", Named{inst[0]});
  const Type& graph = s.type_of(inst[0]);
  const std::span interface = inst.from(1 + string_length_in_words(s, inst.from(1)));
  s.require(interface.size() == graph.count,
            "it lists {} variables, but the graph has {} inputs and outputs", interface.size(),
            graph.count);
  for (uint32_t i = 0; i < graph.count; ++i) {
    const Type& pointer = s.type_of(interface[i]);
    s.require(s[interface[i]].origin == interface[i] &&
                  pointer.storage == StorageClass::UniformConstant &&
                  pointer.element == graph.members[i],
              "{} must be a UniformConstant variable of the type {}", Named{interface[i]},
              Named{graph.members[i]->id});
  }
}

}  // namespace

void check_graph_type(State& s, const Instruction& inst) {
  Type& type = declare_type(s, inst, kNoNumber, kHasNoNullValue);
  add_members(s, type, inst.from(1));
  s.require(input_count(type) < type.count,
            "a graph needs a type for each input, and at least one output");
  for (uint32_t i = 0; i < type.count; ++i) {
    s.require(type.members[i]->unarrayed().op == Op::TypeTensorARM,
              "a graph takes and makes tensors and arrays of them, not {}", *type.members[i]);
  }
}

void check_graph_constant(State& s, const Instruction& inst) {
  s.require(graph_facts(s).constant_ids.insert(inst[0]).second,
            "another graph constant has the id {}", inst[0]);
}

void check_graph_entry_point(State& s, const Instruction& inst) {
  stand_between_graphs(s, inst.op);
  s.require(graph_facts(s).entry_names.insert(inst.text(1)).second,
            "another graph entry point has the same name");
  s.check_later(check_graph_interface);
}

void check_graph(State& s, const Instruction& inst) {
  stand_between_graphs(s, inst.op);
  graph_facts(s).current = inst.type;
  graph_facts(s).ports.clear();
  graph_facts(s).checked_word = s.at;
  s.phase = Phase::kGraph;
}

void check_graph_input(State& s, const Instruction& inst) {
  s.require(s.phase == Phase::kGraph, "it stands outside a graph");
  for (uint32_t& word = graph_facts(s).checked_word; (word = s.word_after(word)) != s.at;) {
    const Instruction before = s.instruction_at(word);
    s.require(before.result == 0 || !s[before.result].is(kIsValue),
              "a graph's inputs must come before its operations");
  }
  check_port(s, inst.from(0), true, *inst.type);
}

void check_graph_output(State& s, const Instruction& inst) {
  s.require(s.phase == Phase::kGraph, "it stands outside a graph");
  s.require(s.next_opcode() != Op::CompositeExtract,
            "a graph's outputs must come after its operations");
  graph_facts(s).has_output = true;
  check_port(s, inst.from(1), false, s.type_of(inst[0]));
}

void check_graph_end(State& s, const Instruction& /*inst*/) {
  s.require(s.phase == Phase::kGraph && std::exchange(graph_facts(s).has_output, false),
            "a graph must end with its outputs");
  s.phase = Phase::kOutside;
}

void finish_graphs(State& s) {
  s.require(s.phase != Phase::kGraph, "the file is cut short inside a graph");
  s.require(!graph_facts(s).entry_names.empty(),
            "the capability GraphARM needs an OpGraphEntryPointARM");
}

}  // namespace whittle::spirv::validation
