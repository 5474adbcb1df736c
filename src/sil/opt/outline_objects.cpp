#include "sil/opt/outline_objects.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "sil/ir/scan.h"
#include "sil/text/builder.h"
#include "sil/text/parser.h"

namespace whittle::sil {
namespace {

constexpr std::string_view kAllocateArray = "$ss27_allocateUninitializedArrayySayxG_BptBwlF";
constexpr std::string_view kFinalizeArray = "$ss27_finalizeUninitializedArrayySayxGABnlF";
constexpr int kMaxConstantDepth = 8;

bool calls(const Instruction& call, std::string_view name) {
  const Instruction* reference =
      call.is(Op::apply) ? call.callee()->defined_by(Op::function_ref) : nullptr;
  return reference && reference->symbol() == name && call.arguments().size() == 1;
}

std::optional<size_t> natural_number(const Value* value) {
  const Instruction* literal = value->defined_by(Op::integer_literal);
  if (!literal) return std::nullopt;
  const std::string_view digits = literal->literal();
  size_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return error == std::errc() && end == digits.data() + digits.size() ? std::optional(number)
                                                                      : std::nullopt;
}

/// The text of a global's static initializer.
class Initializer {
 public:
  std::string add(std::string_view instruction) {
    std::string name = fmt::format("%{}", count_++);
    text_ += fmt::format("  {} = {}\n", name, instruction);
    return name;
  }

  /// The names of copies of the values that the stores write. Empty unless all are constants.
  std::string add_stored(const std::vector<Instruction*>& stores) {
    std::vector<Value*> values;
    values.reserve(stores.size());
    for (const Instruction* store : stores) values.push_back(store->source());
    return add_constants(values, 0);
  }

  /// Adds the global to the module, and gives a builder's text for a reference to it.
  std::string finish(Function& function, std::string_view type, std::string_view operands) const {
    const std::string name =
        function.module().unused_name(std::string(name_at(function.name, 0)) + "_static");
    parse_into(function.module(),
               fmt::format(
                   "\nsil_global private @{0} : ${1} = {{\n{2}  %initval = object ${1} ({3})\n}}\n",
                   name, type, text_, operands));
    return fmt::format("global_value @{} : ${}", name, type);
  }

 private:
  std::string add_constants(std::span<Value* const> values, int depth) {
    std::string names;
    for (const Value* value : values) {
      std::string& name = names_[value];
      if (name.empty() && depth < kMaxConstantDepth && value->definition())
        name = add_constant(*value->definition(), depth);
      if (name.empty()) return {};
      names += (names.empty() ? "" : ", ") + name;
    }
    return names;
  }

  std::string add_constant(const Instruction& definition, int depth) {
    if (definition.is(Op::integer_literal) || definition.is(Op::float_literal)) {
      const std::string_view type = definition.types.front().text();
      if (type == "Builtin.IntLiteral") return {};
      return add(fmt::format("{} ${}, {}", info(definition.op).name, type, definition.literal()));
    }
    if (definition.is(Op::string_literal) && definition.syntax.starts_with("utf8 ")) {
      return add(fmt::format("string_literal {}", definition.syntax));
    }
    const bool is_struct =
        definition.is(Op::struct_) && definition.types.front().elements().empty();
    const bool is_text_address =
        definition.is(Op::builtin) && definition.quoted() == "ptrtoint_Word";
    const std::string operands =
        is_struct || is_text_address ? add_constants(definition.operands(), depth + 1) : "";
    if (operands.empty()) return {};
    return add(is_struct ? fmt::format("struct ${} ({})", definition.types.front().text(), operands)
                         : fmt::format("builtin \"ptrtoint_Word\"({}) : $Builtin.Word", operands));
  }

