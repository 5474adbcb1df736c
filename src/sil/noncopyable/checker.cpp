#include "sil/noncopyable/checker.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

#include <fmt/core.h>

#include "sil/ir/control_flow.h"
#include "sil/ir/scan.h"
#include "sil/noncopyable/events.h"
#include "sil/opt/box_uses.h"
#include "sil/opt/boxes_to_stack.h"
#include "sil/opt/release_timing.h"
#include "sil/ownership/memory.h"
#include "sil/text/parser.h"
#include "sil/text/printer.h"
#include "support/error.h"

namespace whittle::sil {
namespace {

using Kind = Event::Kind;

bool is_mark(const Instruction* instruction) {
  return instruction->is(Op::mark_unresolved_non_copyable_value);
}

/// Raw SIL goes on after a call that never returns. Gives the first such call, or null.
const Instruction* final_call(const Block* block) {
  for (const Instruction* instruction : *block) {
    if (instruction->is(Op::apply) && instruction->result()->type.text() == "Never")
      return instruction;
  }
  return nullptr;
}

std::string_view debug_name(const Instruction* instruction) {
  const bool is_named = instruction && instruction->syntax.find("name \"") != npos;
  return is_named ? instruction->quoted() : std::string_view();
}

/// The source's name for what is marked, in quotes.
std::string name_of(const Instruction& mark) {
  for (const Value* value = mark.result(); value;) {
    const Instruction* definition = value->definition();
    std::string_view name = debug_name(definition);
    if (definition && definition->is(Op::ref_element_addr)) name = definition->field();
    for (const Use use : value->uses()) {
      if (use.user->is(Op::debug_value)) name = debug_name(use.user);
    }
    if (!name.empty()) return fmt::format("'{}'", name);
    const bool goes_on = definition && !definition->operands().empty() && !definition->is_apply();
    value = goes_on ? definition->operand() : nullptr;
  }
  return "this value";
}

/// Collects the diagnostics of one module, at most one for each consuming instruction.
class Report {
 public:
  struct Note {
    const Instruction* at = nullptr;
    std::string_view text;
  };

  void add(const Instruction& at, std::string_view problem, const std::vector<Note>& notes) {
    if (reported_.contains(notes.front().at)) return;
    std::string text = fmt::format("{}: error: {}", place(at), problem);
    for (const Note& note : notes) {
      reported_.insert(note.at);
      text += fmt::format("\n{}: note: {}", place(*note.at), note.text);
    }
    diagnostics_.emplace(at.location.file, at.location.line, std::move(text));
  }

  void throw_if_any() const {
    if (diagnostics_.empty()) return;
    std::string text = "noncopyable values are misused";
    for (const auto& [file, line, diagnostic] : diagnostics_) text += "\n" + diagnostic;
    throw Error(text);
  }

 private:
  /// Without source locations, the function is all that can be named.
  static std::string place(const Instruction& at) {
    for (const Instruction* near = &at; near; near = near->next()) {
      if (near->location) return near->location.to_string();
    }
    return fmt::format("{}: in @{}", at.function().module().path, at.function().name);
  }

  std::set<std::tuple<std::string_view, uint32_t, std::string>> diagnostics_;
  std::set<const Instruction*> reported_;
};

class VariableChecker {
 public:
  using FinalCalls = std::map<const Block*, const Instruction*>;

  VariableChecker(const Instruction& mark, const Copyability& copyability,
                  const FinalCalls& final_calls, Report& report)
      : mark_(mark), name_(name_of(mark)), final_calls_(final_calls), report_(report) {
    for (Event& event : find_events(mark, copyability)) {
      const auto end = final_calls_.find(event.at->block());
      if (end != final_calls_.end() && end->second->comes_before(event.at)) continue;
      events_[event.at->block()].push_back(std::move(event));
    }
    for (auto& [block, events] : events_) {
      std::ranges::stable_sort(events, [](const Event& left, const Event& right) {
        return left.at == right.at ? left.kind < right.kind : left.at->comes_before(right.at);
      });
    }
  }

  void run() {
    for (const Block* block : mark_.function().control_flow().reverse_postorder()) {
      const std::span<const Event> events = events_in(block);
      for (size_t index = 0; index < events.size(); ++index) {
        if (events[index].kind == Kind::Consume) check(events[index], events.subspan(index + 1));
      }
    }
  }

 private:
  std::span<const Event> events_in(const Block* block) const {
    const auto found = events_.find(block);
    return found == events_.end() ? std::span<const Event>() : found->second;
  }

  void fail(const Instruction& at, std::string_view problem, const Event& consume,
            Report::Note later = {}) {
    std::vector<Report::Note> notes = {{consume.at, "consumed here"}};
    if (later.at) notes.push_back(later);
    report_.add(at, fmt::format("{} {}", name_, problem), notes);
  }

