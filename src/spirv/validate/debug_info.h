#pragma once

#include <optional>
#include <string>

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {

/// The numbers that NonSemantic.Shader.DebugInfo and OpenCL.DebugInfo.100 share, and those that
/// only the first has.
enum class Debug : uint32_t {
  InfoNone,
  CompilationUnit,
  TypeBasic,
  TypePointer,
  TypeQualifier,
  TypeArray,
  TypeVector,
  Typedef,
  TypeFunction,
  TypeEnum,
  TypeComposite,
  TypeMember,
  TypeInheritance,
  TypePtrToMember,
  TypeTemplate,
  TypeTemplateParameter,
  TypeTemplateTemplateParameter,
  TypeTemplateParameterPack,
  GlobalVariable,
  FunctionDeclaration,
  Function,
  LexicalBlock,
  LexicalBlockDiscriminator,
  Scope,
  NoScope,
  InlinedAt,
  LocalVariable,
  InlinedVariable,
  Declare,
  Value,
  Operation,
  Expression,
  Source = 35,
  ModuleIntel,
  FunctionDefinition = 101,
  SourceContinued,
  Line,
  NoLine,
  TypeMatrix = 108,
  TypeVectorId,
  TypeCooperativeMatrix,
  kNone = ~0U,
};

/// Which debug instruction stands at this word, which the walk has passed.
Debug debug_at(State& s, uint32_t word);

// source_text.cpp
/// The text that an OpSource or DebugSource at this word holds, with all that continues it.
std::string source_text_at(State& s, uint32_t word);
/// Fills in the file, line and source of the instruction at the violation's word, where they are
/// known.
void locate_in_source(State& s, Violation& violation);

}  // namespace whittle::spirv::validation
