#pragma once

// Decorations hang on their target as a list, newest first. Each node is a decorating instruction
// without its target operand, interned with the rest of the list as its link. So equal lists have
// equal ids, and a copy of an instruction shares them. Names are such a list too.

#include <optional>

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// What a whole list says. Its first node keeps these bits.
enum DecorationTrait : uint32_t {
  kRelaxedPrecision = 1U << 0,
  kNoContraction = 1U << 1,
  kFastMathMode = 1U << 2,
  kNonUniform = 1U << 3,
  kVolatile = 1U << 4,  ///< Volatile or Coherent.
  kBuiltIn = 1U << 5,
  kInvariant = 1U << 6,
  kBufferBlock = 1U << 7,
  kLinkage = 1U << 8,
  kNonWritable = 1U << 9,
  kNoWrap = 1U << 10,  ///< NoSignedWrap or NoUnsignedWrap: wrapping is undefined behaviour.
  /// Changes what an instruction computes, or is not known to be harmless.
  kOpaqueMeaning = 1U << 11,
  kNamesIds = 1U << 12,  ///< Some parameter is an id.
};

/// Traits that would be lost if a value were replaced with an equal one that lacks them.
inline constexpr uint32_t kIdentityTraits = kNonUniform | kOpaqueMeaning;

inline bool has_trait(const Module& module, const Inst& target, uint32_t traits) {
  return target.decorations &&
         (module[target.decorations].get(slot::kDecorationTraits) & traits) != 0;
}

spv::Decoration decoration_kind(const Inst& node);
void derive_decoration_traits(const Module& module, Inst& node);

/// The list's nodes, oldest first.
IdList annotation_nodes(const Module& module, Id list);

/// The node that decorates `target` itself, not a member, with `kind`; or none.
Id find_decoration(const Module& module, Id target, spv::Decoration kind);
/// That node's first parameter.
std::optional<uint32_t> decoration_value(const Module& module, Id target, spv::Decoration kind);

/// SPV_AMD_weak_linkage is newer than the SPIRV-Headers that we build with.
inline constexpr auto kWeakLinkageType = static_cast<spv::LinkageType>(3);
std::optional<spv::LinkageType> linkage_type(const Module& module, Id target);

void decorate(Module& module, Id target, spv::Decoration kind, Operands parameters = {});
void decorate_member(Module& module, Id type, uint32_t member, spv::Decoration kind,
                     Operands parameters = {});
/// Adds a copy of another list's node.
void add_decoration(Module& module, Id target, Id node);

template <typename Predicate>
void remove_decorations(Module& module, Id target, const Predicate& unwanted) {
  const IdList nodes = annotation_nodes(module, module[target].decorations);
  module[target].decorations = {};
  for (Id node : nodes) {
    if (!unwanted(module[node])) add_decoration(module, target, node);
  }
}

/// The list that says RelaxedPrecision alone if `source` has it, and otherwise none.
Id precision_of(Module& module, const Inst& source);

/// The OpName of `target`, or an empty string.
std::string_view name_of(const Module& module, Id target);

}  // namespace whittle::spirv
