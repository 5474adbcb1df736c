#include "sil/opt/lower_ownership.h"

#include <algorithm>
#include <optional>
#include <set>

#include <fmt/core.h>

#include "sil/ir/scan.h"
#include "sil/opt/stack_nesting.h"
#include "sil/ownership/last_release.h"
#include "sil/ownership/operand_use.h"
#include "sil/text/builder.h"

namespace whittle::sil {
namespace {

/// How to extract each result of a `destructure_struct`. Empty if the fields are not known.
std::vector<std::string> field_extractions(const Instruction& destructure) {
  const Type type = destructure.operand()->type;
  TypeTable& types = destructure.function().module().types;
  std::vector<std::string> texts;
  const auto add = [&](std::string_view field) {
    texts.push_back(fmt::format("struct_extract %0, #{}.`{}`", type.name(), field));
  };
  if (const Declaration* declared = types.declaration(type.name())) {
    for (const Field& field : declared->fields) add(field.name);
  } else if (types.field_type(type, "_value")) {
    add("_value");
  }
  return texts.size() == destructure.results().size() ? texts : std::vector<std::string>();
}

class Lowering {
 public:
  explicit Lowering(Function& function) : function_(function) {}

  bool run() {
    const std::vector<Instruction*> instructions = function_.instructions();
    if (!std::ranges::all_of(instructions, [&](Instruction* at) { return prepare(*at); }))
      return false;
    for (const auto& [closure, releases] : stack_closures_) lower_stack_closure(*closure, releases);
    std::erase(function_.attributes, "ossa");
    function_.touch();
    for (Instruction* instruction : instructions) lower(*instruction);
    for (Value* value : function_.values()) {
      value->ownership = Ownership::None;
      value->is_reborrow = false;
    }
    if (!stack_closures_.empty()) repair_stack_nesting(function_);
    return true;
  }

 private:
  /// Returns whether the instruction can be lowered.
  bool prepare(Instruction& instruction) {
    switch (instruction.op) {
      case Op::drop_deinit:
      case Op::implicitactor_to_opaqueisolation_cast: return false;
      case Op::destructure_struct: return !field_extractions(instruction).empty();
      case Op::partial_apply:
        return !instruction.has("on_stack") || prepare_stack_closure(instruction);
      default: return true;
    }
  }

  bool prepare_stack_closure(Instruction& closure) {
    std::vector<Value*> holders = {closure.result()};
    for (size_t next = 0; next < holders.size(); ++next) {
      for (const Use use : holders[next]->uses()) {
        const Instruction& user = *use.user;
        if (user.is(Op::copy_value) || user.is(Op::move_value) || user.is(Op::begin_borrow) ||
            user.is(Op::convert_function) || (user.is(Op::mark_dependence) && use.index == 0)) {
          holders.push_back(user.result());
        } else if (ends_lifetime(operand_use(use)) && !user.is(Op::destroy_value) &&
                   !user.is(Op::end_borrow)) {
          return false;
        }
      }
    }
    uncounted_.insert(holders.begin(), holders.end());
    auto releases = find_last_releases(holders);
    if (releases) stack_closures_.emplace_back(&closure, std::move(*releases));
    return releases.has_value();
  }

  /// Plain SIL has no borrows, so the closure must say what it depends on.
  void lower_stack_closure(Instruction& closure, const std::vector<Instruction*>& releases) {
    const std::vector<Use> uses = closure.result()->uses();
    Builder builder = Builder::after(&closure);
    Value* dependent = closure.result();
    for (Value* capture : closure.arguments()) {
      if (capture->ownership == Ownership::None) continue;
      dependent = builder.value("mark_dependence [nonescaping] %0 on %1", {dependent, capture});
    }
    uncounted_.insert(dependent);
    for (const Use use : uses) use.user->set_operand(use.index, dependent);
    for (Instruction* release : releases)
      Builder::before(release).emit("dealloc_stack %0", {closure.result()});
  }

