#include "sil/ownership/operand_types.h"

#include <fmt/core.h>

#include "sil/ir/module.h"
#include "sil/ir/type_agreement.h"
#include "sil/text/printer.h"

namespace whittle::sil {
namespace {

enum class Category : uint8_t { Either, Address, Object };

Category category_needed(const Instruction& user, size_t index) {
  switch (user.op) {
    case Op::store:
    case Op::store_borrow:
    case Op::store_weak:
    case Op::store_unowned:
    case Op::assign: return index == 0 ? Category::Object : Category::Address;
    case Op::index_addr:
    case Op::select_enum_addr:
    case Op::tail_addr: return index == 0 ? Category::Address : Category::Object;
    case Op::address_to_pointer:
    case Op::begin_access:
    case Op::checked_cast_addr_br:
    case Op::copy_addr:
    case Op::destroy_addr:
    case Op::explicit_copy_addr:
    case Op::init_enum_data_addr:
    case Op::init_existential_addr:
    case Op::inject_enum_addr:
    case Op::load:
    case Op::load_borrow:
    case Op::load_unowned:
    case Op::load_weak:
    case Op::open_existential_addr:
    case Op::struct_element_addr:
    case Op::switch_enum_addr:
    case Op::tuple_element_addr:
    case Op::unchecked_addr_cast:
    case Op::unchecked_take_enum_data_addr: return Category::Address;
    case Op::begin_borrow:
    case Op::borrowed:
    case Op::cond_br:
    case Op::cond_fail:
    case Op::convert_escape_to_noescape:
    case Op::convert_function:
    case Op::copy_value:
    case Op::destroy_value:
    case Op::destructure_struct:
    case Op::destructure_tuple:
    case Op::enum_:
    case Op::explicit_copy_value:
    case Op::move_value:
    case Op::project_box:
    case Op::ref_element_addr:
    case Op::ref_tail_addr:
    case Op::return_:
    case Op::struct_:
    case Op::struct_extract:
    case Op::switch_enum:
    case Op::switch_value:
    case Op::throw_:
    case Op::tuple:
    case Op::tuple_extract:
    case Op::unchecked_enum_data: return Category::Object;
    default: return Category::Either;
  }
}

Category category_needed(const Parameter& parameter) {
  // A direct pack is passed in either way.
  if (parameter.convention >= Convention::PackOwned) return Category::Either;
  return is_indirect(parameter.convention) ? Category::Address : Category::Object;
}

bool is_coroutine(const FunctionType& type) {
  return type.has("@yield_once") || type.has("@yield_once_2") || type.has("@yield_many");
}

class TypeVerifier {
 public:
  explicit TypeVerifier(Function& function)
      : function_(function),
        types_(function.module().types),
        categories_(function.value_id_limit()) {}

  std::vector<Violation> run() {
    at_ = function_.entry()->first();
    for (const Value* argument : function_.entry()->arguments()) {
      expect(argument, function_.signature().arguments[argument->index()], function_.type);
    }
    for (const Instruction* instruction : function_.instructions()) {
      at_ = instruction;
      for (size_t index = 0; index < at_->operands().size(); ++index) {
        expect(at_->operand(index), category_needed(*at_, index));
      }
      if (at_->result()) check_result();
      if (at_->is_apply()) check_call();
      at_->is_terminator() ? check_terminator() : check_operands();
    }
    return std::move(violations_);
  }

 private:
  /// Reports at most one violation an instruction. `value` may be null.
  void report(const Value* value, std::string_view problem) {
    if (!violations_.empty() && violations_.back().offender == at_) return;
    violations_.push_back(
        {value ? fmt::format("{} {}", to_string(*value), problem) : std::string(problem), value,
         at_});
  }

  Category category_of(const Value* value) const {
    if (!value->type) return categories_[value->id];
    return value->type.is_address() ? Category::Address : Category::Object;
  }

  Category category_of_result() const {
    const OpInfo& op = info(at_->op);
    if (at_->result()->ownership != Ownership::None) return Category::Object;
    if (at_->is(Op::project_box) || at_->is(Op::store_borrow)) return Category::Address;
    switch (op.type) {
      case TypeRule::Operand: return category_of(at_->operand());
      case TypeRule::Loaded: return Category::Object;
      case TypeRule::Field:
        return op.name.ends_with("_addr") ? Category::Address : Category::Object;
      default: return Category::Either;
    }
  }

  void expect(const Value* value, Category category) {
    const Category found = category_of(value);
    if (found == category || found == Category::Either || category == Category::Either) return;
    report(value, category == Category::Address ? "is no address" : "is an address, not a value");
  }

  void expect(const Value* value, Type type, bool is_exact) {
    const bool agrees = is_exact && value->type_is_exact
                            ? may_be_same(value->type, type, function_)
                            : may_be_handled_alike(value->type, type, function_);
    if (agrees) return;
    report(value, fmt::format("has the type ${}, not ${}", value->type.text(), type.text()));
  }

  void expect(const Value* value, const Parameter& parameter, Type function_type) {
    expect(value, category_needed(parameter));
    if (!is_concrete_function(function_type)) return;
    expect(value, value->type.is_address() ? parameter.type.address() : parameter.type, true);
  }

  void expect(const Value* value, TypeKind kind, std::string_view noun) {
    if (value->type_is_exact && is_evident(value->type, function_) && value->type.kind() != kind) {
      report(value, fmt::format("is no {}", noun));
    }
  }

  void expect_fields(std::span<Value* const> parts, const Value* whole) {
    const std::vector<Type> fields = types_.field_types(whole->type);
    const bool is_tuple = whole->type.kind() == TypeKind::Tuple;
    if (fields.size() == parts.size()) {
      for (size_t index = 0; index < parts.size(); ++index) {
        expect(parts[index], fields[index], is_tuple && whole->type_is_exact);
      }
    } else if (is_tuple && whole->type_is_exact && fields.size() != 1) {
      report(whole, fmt::format("has {} elements", fields.size()));
    }
  }

