#include "sil/autodiff/outside_state.h"

#include <algorithm>

#include <fmt/core.h>

#include "sil/autodiff/activity.h"
#include "sil/autodiff/closures.h"
#include "sil/ir/scan.h"
#include "sil/ir/symbols.h"

namespace whittle::sil::autodiff {
namespace {

constexpr const char* kOutsideTheModule = "outside the module";
constexpr const char* kBehindPointers = "behind pointers";

std::string captured_variables(Type type) { return fmt::format("var {}", type.object().text()); }

/// The instruction by which an address leads into memory that other functions may share, or null.
const Instruction* place_source(const Value* address) {
  for (; address && address->definition(); address = enclosing_address(address)) {
    const Instruction* source = address->definition();
    const bool is_captured_variable = source->is(Op::project_box) && is_box(source->operand()) &&
                                      !source->operand()->type.text().starts_with("{ let ");
    if (is_captured_variable || source->is(Op::ref_element_addr) || source->is(Op::global_addr) ||
        source->is(Op::pointer_to_address)) {
      return source;
    }
  }
  return nullptr;
}

std::string place_of(const Instruction& source) {
  if (source.is(Op::ref_element_addr)) return std::string(source.member());
  if (source.is(Op::project_box)) return captured_variables(source.result()->type);
  const std::string_view global = global_at(source.result());
  if (global.empty()) return kBehindPointers;
  // The globals of C are not mangled, nor are those that hold a closure's captures.
  const bool is_own = global.starts_with("$s") || global.starts_with("whittle");
  return is_own ? std::string(global) : kOutsideTheModule;
}

bool is_c_function(const Function& function) {
  return is_library(function) && !function.name.starts_with("whittle_") &&
         (function.signature().has("@convention(c)") || !function.name.starts_with("$s"));
}

bool may_write_outside(const Function& callee) {
  if (is_c_function(callee)) return !is_stateless_c_function(callee);
  return is_library(callee) && callee.display_name.find(".write") != npos &&
         defining_module(callee.name).starts_with("Foundation");
}

bool may_read_outside(const Function& callee) {
  if (is_c_function(callee)) return !is_stateless_c_function(callee);
  const std::string module = defining_module(callee.name);
  return !module.empty() && module != kStandardModule && module != "WhittleDiff";
}

/// What is given to `differentiableFunction` returns a value and then a pullback.
bool may_be_hand_written(const Function& function) {
  const std::vector<Parameter>& results = function.signature().results;
  return results.size() > 1 && results.back().type.function();
}

/// The standard library calls these to print, compare and hash what it is given.
bool is_standard_witness(const Function& function) {
  constexpr std::string_view kProtocols[] = {"CustomStringConvertible",
                                             "CustomDebugStringConvertible",
                                             "TextOutputStream",
                                             "TextOutputStreamable",
                                             "Equatable",
                                             "Comparable",
                                             "Hashable"};
  return std::ranges::any_of(kProtocols, [&](std::string_view protocol) {
    return function.signature().has(fmt::format("@convention(witness_method: {})", protocol));
  });
}

}  // namespace

bool OutsideState::note_call(const Instruction& call, CallKind kind) {
  const size_t known = places_.size();
  if (kind == CallKind::Custom || classify(call).rule == "attach")
    add_writes_of_functions(may_be_hand_written);
  if (kind == CallKind::Opaque && !call.is(Op::builtin)) {
    const Function* callee = call.direct_callee();
    if (callee && may_write_outside(*callee)) places_.insert(kOutsideTheModule);
    add_writes_of_functions(is_standard_witness);
  }
  return places_.size() > known;
}

void OutsideState::add_writes_of_functions(bool (*is_chosen)(const Function&)) {
  if (!searched_.insert(is_chosen).second) return;
  std::vector<Function*> pending = module_.functions();
  std::erase_if(pending,
                [&](const Function* each) { return is_library(*each) || !is_chosen(*each); });
  std::set<const Function*> seen;
  while (!pending.empty()) {
    Function* function = pending.back();
    pending.pop_back();
    // A global's initializer takes no arguments.
    if (!function || !seen.insert(function).second || function->has("global_init")) continue;
    if (may_write_outside(*function)) places_.insert(kOutsideTheModule);
    if (is_library(*function) || !function->has_body()) continue;
    for (const Instruction* instruction : function->instructions()) {
      add_write(*instruction);
      if (instruction->is(Op::function_ref))
        pending.push_back(module_.find_function(instruction->symbol()));
      if (!instruction->is(Op::class_method)) continue;
      for (const auto& [owner, table] : module_.vtables) {
        if (const auto entry = table.find(instruction->member()); entry != table.end())
          pending.push_back(module_.find_function(entry->second));
      }
    }
  }
}

bool OutsideState::may_hold_numbers(Type type) const {
  return leaves_.has_any(type) || !leaves_.is_transparent(type);
}

void OutsideState::add_write(const Instruction& instruction) {
  if (!instruction.is(Op::begin_access) || !instruction.has("modify")) return;
  const Instruction* source = place_source(instruction.operand());
  if (source && may_hold_numbers(instruction.operand()->type)) places_.insert(place_of(*source));
}

const Instruction* OutsideState::source_of(const Value* value) const {
  const Instruction* source = is_empty() ? nullptr : place_source(value);
  return source && places_.contains(place_of(*source)) ? source : nullptr;
}

bool OutsideState::is_read_by(const Instruction& call, CallKind kind) const {
  if (is_empty() || call.is(Op::builtin)) return false;
  if (kind != CallKind::Dynamic && kind != CallKind::Opaque) return false;
  const Function* callee = call.direct_callee();
  const auto is_closure = [](const Value* argument) { return argument->type.function(); };
  if (std::ranges::any_of(call.arguments(), is_closure)) return true;
  // An opaque requirement is one of the standard library's, on one of its types.
  if (!callee) return kind == CallKind::Dynamic;
  if (!is_library(*callee)) return true;
  return places_.contains(kOutsideTheModule) && may_read_outside(*callee);
}

bool OutsideState::has_captured_variable(Type type) const {
  return places_.contains(captured_variables(type));
}

}  // namespace whittle::sil::autodiff