  bool is_counted(const Value* value) const {
    const Instruction* empty_case = value->defined_by(Op::enum_);
    if ((empty_case && empty_case->operands().empty()) ||
        value->defined_by(Op::thin_to_thick_function))
      return false;
    const FunctionType* closure = value->type.function();
    return !uncounted_.contains(value) && !(closure && closure->has("@noescape"));
  }

  static void replace(Instruction& instruction, Value* value) {
    instruction.result()->replace_all_uses_with(value);
    instruction.erase();
  }

  void lower(Instruction& instruction) {
    switch (instruction.op) {
      case Op::copy_value:
      case Op::explicit_copy_value:
        if (is_counted(instruction.operand()))
          Builder::before(&instruction).emit("retain_value %0", {instruction.operand()});
        [[fallthrough]];
      case Op::begin_borrow:
      case Op::borrowed:
      case Op::move_value:
      case Op::unchecked_ownership_conversion: replace(instruction, instruction.operand()); break;
      case Op::destroy_value:
        if (is_counted(instruction.operand()) && !instruction.has("dead_end")) {
          Builder::before(&instruction).emit("release_value %0", {instruction.operand()});
        }
        [[fallthrough]];
      case Op::end_borrow:
      case Op::end_lifetime:
      case Op::extend_lifetime: instruction.erase(); break;
      case Op::load:
      case Op::load_borrow:
        if (instruction.has("copy"))
          Builder::after(&instruction).emit("retain_value %0", {instruction.result()});
        instruction.op = Op::load;
        instruction.attributes.clear();
        break;
      case Op::store:
      case Op::store_borrow: lower_store(instruction); break;
      case Op::destructure_struct:
      case Op::destructure_tuple: lower_destructure(instruction); break;
      case Op::unmanaged_retain_value: instruction.op = Op::retain_value; break;
      case Op::unmanaged_release_value: instruction.op = Op::release_value; break;
      case Op::unmanaged_autorelease_value: instruction.op = Op::autorelease_value; break;
      case Op::unchecked_value_cast: instruction.op = Op::unchecked_bitwise_cast; break;
      case Op::checked_cast_br: drop_argument_of_last_successor(instruction); break;
      case Op::switch_enum:
        if (!instruction.successors().empty() && instruction.case_names().back().empty()) {
          drop_argument_of_last_successor(instruction);
        }
        break;
      default: break;
    }
  }

  static void lower_store(Instruction& store) {
    Builder builder = Builder::before(&store);
    Value* old = store.has("assign") ? builder.value("load %0", {store.destination()}) : nullptr;
    builder.emit("store %0 to %1", {store.source(), store.destination()});
    if (old) builder.emit("release_value %0", {old});
    if (store.result()) store.result()->replace_all_uses_with(store.destination());
    store.erase();
  }

  static void lower_destructure(Instruction& destructure) {
    const bool is_tuple = destructure.is(Op::destructure_tuple);
    const std::vector<std::string> fields =
        is_tuple ? std::vector<std::string>() : field_extractions(destructure);
    Builder builder = Builder::before(&destructure);
    for (Value* part : destructure.results()) {
      const std::string text =
          is_tuple ? fmt::format("tuple_extract %0, {}", part->index()) : fields[part->index()];
      part->replace_all_uses_with(builder.value(text, {destructure.operand()}));
    }
    destructure.erase();
  }

  /// Only ownership SSA hands the operand on to a default case or a failed cast.
  static void drop_argument_of_last_successor(const Instruction& terminator) {
    Block* last = terminator.successors().back();
    if (last->arguments().empty()) return;
    last->arguments().front()->replace_all_uses_with(terminator.operand());
    last->remove_argument(0);
  }

  Function& function_;
  std::vector<std::pair<Instruction*, std::vector<Instruction*>>> stack_closures_;
  std::set<const Value*> uncounted_;
};

}  // namespace

bool lower_ownership(Function& function) { return Lowering(function).run(); }

void lower_all_ownership(Module& module, const PassOptions& /*options*/) {
  for (Function* function : module.functions()) {
    if (function->has_body() && function->is_ossa()) lower_ownership(*function);
  }
}

}  // namespace whittle::sil