  std::string text_;
  size_t count_ = 0;
  std::map<const Value*, std::string> names_;
};

/// The instructions that fill a new array or object, which must all be in its block.
struct Construction {
  std::vector<Instruction*> steps;  ///< All that uses the new value or a part of it.
  std::vector<Instruction*> stores;
  Instruction* end = nullptr;  ///< The one that takes the finished value.
};

std::optional<Construction> find_construction(Instruction& allocation) {
  Construction found{.steps = {&allocation}};
  for (size_t next = 0; next < found.steps.size(); ++next) {
    for (const Value* result : found.steps[next]->results()) {
      for (const Use use : result->uses()) {
        Instruction& user = *use.user;
        if (user.block() != allocation.block()) return std::nullopt;
        switch (user.op) {
          case Op::destructure_tuple:
          case Op::move_value:
          case Op::begin_borrow:
          case Op::end_borrow:
          case Op::end_init_let_ref:
          case Op::struct_extract:
          case Op::ref_tail_addr:
          case Op::ref_element_addr:
          case Op::index_addr:
          case Op::begin_access:
          case Op::end_access:
          case Op::debug_value: found.steps.push_back(&user); break;
          default:
            if (user.is(Op::store) && use.index == 1 && user.has("trivial")) {
              found.steps.push_back(&user);
              found.stores.push_back(&user);
            } else if (std::exchange(found.end, &user)) {
              return std::nullopt;
            }
        }
      }
    }
  }
  return found.end ? std::optional(std::move(found)) : std::nullopt;
}

/// Puts the stores in the order of `position_of`, if that gives each of `count` places one.
template <typename PositionOf>
bool order_stores(std::vector<Instruction*>& stores, size_t count, const PositionOf& position_of) {
  if (stores.size() != count) return false;
  std::vector<Instruction*> ordered(count);
  for (Instruction* store : stores) {
    const std::optional<size_t> position = position_of(store->destination());
    if (!position || *position >= count || std::exchange(ordered[*position], store)) return false;
  }
  stores = std::move(ordered);
  return true;
}

std::optional<size_t> element_position(const Value* address) {
  const Instruction* index = address->defined_by(Op::index_addr);
  const Instruction* tail = (index ? index->operand() : address)->defined_by(Op::ref_tail_addr);
  const Instruction* storage = tail ? tail->operand()->defined_by(Op::struct_extract) : nullptr;
  // Where arrays bridge to Objective-C, their buffer is another one.
  if (!storage || storage->member() != "_ContiguousArrayBuffer._storage") return std::nullopt;
  return index ? natural_number(index->operand(1)) : 0;
}

/// The callee's name does not show this: the call spells its own type and conventions.
bool gives_owned_array(const Instruction& call, Type element) {
  const Value* result = call.result();
  return result->ownership == Ownership::Owned && !result->may_be_trivial &&
         result->type.name() == "Array" &&
         std::ranges::equal(result->type.elements(), std::array{element});
}

void outline_array(Instruction& allocation) {
  const std::optional<size_t> count = natural_number(allocation.arguments().front());
  const std::vector<Type> substitutions = allocation.substitutions();
  std::optional<Construction> array = find_construction(allocation);
  if (!count || substitutions.size() != 1 || !array || !calls(*array->end, kFinalizeArray) ||
      !gives_owned_array(*array->end, substitutions.front()) ||
      !order_stores(array->stores, *count, element_position)) {
    return;
  }
  Initializer initializer;
  const std::string elements = initializer.add_stored(array->stores);
  if (elements.empty()) return;
  Function& function = allocation.function();
  const auto add_integer = [&](std::string_view type, size_t number) {
    TypeTable& types = function.module().types;
    const std::string_view storage = types.field_type(types.get(type), "_value").text();
    const std::string literal =
        initializer.add(fmt::format("integer_literal ${}, {}", storage, number));
    return initializer.add(fmt::format("struct ${} ({})", type, literal));
  };
  const std::string length = add_integer("Int", *count);
  // The lowest bit is a flag for bridged elements.
  const std::string capacity = add_integer("UInt", *count << 1);
  const std::string header =
      initializer.add(fmt::format("struct $_SwiftArrayBodyStorage ({}, {})", length, capacity));
  const std::string body = initializer.add(fmt::format("struct $_ArrayBody ({})", header));
  const std::string_view element = substitutions.front().text();

  Builder builder = Builder::before(array->end);
  Value* value = builder.value(
      initializer.finish(function, fmt::format("_ContiguousArrayStorage<{}>", element),
                         fmt::format("{}, [tail_elems] {}", body, elements)));
  value = builder.value("upcast %0 to $__ContiguousArrayStorageBase", {builder.copy_value(value)});
  value = builder.value(fmt::format("struct $_ContiguousArrayBuffer<{}> (%0)", element), {value});
  array->end->result()->replace_all_uses_with(
      builder.value(fmt::format("struct $Array<{}> (%0)", element), {value}));
  const std::array callees = {allocation.callee(), array->end->callee()};
  array->end->erase();
  for (Instruction* step : array->steps) step->erase();
  for (const Value* callee : callees) {
    if (callee->uses().empty()) callee->definition()->erase();
  }
}

bool initializes_constant_global(const Instruction& store) {
  const Instruction* address =
      store.is(Op::store) ? store.destination()->defined_by(Op::global_addr) : nullptr;
  if (!address || !store.function().has("global_init_once_fn") || !store.block()->is_entry())
    return false;
  const auto& globals = store.function().module().globals;
  const auto global = globals.find(address->symbol());
  return global != globals.end() && global->second.is_let;
}

void outline_instance(Instruction& allocation) {
  const Type type = allocation.types.back();
  const Declaration* declared = allocation.function().module().types.declaration(type.name());
  // A superclass or an actor would add fields that the declaration does not show.
  if (!declared || !declared->inherited.empty() || !declared->generic_names.empty() ||
      !allocation.operands().empty() || !allocation.attributes.empty()) {
    return;
  }
  const auto field_position = [&](const Value* address) -> std::optional<size_t> {
    if (const Instruction* access = address->defined_by(Op::begin_access))
      address = access->operand();
    const Instruction* element = address->defined_by(Op::ref_element_addr);
    const Field* field = element ? declared->field(element->field()) : nullptr;
    if (!field) return std::nullopt;
    return field - declared->fields.data();
  };
  std::optional<Construction> object = find_construction(allocation);
  if (!object || !initializes_constant_global(*object->end) ||
      object->end->source()->type != type ||
      !order_stores(object->stores, declared->fields.size(), field_position)) {
    return;
  }
  Initializer initializer;
  const std::string fields = initializer.add_stored(object->stores);
  if (fields.empty()) return;
  Builder builder = Builder::before(object->end);
  Value* global = builder.value(initializer.finish(allocation.function(), type.text(), fields));
  object->end->set_operand(0, builder.copy_value(global));
  for (Instruction* step : object->steps) step->erase();
}

}  // namespace

void outline_objects(Module& module, const PassOptions& /*options*/) {
  for (Function* function : module.functions()) {
    // Other modules, into which serialized code is copied, could not name the global.
    if (!is_optimizable(*function) || function->has("serialized") ||
        function->has("serialized_for_package"))
      continue;
    for (Instruction* instruction : function->instructions()) {
      if (instruction->is_erased()) continue;
      if (calls(*instruction, kAllocateArray)) outline_array(*instruction);
      if (instruction->is(Op::alloc_ref)) outline_instance(*instruction);
    }
  }
}

}  // namespace whittle::sil
