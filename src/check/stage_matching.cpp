#include "check/stage_matching.h"

#include <fmt/core.h>

#include <algorithm>

#include "check/stage_io.h"

namespace whittle::check {
namespace {

using spv::Decoration;
using spv::ExecutionModel;
using spv::Op;
using spv::StorageClass;

/// A variable between two stages, without the array that has an element for each vertex.
struct Varying {
  Id variable;
  const Instruction* type;
  /// Empty for a value of each vertex.
  std::string rate;
  /// Equal for variables whose types and rates match.
  std::string shape;
  std::vector<Slot> slots;
};

/// A location and a component in it.
using Component = std::pair<uint32_t, uint32_t>;

std::string scalar_name(Scalar scalar) {
  const char* const integer = scalar.kind == Kind::kSigned ? "int" : "uint";
  return (scalar.kind == Kind::kFloat ? "float" : integer) + std::to_string(8 * scalar.bytes);
}

/// The type has been taken apart into slots, so its depth is bounded.
std::string type_name(const Module& module, const Instruction& type) {
  const auto element = [&] { return type_name(module, element_type(module, type)); };
  switch (type.op) {
    case Op::OpTypeVector:
    case Op::OpTypeMatrix: return fmt::format("{}x{}", element(), type.operand(1));
    case Op::OpTypeArray: return fmt::format("{}[{}]", element(), module.constant(type.operand(1)));
    case Op::OpTypeStruct: {
      std::string members;
      for (const Id member : type.operands) {
        members += (members.empty() ? "" : ", ") + type_name(module, module.definition(member));
      }
      return "{" + members + "}";
    }
    default: return scalar_name(scalar_of(type));
  }
}

/// On the variable, or on the first member of its block.
bool is_marked(const Module& module, const Instruction& variable, Decoration kind) {
  return module.decoration(variable.result, kind) ||
         module.decoration(innermost_type(module, variable).result, kind, 0);
}

bool has_element_for_each_vertex(const Shader& shader, const Instruction& variable,
                                 StorageClass storage) {
  const bool is_input = storage == StorageClass::Input;
  const bool is_patch = is_marked(shader.module, variable, Decoration::Patch);
  switch (shader.entry.model) {
    case ExecutionModel::TessellationControl: return !is_patch;
    case ExecutionModel::TessellationEvaluation: return is_input && !is_patch;
    case ExecutionModel::Geometry: return is_input;
    case ExecutionModel::MeshEXT: return !is_input;
    default: return is_marked(shader.module, variable, Decoration::PerVertexKHR);
  }
}

std::vector<Varying> varyings_of(const Shader& shader, StorageClass storage) {
  const Module& module = shader.module;
  std::vector<Varying> varyings;
  for (const Instruction* variable : variables_in(shader, storage)) {
    if (is_marked(module, *variable, Decoration::BuiltIn)) continue;
    Varying varying = {.variable = variable->result, .type = &module.pointee(*variable)};
    if (has_element_for_each_vertex(shader, *variable, storage) && is_array(*varying.type)) {
      varying.type = &element_type(module, *varying.type);
    }
    if (is_marked(module, *variable, Decoration::Patch)) varying.rate = "patch ";
    if (is_marked(module, *variable, Decoration::PerPrimitiveEXT)) varying.rate = "per-primitive ";
    varying.slots =
        slots_of(module, varying.type->result,
                 module.decoration(variable->result, Decoration::Location).value_or(0),
                 module.decoration(variable->result, Decoration::Component).value_or(0));
    varying.shape = varying.rate + type_name(module, *varying.type);
    varyings.push_back(std::move(varying));
  }
  return varyings;
}

std::vector<Component> components_of(const Slot& slot) {
  const uint32_t count = slot.scalar.bytes == sizeof(double) ? 2 * slot.count : slot.count;
  std::vector<Component> components(count);
  for (uint32_t i = 0; i < count; ++i) components[i] = {slot.location, slot.component + i};
  return components;
}

class Matcher {
 public:
  Matcher(const Shader& writer, const Shader& reader, std::vector<InterfaceFault>& faults)
      : writer_(writer),
        reader_(reader),
        faults_(faults),
        outputs_(varyings_of(writer, StorageClass::Output)),
        inputs_(varyings_of(reader, StorageClass::Input)) {}

