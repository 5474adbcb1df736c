#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "spirv/grammar/enumerants.h"
#include "spirv/validate/ids.h"
#include "support/compiler.h"

namespace whittle::spirv::validation {

struct State;

/// An id, which a message spells with its name.
struct Named {
  uint32_t id;
};

/// Such as "None-04633". The prefix "VUID-StandaloneSpirv-" is implied unless it has one.
struct Vuid {
  const char* name;
};

/// The execution models of a set, as "Vertex or Fragment".
struct Models {
  Stages stages;
};

struct EnumerantName {
  OperandKind kind;
  uint32_t value;
};

/// What takes the place of one "{}" in a message. It is cheap to make, since most are never shown.
struct Part {
  enum Kind : uint8_t { kText, kNumber, kId, kType, kOpcode, kEnumerant, kModels, kVuid };

  Part(std::string_view words) : kind(kText), number(words.size()), pointer(words.data()) {}
  Part(const char* words) : Part(std::string_view(words)) {}
  Part(const std::string& words) : Part(std::string_view(words)) {}
  template <std::integral Number>
  Part(Number value) : kind(kNumber), number(value) {}
  Part(Named named) : kind(kId), number(named.id) {}
  Part(const Type& type) : kind(kType), pointer(&type) {}
  Part(Op op) : kind(kOpcode), number(static_cast<uint32_t>(op)) {}
  Part(EnumerantName name) : kind(kEnumerant), of(name.kind), number(name.value) {}
  Part(StorageClass value) : Part(OperandKind::StorageClass, value) {}
  Part(Capability value) : Part(OperandKind::Capability, value) {}
  Part(Decoration value) : Part(OperandKind::Decoration, value) {}
  Part(BuiltIn value) : Part(OperandKind::BuiltIn, value) {}
  Part(spv::ExecutionMode value) : Part(OperandKind::ExecutionMode, value) {}
  Part(spv::Scope value) : Part(OperandKind::Scope, value) {}
  Part(spv::Dim value) : Part(OperandKind::Dim, value) {}
  Part(spv::ImageFormat value) : Part(OperandKind::ImageFormat, value) {}
  Part(Models models) : kind(kModels), number(models.stages) {}
  /// It fills no "{}", and is shown only in a Vulkan environment.
  Part(Vuid vuid) : kind(kVuid), pointer(vuid.name) {}

  Kind kind;
  OperandKind of{};
  uint64_t number = 0;
  const void* pointer = nullptr;

 private:
  template <typename Enum>
  Part(OperandKind operand_kind, Enum value)
      : Part(EnumerantName{operand_kind, static_cast<uint32_t>(value)}) {}
};

/// Throws the Violation, placed at the instruction that the state is looking at.
[[noreturn]] WHITTLE_COLD void report(State& s, const char* message,
                                      std::initializer_list<Part> parts);

/// Text from a module, cut short and without control characters, so that it is safe to show.
std::string printable(std::string_view text);

/// "A, B or C".
std::string alternatives(std::span<const std::string_view> names);

}  // namespace whittle::spirv::validation
