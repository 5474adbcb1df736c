#include "spirv/transforms/strip_nonsemantic.h"

#include "spirv/ir/debug_info.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/traversal.h"

namespace whittle::spirv {
namespace {

bool is_reflection(const Inst& node) {
  using enum spv::Decoration;
  const spv::Decoration kind = decoration_kind(node);
  return kind == UserSemantic || kind == UserTypeGOOGLE || kind == CounterBuffer;
}

bool is_nonsemantic_import(const Inst& inst) {
  return inst.op == Op::ExtInstImport && inst.string(0).starts_with("NonSemantic.");
}

bool is_nonsemantic(const Module& module, const Inst& inst) {
  const bool is_extended = inst.op == Op::ExtInst || inst.op == Op::DebugInst ||
                           inst.op == Op::ExtInstWithForwardRefsKHR;
  return is_nonsemantic_import(is_extended ? module[inst[0]] : inst);
}

}  // namespace

void strip_nonsemantic_info(Module& module) {
  bool has_string_decorations = false;
  const auto if_semantic = [&](Id id) { return is_nonsemantic(module, module[id]) ? Id{} : id; };
  for_each_instruction(module, [&](Id id, Inst& inst) {
    if (is_nonsemantic(module, inst)) return module.unlink(id);
    inst.location = make_location(module, if_semantic(line_of(module, inst.location)),
                                  if_semantic(scope_of(module, inst.location)));
    remove_decorations(module, id, is_reflection);
    for (Id node : annotation_nodes(module, inst.decorations)) {
      has_string_decorations |=
          module.op(node) == Op::DecorateString || module.op(node) == Op::MemberDecorateString;
    }
  });
  remove_extension(module, "SPV_GOOGLE_hlsl_functionality1");
  remove_extension(module, "SPV_GOOGLE_user_type");
  remove_extension(module, "SPV_KHR_non_semantic_info");
  if (!has_string_decorations) remove_extension(module, "SPV_GOOGLE_decorate_string");
}

}  // namespace whittle::spirv