  std::string_view why_not_consumable() const {
    const Value* base = AccessPath(mark_.operand()).base;
    if (base->defined_by(Op::project_box))
      return "cannot be consumed, since an escaping closure holds it";
    if (base->defined_by(Op::ref_element_addr))
      return "is stored in a class and cannot be consumed";
    if (base->defined_by(Op::global_addr) || base->defined_by(Op::pointer_to_address)) {
      return "is a global, or behind a pointer, and cannot be consumed";
    }
    return "is borrowed and cannot be consumed";
  }

  /// Whether the variable belongs to other code, which expects to find it initialized.
  bool is_lent() const {
    const Value* base = AccessPath(mark_.operand()).base;
    const std::optional<Convention> convention = convention_of(base);
    return convention == Convention::Inout || convention == Convention::InoutAliasable ||
           base->defined_by(Op::pointer_to_address);
  }

  void check(const Event& consume, std::span<const Event> rest_of_block) {
    if (!mark_.has("consumable_and_assignable")) {
      fail(mark_, why_not_consumable(), consume);
    } else if (consume.part.is_inside_deinit_type) {
      fail(*consume.at, "has a deinit and cannot be consumed in part", consume);
    } else {
      check_paths_after(consume, rest_of_block);
    }
  }

  /// Follows every path until the consumed part is needed or has a new value.
  void check_paths_after(const Event& consume, std::span<const Event> rest_of_block) {
    std::vector<std::pair<const Block*, std::span<const Event>>> pending = {
        {consume.at->block(), rest_of_block}};
    // Coming back to the mark starts a new variable.
    std::set<const Block*> seen = {mark_.block()};
    bool reaches_exit = false;
    for (size_t next = 0; next < pending.size(); ++next) {
      const auto [block, events] = pending[next];
      const auto later = std::ranges::find_if(
          events, [&](const Event& event) { return event.part.overlaps(consume.part); });
      if (later != events.end()) {
        if (later->kind == Kind::Initialize && later->part.fields.empty()) continue;
        report_conflict(consume, *later);
        return;
      }
      if (final_calls_.contains(block)) continue;
      reaches_exit |= is_function_exit(*block->terminator());
      for (const Block* successor : block->successors()) {
        if (seen.insert(successor).second) pending.emplace_back(successor, events_in(successor));
      }
    }
    if (reaches_exit && is_lent())
      fail(mark_, "is not reinitialized after it is consumed", consume);
  }

  void report_conflict(const Event& consume, const Event& later) {
    if (&later == &consume) {
      fail(mark_, "is consumed in a loop", consume);
    } else if (later.kind == Kind::Consume) {
      fail(mark_, "is consumed more than once", consume, {later.at, "consumed again here"});
    } else if (later.kind == Kind::Use) {
      fail(mark_, "is used after it is consumed", consume, {later.at, "used here"});
    } else {
      fail(*later.at, "can only be reinitialized as a whole after it is consumed", consume);
    }
  }

  const Instruction& mark_;
  std::string name_;
  const FinalCalls& final_calls_;
  Report& report_;
  std::map<const Block*, std::vector<Event>> events_;
};

/// A `borrowing` or `consuming` parameter of a trivial type may be copied freely.
bool wraps_trivial_type(const Instruction& mark) {
  std::string_view type = mark.result()->type.object().text();
  return consume(type, "@moveOnly ") && mark.function().module().types.get(type).is_trivial();
}

/// A box whose contents have a type that the text does not spell stays, although nothing holds it.
bool is_in_unshared_box(const Instruction& mark) {
  const Instruction* projection = AccessPath(mark.operand()).base->defined_by(Op::project_box);
  if (!projection) return false;
  Value* box = underlying_value(projection->operand());
  if (box->defined_by(Op::mark_uninitialized)) box = box->definition()->operand();
  const std::optional<BoxUses> uses =
      box->defined_by(Op::alloc_box) ? find_box_uses(box) : std::nullopt;
  return uses && uses->passes.empty();
}

}  // namespace

void check_noncopyable(Module& module, const PassOptions& /*options*/) {
  const auto has_marks = [](Function* function) {
    return std::ranges::any_of(function->instructions(), is_mark);
  };
  if (std::ranges::none_of(module.functions(), has_marks)) return;
  const auto copy = parse_module(print(module), module.path);
  for (Function* function : copy->functions()) std::erase(function->attributes, "Onone");
  move_boxes_to_stack_for_checking(*copy);

  const Copyability copyability(*copy);
  Report report;
  for (Function* function : copy->functions()) {
    VariableChecker::FinalCalls final_calls;
    for (const Block* block : function->blocks()) {
      if (const Instruction* call = final_call(block)) final_calls.emplace(block, call);
    }
    // A binding inside a borrow is blamed before the variable that it borrows from.
    const std::vector<Instruction*> instructions = function->instructions();
    for (const Instruction* mark : std::views::reverse(instructions)) {
      if (is_mark(mark) && !wraps_trivial_type(*mark) && !is_in_unshared_box(*mark))
        VariableChecker(*mark, copyability, final_calls, report).run();
    }
  }
  report.throw_if_any();
}

}  // namespace whittle::sil
