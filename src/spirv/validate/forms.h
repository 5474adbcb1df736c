#pragma once

// For each instruction, its operands and what they must be. gen/signatures.py makes the tables from
// Khronos's grammar and signatures.txt.

#include "spirv/grammar/enumerants.h"
#include "spirv/validate/traits.h"

namespace whittle::spirv::validation {

/// Where an instruction may stand. The first are the sections of a module, in their order.
enum class Place : uint8_t {
  kCapabilities,
  kExtensions,
  kImports,
  kMemoryModel,
  kSamplerAddressing,
  kEntryPoints,
  kExecutionModes,
  kSources,
  kNames,
  kProcessed,
  kAnnotations,
  kGlobals,
  kFunctions,
  kGraphs,
  kBlock,    ///< In a block, after its variables and phis.
  kSpecial,  ///< Its rule checks its place.
};

/// The function of rules.h that checks what the table cannot say.
enum class Rule : uint8_t {
  kNone,
#define WHITTLE_RULE(name) name,
#include "spirv/generated/rule_names.inc"
#undef WHITTLE_RULE
};

enum class Action : uint8_t {
  kValue,
  kType,
  kLiteral,
  kEnumerant,
  kString,
  kId,     ///< Any id that is defined by now.
  kLater,  ///< Any id that is defined somewhere.
  kLabel,
  kFunction,
  kExecutionScope,
  kMemoryScope,
  kSemantics,
  kDebug,
  kRest,  ///< The rule reads all further words.
  kEnd,
};

enum class Quantifier : uint8_t { kOnce, kOptional, kRepeated };

/// What an operand of a debug instruction must name.
enum class DebugRole : uint8_t {
  kAnything,
  kString,
  kConstant,
  kUint32,
  kSource,
  kType,
  kTypeOrVoid,
  kScope,
  kBasicType,
  kVectorType,
  kFunctionType,
  kFunction,
  kInlinedAt,
  kLocalVariable,
  kExpression,
  kOperation,
  kTemplateTarget,
  kTemplateParameter,
  kArrayLength,
  kMember,
  kSize,
  kVariable,
  kCompilationUnit,
};

/// How an operand's type must relate to that of `Step::other`.
enum Relation : uint8_t {
  kSameType = 1 << 0,
  kSameLanes = 1 << 1,
  kSameWidth = 1 << 2,
  kSameComponent = 1 << 3,
  kIsComponent = 1 << 4,
  kHasOpcode = 1 << 5,       ///< The type is declared by the opcode in `detail`.
  kThroughPointer = 1 << 6,  ///< The operand is a pointer, and all else is about its pointee.
};

/// One operand, or the result type.
struct Step {
  /// The traits in `mask` must be exactly `required`.
  Traits mask;
  Traits required;
  uint16_t detail;  ///< An OperandKind, an Op or a DebugRole.
  uint16_t name;
  uint16_t wording;  ///< Of the type that `mask` and `detail` ask for.
  Action action;
  Quantifier quantifier;
  uint8_t relations;
  uint8_t other;  ///< Zero for the result, or else an operand's position, counted from one.
};

struct Form {
  Stages stages;
  uint16_t first_step;  ///< That of the result type, even if there is none. The operands follow.
  uint16_t requirement;
  uint16_t name;
  Place place;
  Rule rule;
  bool has_type;
  bool has_result;
};

namespace tables {
#include "spirv/generated/forms.inc"
}  // namespace tables

inline const char* text_at(uint16_t offset) { return tables::kTexts + offset; }

/// Null if the number is not assigned.
template <size_t kCount>
constexpr const Form* form_in(const uint16_t (&indices)[kCount], uint32_t number) {
  return number < kCount && indices[number] != 0 ? &tables::kForms[indices[number]] : nullptr;
}

constexpr const Form* core_form(uint32_t opcode) { return form_in(tables::kCoreForms, opcode); }

/// Null also for all instructions of the sets that have no table.
constexpr const Form* extended_form(InstructionSet set, uint32_t number) {
  switch (set) {
    case InstructionSet::Glsl: return form_in(tables::kGlslForms, number);
    case InstructionSet::OpenCl: return form_in(tables::kOpenClForms, number);
    case InstructionSet::ShaderDebug: return form_in(tables::kShaderDebugForms, number);
    case InstructionSet::OpenClDebug: return form_in(tables::kOpenClDebugForms, number);
    default: return nullptr;
  }
}

}  // namespace whittle::spirv::validation