  /// A result takes the type that a use spells for it, which its definition may contradict.
  void check_result() {
    const Value* result = at_->result();
    switch (info(at_->op).type) {
      case TypeRule::First: expect(result, at_->types.front(), true); break;
      case TypeRule::FirstAddress: expect(result, at_->types.front().address(), true); break;
      case TypeRule::Last:
        if (!at_->types.empty()) expect(result, at_->types.back(), true);
        break;
      case TypeRule::Operand: expect(result, at_->operand()->type, false); break;
      case TypeRule::Loaded: expect(result, at_->operand()->type.object(), false); break;
      default: break;
    }
    categories_[result->id] = category_of_result();
    expect(result, categories_[result->id]);
  }

  void check_operands() {
    switch (at_->op) {
      case Op::store:
      case Op::store_borrow:
        expect(at_->source(), at_->destination()->type.object(), at_->destination()->type_is_exact);
        break;
      case Op::copy_addr:
        expect(at_->source(), at_->destination()->type, at_->destination()->type_is_exact);
        break;
      case Op::alloc_box: expect(at_->result(), TypeKind::Box, "box"); break;
      case Op::project_box:
      case Op::dealloc_box: expect(at_->operand(), TypeKind::Box, "box"); break;
      case Op::convert_function:
      case Op::convert_escape_to_noescape:
        expect(at_->operand(), TypeKind::Function, "function");
        break;
      case Op::struct_:
      case Op::tuple: expect_fields(at_->operands(), at_->result()); break;
      case Op::destructure_struct:
      case Op::destructure_tuple: expect_fields(at_->results(), at_->operand()); break;
      case Op::tuple_extract:
      case Op::tuple_element_addr: expect(at_->operand(), TypeKind::Tuple, "tuple"); break;
      case Op::struct_extract:
      case Op::struct_element_addr: expect(at_->operand(), TypeKind::Nominal, "struct"); break;
      case Op::enum_:
        for (const Value* payload : at_->operands()) {
          expect(payload, types_.field_type(at_->types.front(), at_->field()), false);
        }
        break;
      case Op::function_ref:
        if (!at_->types.back().function()) report(at_->result(), "is no function");
        if (const Function* named = function_.module().find_function(at_->symbol())) {
          expect(at_->result(), named->type, true);
        }
        break;
      case Op::end_access: expect_opener(Op::begin_access); break;
      case Op::end_apply:
      case Op::abort_apply: expect_opener(Op::begin_apply); break;
      default: break;
    }
  }

  void expect_opener(Op opener) {
    if (at_->operand()->defined_by(opener) || at_->operand()->is_undef()) return;
    report(at_->operand(), fmt::format("does not come from a {}", info(opener).name));
  }

  void check_call() {
    const Type type = at_->types.back();
    expect(at_->callee(), type, true);
    for (size_t index = 1; index < at_->operands().size(); ++index) {
      expect(at_->operand(index), at_->parameter_of(index), type);
    }
    if (at_->is(Op::partial_apply)) {
      expect(at_->result(), TypeKind::Function, "function");
    } else if (is_coroutine(at_->callee_type()) != at_->is(Op::begin_apply)) {
      report(at_->callee(), at_->is(Op::begin_apply) ? "is no coroutine" : "is a coroutine");
    } else if (at_->is(Op::apply)) {
      expect_result(at_->result(), type);
    }
  }

  void expect_result(const Value* value, Type function_type) {
    if (!is_concrete_function(function_type)) return;
    std::vector<Type> results;
    for (const Parameter& result : function_type.function()->direct_results()) {
      results.push_back(result.type);
    }
    expect(value, types_.tuple(results), true);
  }

  void expect_error(std::span<Value* const> values, Type function_type) {
    const std::optional<Parameter>& error = function_type.function()->error;
    if (!error) {
      report(nullptr, "the function's type has no error");
    } else if (!values.empty()) {
      expect(values.front(), *error, function_type);
    }
  }

  void check_terminator() {
    switch (at_->op) {
      case Op::br:
        for (const Value* phi : at_->successors().front()->arguments()) {
          expect(at_->operand(phi->index()), phi->type, true);
        }
        break;
      case Op::return_: expect_result(at_->operand(), function_.type); break;
      case Op::throw_:
      case Op::throw_addr: expect_error(at_->operands(), function_.type); break;
      case Op::yield:
      case Op::unwind:
        if (!is_coroutine(function_.signature())) report(nullptr, "the function is no coroutine");
        break;
      case Op::try_apply:
        for (const Value* result : at_->successors().front()->arguments()) {
          expect_result(result, at_->types.back());
        }
        expect_error(at_->successors().back()->arguments(), at_->types.back());
        break;
      case Op::switch_enum: check_payloads(); break;
      default: break;
    }
  }

  void check_payloads() {
    const Type subject = at_->operand()->type;
    const std::vector<std::string_view> cases = at_->case_names();
    for (size_t index = 0; index < cases.size(); ++index) {
      const Type type = cases[index].empty() ? subject : types_.field_type(subject, cases[index]);
      for (const Value* payload : at_->successors()[index]->arguments()) {
        expect(payload, type, false);
      }
    }
  }

  Function& function_;
  TypeTable& types_;
  std::vector<Category> categories_;  ///< By value. Known for many whose type is not.
  const Instruction* at_ = nullptr;
  std::vector<Violation> violations_;
};

}  // namespace

std::vector<Violation> verify_operand_types(Function& function) {
  return TypeVerifier(function).run();
}

}  // namespace whittle::sil
