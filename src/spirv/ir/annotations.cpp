#include "spirv/ir/annotations.h"

#include "spirv/ir/declaration_views.h"

namespace whittle::spirv {
namespace {

uint32_t trait_of(spv::Decoration kind) {
  using enum spv::Decoration;
  switch (kind) {
    case RelaxedPrecision: return kRelaxedPrecision;
    case NoContraction: return kNoContraction;
    case FPFastMathMode: return kFastMathMode;
    case NonUniform: return kNonUniform;
    case Volatile:
    case Coherent: return kVolatile;
    case BuiltIn: return kBuiltIn;
    case Invariant: return kInvariant;
    case BufferBlock: return kBufferBlock;
    case LinkageAttributes: return kLinkage;
    case NonWritable: return kNonWritable;
    case NoSignedWrap:
    case NoUnsignedWrap: return kNoWrap;
    case Restrict:
    case Aliased:
    case RestrictPointer:
    case AliasedPointer:
    case NonReadable:
    case Alignment:
    case FuncParamAttr:  // Only ByVal changes a call, and the inliner sees to that.
    case UserSemantic:
    case UserTypeGOOGLE: return 0;
    default: return kOpaqueMeaning;
  }
}

}  // namespace

spv::Decoration decoration_kind(const Inst& node) { return DecorationNode(node).kind(); }

void derive_decoration_traits(const Module& module, Inst& node) {
  uint32_t traits = trait_of(decoration_kind(node));
  if (node.link()) traits |= module[node.link()].get(slot::kDecorationTraits);
  node.for_each_id([&](Id /*parameter*/) { traits |= kNamesIds; });
  node.set(slot::kDecorationTraits, traits);
}

IdList annotation_nodes(const Module& module, Id list) {
  IdList nodes;
  for (Id node = list; node; node = module[node].link()) nodes.push_back(node);
  std::ranges::reverse(nodes);
  return nodes;
}

Id find_decoration(const Module& module, Id target, spv::Decoration kind) {
  for (Id node = module[target].decorations; node; node = module[node].link()) {
    const DecorationNode decoration(module[node]);
    if (!decoration.is_on_member() && decoration.kind() == kind) return node;
  }
  return {};
}

std::optional<uint32_t> decoration_value(const Module& module, Id target, spv::Decoration kind) {
  const Id node = find_decoration(module, target, kind);
  return node ? DecorationNode(module[node]).value() : std::nullopt;
}

std::optional<spv::LinkageType> linkage_type(const Module& module, Id target) {
  if (!has_trait(module, module[target], kLinkage)) return std::nullopt;
  const Id node = find_decoration(module, target, spv::Decoration::LinkageAttributes);
  return node ? std::optional(DecorationNode(module[node]).linkage_type()) : std::nullopt;
}

void decorate(Module& module, Id target, spv::Decoration kind, Operands parameters) {
  IdList operands{literal(kind)};
  operands.insert(operands.end(), parameters.begin(), parameters.end());
  Id& list = module[target].decorations;
  list = module.intern(Op::Decorate, list, operands, literals_from(0));
}

void decorate_member(Module& module, Id type, uint32_t member, spv::Decoration kind,
                     Operands parameters) {
  IdList operands{literal(member), literal(kind)};
  operands.insert(operands.end(), parameters.begin(), parameters.end());
  Id& list = module[type].decorations;
  list = module.intern(Op::MemberDecorate, list, operands, literals_from(0));
}

void add_decoration(Module& module, Id target, Id node) {
  const Inst& source = module[node];
  Id& list = module[target].decorations;
  list = module.intern(source.op, list, Operands(source.args()), source.literals);
}

Id precision_of(Module& module, const Inst& source) {
  if (!has_trait(module, source, kRelaxedPrecision)) return {};
  return module.intern(Op::Decorate, {}, {literal(spv::Decoration::RelaxedPrecision)},
                       literals_from(0));
}

std::string_view name_of(const Module& module, Id target) {
  for (Id node = module[target].names; node; node = module[node].link()) {
    if (module.op(node) == Op::Name) return NameNode(module[node]).text();
  }
  return {};
}

}  // namespace whittle::spirv
