// The "Logical Layout of a Module": the order of its sections, and the instructions of its
// preamble.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

constexpr const char* kSectionNames[] = {
    "capabilities",
    "extensions",
    "imports",
    "memory model",
    "sampler addressing mode",
    "entry points",
    "execution modes",
    "strings and sources",
    "names",
    "OpModuleProcessed instructions",
    "decorations",
    "types, constants and global variables",
    "functions",
    "graphs",
};

const char* name_of(Place section) { return kSectionNames[static_cast<uint8_t>(section)]; }

void check_string_operand(State& s, uint32_t id) {
  s.require(s.op_of(id) == Op::String, "the file {} must be an OpString", Named{id});
}

void check_named_member(State& s, const Instruction& inst) {
  const Definition& target = s[inst[0]];
  s.require(target.is(kIsType) && target.type->is_struct(), "{} is not a struct type",
            Named{inst[0]});
  s.require(inst[1] < target.type->count, "there is no member {}: the struct has {}", inst[1],
            target.type->count);
}

}  // namespace

void enter_section(State& s, Place section, Op op) {
  s.require(!s.in_function(), "it stands inside a function, but belongs among the {}",
            name_of(section));
  s.require(section > s.section, "it must come before the {}", name_of(s.section));
  if (s.section < Place::kImports && section >= Place::kImports) {
    const uint32_t place = s.at;
    check_declared_capabilities(s);
    s.at = place;
  }
  s.require(section <= Place::kMemoryModel || s.section >= Place::kMemoryModel,
            "OpMemoryModel must come before {}", op);
  if (s.section <= Place::kGlobals && section > Place::kGlobals) check_unique_types(s);
  s.section = section;
}

void enter_code(State& s, Op op) {
  switch (s.phase) {
    case Phase::kVariables:
    case Phase::kPhis: s.phase = Phase::kCode; return;
    case Phase::kAfterMerge: {
      const Op merge = s.opcode_at(s.flow.last().merge_word);
      // LLVM's translator may put a kernel's loop test between the merge instruction and the
      // branch.
      s.require(merge == Op::LoopMerge && !s.has(Capability::Shader) && effect(op) <= Effect::Reads,
                "only the block's branch may follow {}", merge);
      return;
    }
    case Phase::kGraph: s.require(op == Op::CompositeExtract, "it cannot stand in a graph"); return;
    case Phase::kOutside: s.refuse("it stands outside a function");
    default: s.refuse("it stands outside a block: an OpLabel must come first");
  }
}

void finish_sections(State& s) {
  s.require(!s.in_function(), "the file is cut short inside a function");
  s.require(s.section >= Place::kMemoryModel, "the module has no OpMemoryModel");
  if (s.section <= Place::kGlobals) check_unique_types(s);
  s.require(!s.entry_points.empty() || s.has_any(Capability::Linkage, Capability::GraphARM) ||
                s.has(Capability::SpecConditionalINTEL),
            "the module has neither an OpEntryPoint nor the Linkage capability");
  s.require(s.has_sampler_addressing || !s.has(Capability::BindlessTextureNV),
            "the capability BindlessTextureNV needs an OpSamplerImageAddressingModeNV");
  if (s.has(Capability::GraphARM)) finish_graphs(s);
}

void check_memory_model(State& s, const Instruction& inst) {
  using enum spv::AddressingModel;
  s.require(s.memory_model == spv::MemoryModel::Max, "the module has a memory model already");
  s.addressing = inst.as<spv::AddressingModel>(0);
  s.memory_model = inst.as<spv::MemoryModel>(1);
  s.require(!s.has(Capability::VulkanMemoryModel) || s.memory_model == spv::MemoryModel::Vulkan,
            "with the capability VulkanMemoryModel, the memory model must be Vulkan");
  s.require(!s.is_vulkan() || is_any(s.addressing, Logical, PhysicalStorageBuffer64),
            "the addressing model must be Logical or PhysicalStorageBuffer64", Vuid{"None-04635"});
  s.require(!s.is_opencl() || (is_any(s.addressing, Physical32, Physical64) &&
                               s.memory_model == spv::MemoryModel::OpenCL),
            "OpenCL needs Physical32 or Physical64 addressing, and its own memory model");
}

void check_sampler_addressing(State& s, const Instruction& inst) {
  s.require(!std::exchange(s.has_sampler_addressing, true), "the module has one already");
  s.require(is_any(inst[0], 32U, 64U), "the width is {}, but must be 32 or 64", inst[0]);
}

void check_source(State& s, const Instruction& inst) {
  constexpr uint32_t kFile = 2;
  // Khronos numbers the languages one by one, with no extension, so a compiler may be ahead of us.
  constexpr uint32_t kLastKnownLanguage = 15;
  constexpr uint32_t kLanguageLimit = 256;
  s.require(inst[0] < kLanguageLimit || !s.uncovered.empty(), "the source language {} is unknown",
            inst[0]);
  if (inst[0] > kLastKnownLanguage) s.leave_coverage("source language", std::to_string(inst[0]));
  if (inst.count > kFile) check_string_operand(s, inst[kFile]);
}

void check_source_continued(State& s, const Instruction& /*inst*/) {
  s.require(is_any(s.opcode_at(s.previous), Op::Source, Op::SourceContinued),
            "it must follow the OpSource that it continues");
}

void check_member_name(State& s, const Instruction& inst) {
  // The members of a struct are mostly named in order, so that only the last needs checking.
  if (!s.later_checks.empty() && s.later_checks.back().rule == check_named_member) {
    const uint32_t* before = &s.words[s.later_checks.back().word + 1];
    if (before[0] == inst[0] && before[1] <= inst[1]) s.later_checks.pop_back();
  }
  s.check_later(check_named_member);
}

void check_line(State& s, const Instruction& inst) {
  if (s.section < Place::kGlobals) enter_section(s, Place::kGlobals, inst.op);
  if (s.phase == Phase::kAfterMerge) enter_code(s, inst.op);
  if (inst.op == Op::Line) check_string_operand(s, inst[0]);
}

void check_unordered(State& s, const Instruction& inst) {
  if (s.in_function() && s.phase != Phase::kCode) enter_code(s, inst.op);
}

void check_reserved(State& s, const Instruction& /*inst*/) {
  s.refuse("the opcode is reserved, and no module may use it");
}

}  // namespace whittle::spirv::validation
