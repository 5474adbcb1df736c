#include "spirv/transforms/strip.h"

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

bool is_nonsemantic(const Module& module, const Inst& inst) {
  const Inst& set = Extended::matches(inst.op) ? module[Extended(inst).set()] : inst;
  return set.op == Op::ExtInstImport && StringDecl(set).text().starts_with("NonSemantic.");
}

}  // namespace

bool strip_debug_instructions(Module& module) {
  if (!imports_debug_info(module)) return false;
  for_each_instruction(module, [&](Id id, Inst& inst) {
    inst.location = as_plain_line(module, inst.location);
    if (describes_source(module, inst)) module.unlink(id);
  });
  bool needs_extension = false;
  for (Id id : module.list(Section::Imports)) {
    if (is_debug_set(module.instruction_set(id))) {
      module.unlink(id);
    } else {
      needs_extension |= is_nonsemantic(module, module[id]);
    }
  }
  if (!needs_extension) remove_extension(module, "SPV_KHR_non_semantic_info");
  return true;
}

void strip_debug_info(Module& module) {
  strip_debug_instructions(module);
  SparseSet used_strings(module);
  for_each_instruction(module, [&](Id, Inst& inst) {
    inst.names = inst.location = {};
    inst.for_each_id([&](Id operand) {
      if (module.op(operand) == Op::String && inst.op != Op::Source) used_strings.insert(operand);
    });
  });
  for (Id id : module.list(Section::Sources)) {
    if (!used_strings.contains(id)) module.unlink(id);
  }
  for (Id id : module.list(Section::Processed)) module.unlink(id);
}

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
