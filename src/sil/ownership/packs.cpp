#include "sil/ownership/packs.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "sil/ir/scan.h"
#include "sil/text/printer.h"

namespace whittle::sil {
namespace {

bool is_expansion(Type element) { return element.text().starts_with("repeat "); }

class PackVerifier {
 public:
  std::vector<Violation> run(Function& function) {
    for (const Instruction* instruction : function.instructions()) {
      if (instruction->is(Op::scalar_pack_index)) check_index(*instruction);
      if (instruction->is(Op::pack_element_set)) {
        check_element(*instruction, instruction->operand(0)->type, instruction->operand(1),
                      instruction->operand(2));
      }
      if (instruction->is(Op::pack_element_get)) {
        check_element(*instruction, instruction->types.back(), instruction->operand(0),
                      instruction->operand(1));
      }
      if (instruction->is_apply()) check_arguments(*instruction);
    }
    return std::move(violations_);
  }

 private:
  void report(const Value* value, const Instruction& offender, std::string_view problem) {
    violations_.push_back({fmt::format("{} {}", to_string(*value), problem), value, &offender});
  }

  void check_index(const Instruction& index) {
    const auto elements = index.types.back().elements();
    const std::optional<size_t> position = scalar_pack_position(index.result());
    if (!position || *position >= elements.size() || is_expansion(elements[*position])) {
      report(index.result(), index, "names no single element of the pack");
    }
  }

  void check_element(const Instruction& access, Type element, const Value* index,
                     const Value* pack) {
    if (!pack->type_is_exact || !element) return;
    if (pack->type.kind() != TypeKind::Pack) {
      report(pack, access, "is no pack");
    } else if (element.is_address() == is_direct_pack(pack->type)) {
      report(pack, access,
             element.is_address() ? "holds values, not addresses" : "holds addresses, not values");
    } else if (scalar_pack_position(index).value_or(0) >=
               std::max<size_t>(pack->type.elements().size(), 1)) {
      report(index, access, "is an index into a longer pack");
    }
  }

  void check_arguments(const Instruction& call) {
    for (size_t index = 1; index < call.operands().size(); ++index) {
      const Value* argument = call.operand(index);
      const bool takes_pack = call.parameter_of(index).convention >= Convention::PackOwned;
      if (!argument->type_is_exact) continue;
      if (takes_pack != (argument->type.kind() == TypeKind::Pack)) {
        report(argument, call,
               takes_pack ? "is no pack, but is passed as one"
                          : "is a pack, and needs a pack convention");
      } else if (takes_pack && argument->defined_by(Op::alloc_pack)) {
        check_filled(argument, call);
      }
    }
  }

  void check_filled(const Value* pack, const Instruction& call) {
    if (is_direct_pack(pack->type)) return;
    std::vector<bool> is_set(pack->type.elements().size());
    for (const Use use : pack->uses()) {
      if (!use.user->is(Op::pack_element_set) || use.index != 2) continue;
      const std::optional<size_t> position = scalar_pack_position(use.user->operand(1));
      if (!position || *position >= is_set.size()) return;
      is_set[*position] = true;
    }
    for (size_t position = 0; position < is_set.size(); ++position) {
      if (is_set[position] || is_expansion(pack->type.elements()[position])) continue;
      report(pack, call, fmt::format("is passed, but its element {} is never set", position));
    }
  }

  std::vector<Violation> violations_;
};

}  // namespace

bool is_direct_pack(Type type) { return type.object().text().starts_with("@direct "); }

std::optional<size_t> scalar_pack_position(const Value* index) {
  const Instruction* scalar = index->defined_by(Op::scalar_pack_index);
  if (!scalar) return std::nullopt;
  const std::string_view text = trim(scalar->syntax);
  size_t position = 0;
  const bool is_number =
      std::from_chars(text.data(), text.data() + text.size(), position).ec == std::errc();
  return is_number ? std::optional(position) : std::nullopt;
}

std::optional<std::vector<Instruction*>> readers_of_element(const Instruction& set) {
  const Value* pack = set.operands().back();
  if (!pack->defined_by(Op::alloc_pack) || is_direct_pack(pack->type)) return std::nullopt;
  std::vector<Instruction*> readers;
  for (const Use use : pack->uses()) {
    const Instruction& user = *use.user;
    if (user.is(Op::pack_element_set) || user.is(Op::dealloc_pack)) continue;
    const bool is_call = (user.is(Op::apply) || user.is(Op::try_apply)) && use.index > 0;
    if (!is_call || user.parameter_of(use.index).convention != Convention::PackGuaranteed)
      return std::nullopt;
    readers.push_back(use.user);
  }
  return readers;
}

std::vector<Violation> verify_packs(Function& function) { return PackVerifier().run(function); }

}  // namespace whittle::sil
