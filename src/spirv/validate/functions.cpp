// Functions and calls, and the instructions that begin and end blocks.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

const Type& current_signature(State& s) { return s.type_of(s.functions.back().id); }

void begin_code_of_its_own(State& s) { s.entry_block = ++s.block; }

void end_parameters(State& s) {
  const uint32_t needed = current_signature(s).count;
  s.require(s.parameter_count == needed, "the function has {} parameters, but its type has {}",
            s.parameter_count, needed);
}

void end_block(State& s) {
  ControlFlow::Block& block = s.flow.last();
  block.exit_word = s.at;
  block.target_count = s.flow.targets.size() - block.first_target;
  s.phase = Phase::kBetweenBlocks;
}

void add_switch_targets(State& s, const Instruction& inst) {
  const Type& selector = s.type_of(inst[0]);
  const uint32_t stride = (uint64_t{selector.width} + 31) / 32 + 1;
  s.require((inst.count - 2) % stride == 0,
            "operands are missing: each case has {} words and a label", stride - 1);
  const uint32_t cases = (inst.count - 2) / stride;
  s.require(cases <= s.options.limits.switch_branches,
            "it has {} cases, above the limit of {}; see --max-switch-branches", cases,
            s.options.limits.switch_branches);
  for (uint32_t at = 1; at < inst.count; at += stride) {
    s.await(inst[at]);
    s.flow.targets.push_back(inst[at]);
  }
}

void check_loop_control(State& s, const Instruction& inst) {
  using enum spv::LoopControlMask;
  const uint32_t mask = inst[2];
  s.require(!has_flag(mask, DontUnroll) || !has_flag(mask, Unroll | PeelCount | PartialCount),
            "DontUnroll excludes Unroll, PeelCount and PartialCount");
  if (!has_flag(mask, IterationMultiple)) return;
  const uint32_t before =
      std::popcount(mask & static_cast<uint32_t>(DependencyLength | MinIterations | MaxIterations));
  s.require(inst[3 + before] != 0, "IterationMultiple must be above zero");
}

/// DXC passes pointers to structs that differ in their layout, and leaves that to legalization.
bool is_argument_for(State& s, const Type& argument, const Type& parameter) {
  return argument == parameter ||
         (s.options.before_hlsl_legalization && argument.op == Op::TypePointer &&
          parameter.op == Op::TypePointer &&
          logically_match(s, *argument.element, *parameter.element));
}

void check_pointer_argument(State& s, uint32_t id, const Type& pointer) {
  using enum StorageClass;
  const StorageClass storage = pointer.storage;
  if (may_be_variable_pointer(s, pointer) || storage == UniformConstant) return;
  s.require(
      is_any(storage, Function, Private, Workgroup, AtomicCounter, TileImageEXT,
             TileAttachmentQCOM),
      "the argument {} points into {}, which cannot be passed{}", Named{id}, storage,
      storage == StorageBuffer ? " without the capability VariablePointersStorageBuffer" : "");
  s.require(is_any(s.op_of(id), Op::Variable, Op::UntypedVariableKHR, Op::FunctionParameter),
            "the argument {} must be a whole variable or a parameter, not a pointer into one",
            Named{id});
}

void check_callee(State& s, const Instruction& inst) {
  s.require(s.op_of(inst[0]) == Op::Function, "{} is not a function", Named{inst[0]});
  const Definition& callee = s[inst[0]];
  s.functions[callee.origin].is_called = true;
  const Type& signature = *callee.type;
  s.require(*signature.element == *inst.type, "{} returns {}, but the result type is {}",
            Named{inst[0]}, *signature.element, *inst.type);
  s.require(inst.count - 1 == signature.count, "it has {} arguments, but {} takes {}",
            inst.count - 1, Named{inst[0]}, signature.count);
  for (uint32_t i = 0; i < signature.count; ++i) {
    const uint32_t id = inst[i + 1];
    const Type& argument = s.type_of(id);
    s.require(is_argument_for(s, argument, *signature.members[i]),
              "the argument {} is {}, but {} takes {}", Named{id}, argument, Named{inst[0]},
              *signature.members[i]);
    if (argument.is(kPointer) && s.is_logical(argument) && !s.relaxes_pointers)
      check_pointer_argument(s, id, argument);
  }
}

}  // namespace

void check_function(State& s, const Instruction& inst) {
  if (s.section != Place::kFunctions || s.in_function())
    enter_section(s, Place::kFunctions, inst.op);
  const Type& signature = s.type_of(inst[1]);
  s.require(*signature.element == *inst.type,
            "the result type is {}, but the function's type returns {}", *inst.type,
            *signature.element);
  Definition& function = s[inst.result];
  function.type = &signature;
  function.traits = kIsDefined;
  function.origin = s.functions.size();
  s.functions.push_back({inst.result, static_cast<uint32_t>(s.calls.size()),
                         static_cast<uint32_t>(s.variable_uses.size())});
  s.phase = Phase::kParameters;
  s.parameter_count = 0;
  begin_code_of_its_own(s);
}