  void run() {
    written_ = by_component(writer_, outputs_);
    by_component(reader_, inputs_);
    for (const Varying& input : inputs_) {
      if (check_components(input)) check_shape(input);
    }
  }

 private:
  struct Owner {
    const Varying* varying;
    Scalar scalar;
  };

  static const char* name_of(const Shader& shader) {
    return spv::ExecutionModelToString(shader.entry.model);
  }

  std::map<Component, Owner> by_component(const Shader& shader,
                                          const std::vector<Varying>& varyings) {
    std::map<Component, Owner> owners;
    for (const Varying& varying : varyings) {
      for (const Slot& slot : varying.slots) {
        for (const Component& at : components_of(slot)) {
          if (owners.emplace(at, Owner{&varying, slot.scalar}).second) continue;
          faults_.push_back({InterfaceFault::kOverlap, false,
                             fmt::format("location {}, component {}: the {} stage has it twice",
                                         at.first, at.second, name_of(shader))});
        }
      }
    }
    return owners;
  }

  bool check_components(const Varying& input) {
    for (const Slot& slot : input.slots) {
      for (const Component& at : components_of(slot)) {
        const auto found = written_.find(at);
        const Varying* output = found == written_.end() ? nullptr : found->second.varying;
        if (output != nullptr && output->rate == input.rate &&
            found->second.scalar == slot.scalar) {
          continue;
        }
        report(InterfaceFault::kUnfed, at, input, output);
        return false;
      }
    }
    return true;
  }

  void check_shape(const Varying& input) {
    const auto start_of = [](const Slot& slot) { return Component{slot.location, slot.component}; };
    const Component start = start_of(input.slots.front());
    const Varying& output = *written_.at(start).varying;
    if (output.shape == input.shape &&
        std::ranges::equal(output.slots, input.slots, {}, start_of, start_of)) {
      return;
    }
    const bool is_longer = output.type->op == Op::OpTypeVector &&
                           input.type->op == Op::OpTypeVector &&
                           start_of(output.slots.front()) == start;
    report(is_longer ? InterfaceFault::kLongerOutput : InterfaceFault::kOtherShape, start, input,
           &output);
  }

  void report(InterfaceFault::Rule rule, Component at, const Varying& input,
              const Varying* output) {
    faults_.push_back(
        {rule, rule == InterfaceFault::kUnfed && is_used(input),
         fmt::format("location {}, component {}: the {} stage reads {} and the {} stage writes {}",
                     at.first, at.second, name_of(reader_), input.shape, name_of(writer_),
                     output == nullptr ? "nothing" : output->shape)});
  }

  bool is_used(const Varying& input) const {
    const auto reads_it = [&](const Instruction* instruction) {
      const Op op = instruction->op;
      return (op == Op::OpLoad || op == Op::OpAccessChain || op == Op::OpInBoundsAccessChain) &&
             instruction->operand(0) == input.variable;
    };
    return std::ranges::any_of(reader_.module.reachable_code(reader_.entry.function), reads_it);
  }

  const Shader& writer_;
  const Shader& reader_;
  std::vector<InterfaceFault>& faults_;
  std::vector<Varying> outputs_;
  std::vector<Varying> inputs_;
  std::map<Component, Owner> written_;
};

}  // namespace

std::vector<InterfaceFault> interface_faults(std::span<const Shader> stages) {
  std::vector<InterfaceFault> faults;
  for (size_t i = 1; i < stages.size(); ++i) Matcher(stages[i - 1], stages[i], faults).run();
  return faults;
}

}  // namespace whittle::check