void check_parameter(State& s, const Instruction& inst) {
  s.require(s.phase == Phase::kParameters, "it must follow its OpFunction, or another parameter");
  const Type& signature = current_signature(s);
  s.require(s.parameter_count < signature.count, "the function's type has only {} parameters",
            signature.count);
  const Type& needed = *signature.members[s.parameter_count++];
  s.require(needed == *inst.type, "it is {}, but the function's type has {} here", *inst.type,
            needed);
}

void check_label(State& s, const Instruction& inst) {
  if (s.phase == Phase::kParameters) {
    end_parameters(s);
    s.phase = Phase::kVariables;
  } else {
    s.require(s.in_function(), "it stands outside a function");
    s.require(s.phase == Phase::kBetweenBlocks, "the block before has no terminator");
    s[inst.result].block = ++s.block;
    s.phase = Phase::kPhis;
  }
  s.flow.blocks.push_back(
      {.label = inst.result, .first_target = static_cast<uint32_t>(s.flow.targets.size())});
}

void check_function_end(State& s, const Instruction& /*inst*/) {
  s.require(s.in_function(), "it stands outside a function");
  const uint32_t id = s.functions.back().id;
  const bool is_imported = s.decorations_of(id).is_imported;
  if (s.phase == Phase::kParameters) {
    end_parameters(s);
    s.require(!s.has_function_body, "functions without a body must come before those with one");
    s.require(is_imported, "{} has no body, so it needs the linkage type Import", Named{id});
  } else {
    s.require(s.phase == Phase::kBetweenBlocks, "the last block has no terminator");
    s.require(!is_imported, "{} has a body, so it cannot have the linkage type Import", Named{id});
    s.has_function_body = true;
    check_control_flow(s);
  }
  s.phase = Phase::kOutside;
  begin_code_of_its_own(s);
}

void check_phi(State& s, const Instruction& inst) {
  s.require(s.phase == Phase::kPhis, "a phi must open a block other than the first");
  s.require(inst.count % 2 == 0, "operands are missing: each value needs its block");
  s.require(!is_any(inst.type->op, Op::TypeImage, Op::TypeSampler, Op::TypeSampledImage) ||
                s.options.before_hlsl_legalization || s.has(Capability::BindlessTextureNV),
            "{} cannot pass through a phi", *inst.type);
  check_pointer_result(s, inst);
  s.flow.phis.push_back({s.at, static_cast<core::Node>(s.flow.blocks.size() - 1)});
}

void check_merge(State& s, const Instruction& inst) {
  s.flow.last().merge_word = s.at;
  s.phase = Phase::kAfterMerge;
  if (inst.op != Op::LoopMerge) return;
  s.require(inst[0] != inst[1], "the merge block and the continue target must differ");
  s.require(inst[0] != s.flow.last().label, "a loop's header cannot be its merge block");
  check_loop_control(s, inst);
}

void check_branch(State& s, const Instruction& inst) {
  if (s.phase == Phase::kAfterMerge) {
    const Op merge = s.opcode_at(s.flow.last().merge_word);
    const Op other = merge == Op::LoopMerge ? Op::Branch : Op::Switch;
    s.require(is_any(inst.op, Op::BranchConditional, other),
              "{} must be followed by OpBranchConditional or {}", merge, other);
  } else if (s.phase != Phase::kCode) {
    enter_code(s, inst.op);
  }
  if (inst.op == Op::Branch) {
    s.flow.targets.push_back(inst[0]);
  } else if (inst.op == Op::Switch) {
    add_switch_targets(s, inst);
  } else {
    s.require(is_any(inst.count, 3U, 5U), "it must have two branch weights or none");
    s.flow.targets.push_back(inst[1]);
    s.flow.targets.push_back(inst[2]);
    if (inst[1] == inst[2]) {
      s.require(s.minor_version < 6, "from SPIR-V 1.6 on, the two targets must differ");
      s.limit_stages(~kWithMaximalReconvergence, "a conditional branch whose targets are equal");
    }
  }
  end_block(s);
}

void check_exit(State& s, const Instruction& /*inst*/) { end_block(s); }

void check_return(State& s, const Instruction& inst) {
  const Type& returned = *current_signature(s).element;
  if (inst.op == Op::Return) {
    s.require(returned.is(kVoid), "the function must return {}; use OpReturnValue", returned);
  } else {
    const Type& value = s.type_of(inst[0]);
    s.require(!value.is(kVoid), "void is no value; use OpReturn");
    s.require(value == returned, "the value is {}, but the function returns {}", value, returned);
    s.require(!value.is(kPointer) || !s.is_logical(value) || s.relaxes_pointers ||
                  may_be_variable_pointer(s, value),
              "only StorageBuffer and Workgroup pointers can be returned, given VariablePointers");
  }
  end_block(s);
}

void check_abort(State& s, const Instruction& inst) {
  s.require(logically_match(s, s.type_of(inst[0]), s.type_of(inst[1])),
            "the message is {}, whose parts do not match {}", s.type_of(inst[1]),
            s.type_of(inst[0]));
  end_block(s);
}

void check_call(State& s, const Instruction& inst) {
  s.calls.push_back({inst[0], s.at});
  check_pointer_result(s, inst);
  if (s.find(inst[0]) != nullptr) return check_callee(s, inst);
  s.check_later(check_callee);
}

}  // namespace whittle::spirv::validation
