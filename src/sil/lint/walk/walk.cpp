#include "sil/lint/walk/walk.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "sil/ir/scan.h"

namespace whittle::sil::lint {
namespace {

/// A loop that is known to make at most this many trips does not make a copy slow.
constexpr int64_t kMostTripsOfShortLoop = 16;

/// Whether the value is a phi, or a phi plus something.
bool is_counter(const Value* value) {
  if (const Instruction* extract = value->defined_by(Op::tuple_extract)) {
    const Instruction* sum = extract->operand()->defined_by(Op::builtin);
    return sum && !sum->operands().empty() && sum->operand()->is_phi();
  }
  return value->is_phi();
}

std::optional<size_t> successor_for(std::optional<bool> condition) {
  return condition ? std::optional<size_t>(*condition ? 0 : 1) : std::nullopt;
}

}  // namespace

Walk::Walk(Program& program, const Goal& goal, Visits& visits)
    : program_(program),
      goal_(goal),
      navigator_(program, goal, visits),
      numbers_(heap_, navigator_, visits.walks),
      has_ownership_(goal.root().is_ossa()) {}

Walk::~Walk() = default;

void Walk::run() {
  const std::unique_ptr<Frame> root = new_frame(goal_.root(), {});
  run_from(*root, navigator_.first_block());
}

std::unique_ptr<Walk::Frame> Walk::new_frame(const Function& function,
                                             std::span<Term* const> arguments) {
  auto frame = std::make_unique<Frame>();
  frame->function = &function;
  frame->caller = frame_ ? heap_.save_site() : nullptr;
  frame->leg =
      navigator_.enter_function(function, frame_ ? &frame_->leg : nullptr, heap_.here.instruction);
  frame->values.resize(function.value_id_limit());
  const auto parameters = function.entry()->arguments();
  for (size_t index = 0; index < arguments.size(); ++index)
    frame->values[parameters[index]->id] = arguments[index];
  return frame;
}

Term* Walk::term(const Value* value) {
  if (value->is_undef()) return heap_.uncounted();
  if (Term* known = frame_->values[value->id]) return known;
  // The value was defined before the walk's start.
  const Instruction* definition = value->definition();
  const bool is_pure =
      definition && definition->results().size() == 1 &&
      (info(definition->op).effect == Effect::Pure || definition->is(Op::global_addr));
  Term* computed = is_pure ? evaluate(*definition) : nullptr;
  if (definition && definition->is(Op::alloc_stack)) {
    computed = heap_.slot(heap_.given());
    if (has_ownership_) variables_.declare(*definition, value, computed, 0);
  }
  return frame_->values[value->id] = computed ? computed : heap_.given();
}

Term* Walk::address(const Value* value) {
  Term* pointer = Heap::object_of(term(value));
  if (pointer->kind == Term::Kind::Address) return pointer;
  return heap_.address(pointer, Key::element(numbers_.constant(0)));
}

Outcome Walk::run_from(Frame& frame, const Block* block) {
  const Site call_site = heap_.here;
  frame.parent = std::exchange(frame_, &frame);
  frame.resumption = nullptr;
  Outcome outcome;
  while (block) {
    navigator_.enter_block(frame.leg, *block);
    note_trip();
    const Instruction* terminator = block->terminator();
    for (const Instruction* instruction : *block) {
      navigator_.count_step();
      if (navigator_.is_over()) break;
      heap_.here = {instruction, frame.caller};
      if (instruction != terminator) execute(*instruction);
    }
    if (navigator_.is_over()) break;

    block = nullptr;
    if (terminator->is(Op::return_)) {
      outcome.value = term(terminator->operand());
    } else if (terminator->is(Op::yield)) {
      for (const Value* operand : terminator->operands()) outcome.yields.push_back(term(operand));
      frame.resumption = terminator->successors().front();
    } else if (terminator->is(Op::throw_) || terminator->is(Op::throw_addr)) {
      outcome.threw = true;
    } else if (terminator->successors().empty()) {
      navigator_.stop();
    } else {
      block = branch(*terminator);
    }
  }
  navigator_.leave_function(frame.leg);
  if (has_ownership_ && !frame.resumption) variables_.end_all_of(*frame.function);
  frame_ = frame.parent;
  heap_.here = call_site;
  return outcome;
}

void Walk::note_trip() {
  heap_.now = navigator_.time();
  heap_.is_sweeping = navigator_.is_in_long_inner_loop() && navigator_.has_repeated();
  if (std::exchange(last_trip_, navigator_.trip()) != navigator_.trip()) numbers_.start_trip();
}

const Block* Walk::branch(const Instruction& terminator) {
  const auto successors = terminator.successors();
  switch (terminator.op) {
    case Op::br: {
      std::vector<Term*> incoming;
      for (const Value* operand : terminator.operands()) incoming.push_back(term(operand));
      for (const Value* phi : successors.front()->arguments()) define(phi, incoming[phi->index()]);
      return successors.front();
    }
    case Op::cond_br: return branch_on_condition(terminator);
    case Op::switch_enum: return switch_on_case(terminator, term(terminator.operand()));
    case Op::switch_enum_addr:
      return switch_on_case(terminator, heap_.load(address(terminator.operand())));
    case Op::try_apply: {
      const Outcome outcome = apply(terminator);
      const Block* next = successors[outcome.threw ? 1 : 0];
      for (const Value* result : next->arguments())
        define(result, outcome.value ? outcome.value : heap_.unknown());
      return next;
    }
    case Op::checked_cast_br:
    case Op::checked_cast_addr_br: return branch_on_cast(terminator);
    default: {
      const Block* next = successors[navigator_.choose(frame_->leg, terminator, {}, {})];
      for (const Value* result : next->arguments()) define(result, heap_.unknown());
      return next;
    }
  }
}

bool Walk::counts_few_trips(const Instruction& exit_test) {
  const Instruction* test = exit_test.operand()->defined_by(Op::builtin);
  while (test && !test->quoted().starts_with("cmp_") && !test->operands().empty())
    test = test->operand()->defined_by(Op::builtin);
  if (!test || test->operands().size() != 2 || std::ranges::none_of(test->operands(), is_counter))
    return false;
  const Term* left = term(test->operand(0));
  const Term* right = term(test->operand(1));
  const uint64_t distance = static_cast<uint64_t>(std::max(left->offset, right->offset)) -
                            static_cast<uint64_t>(std::min(left->offset, right->offset));
  return left->is_constant() && right->is_constant() && distance <= kMostTripsOfShortLoop;
}

const Block* Walk::branch_on_condition(const Instruction& terminator) {
  Term* condition = term(terminator.operand());
  std::optional<bool> known = Numbers::truth(condition);
  if (known && navigator_.is_first_exit_test(frame_->leg, terminator) &&
      counts_few_trips(terminator)) {
    navigator_.mark_as_short();
  }
  // The library marks its rare paths, such as that of a full buffer.
  const Instruction* hint = terminator.operand()->defined_by(Op::builtin);
  if (!known && hint && hint->quoted().starts_with("int_expect"))
    known = Numbers::truth(term(hint->operand(1)));

  const size_t choice = navigator_.choose(frame_->leg, terminator, successor_for(known),
                                          successor_for(Numbers::likelihood(condition)));
  Numbers::assume(condition, choice == 0);
  return terminator.successors()[choice];
}

const Block* Walk::switch_on_case(const Instruction& terminator, Term* subject) {
  const std::vector<std::string_view> names = terminator.case_names();
  std::string_view tag = subject->tag;
  if (tag.empty() && terminator.member().starts_with("Data._Representation.")) tag = "slice";
  auto found = std::ranges::find(names, tag.empty() ? "some" : tag);
  if (found == names.end() && !tag.empty()) found = std::ranges::find(names, "");
  const auto position =
      found == names.end() ? std::nullopt : std::optional<size_t>(found - names.begin());

  const size_t choice =
      navigator_.choose(frame_->leg, terminator, tag.empty() ? std::nullopt : position, position);
  if (subject->tag.empty()) subject->tag = names[choice];
  const Block* next = terminator.successors()[choice];
  for (const Value* payload : next->arguments())
    define(payload,
           names[choice].empty() ? subject : heap_.part(subject, Key::of_case(names[choice])));
  return next;
}

const Block* Walk::branch_on_cast(const Instruction& terminator) {
  const size_t choice = navigator_.choose(frame_->leg, terminator, {}, 0);
  const Block* next = terminator.successors()[choice];
  if (terminator.is(Op::checked_cast_addr_br)) cast_in_memory(terminator, choice == 0);
  for (const Value* result : next->arguments()) define(result, term(terminator.operand()));
  return next;
}

void Walk::note(Overhead::Kind kind) {
  if (navigator_.trip() == Navigator::kFirstLateTrip && !navigator_.is_in_inner_loop())
    overheads_.push_back({kind, heap_.here});
}

Term* Walk::make_unique(const Term* address, const Container* container,
                        std::string_view operation) {
  Term* original = heap_.load(address);
  if (navigator_.trip() && !original->lineage.first_size)
    original->lineage.first_size = size_of(original);
  if (original->kind == Term::Kind::Unknown && original->is_counted && !original->is_shared())
    return original;

  const bool is_large_literal = original->is_static && size_of(original) == Size::Large;
  const std::optional<uint32_t> trip = navigator_.trip();
  // A copy on the trip before the late ones may be the first of every second trip. Ownership SSA
  // hides the age of what an iterator gives, but is asked only about copies that are known.
  const bool matters = (original->is_shared() || is_large_literal) && trip &&
                       *trip + 1 >= Navigator::kFirstLateTrip &&
                       (has_ownership_ || original->lineage.made_at < navigator_.time_of_trip());
  if (matters) {
    navigator_.prolong();
    const uint32_t copied_at = original->lineage.copied_at;
    copies_.push_back({
        .site = heap_.here,
        .trip = *trip,
        .trip_time = navigator_.time_of_trip(),

        .container = container,
        .operation = operation,
        .original = original,
        .shared_at = original->retained_at,
        .lineage = original->lineage,
        .size = size_of(original),
        .count = count_of(original),
        .is_from_earlier_trip =
            copied_at >= navigator_.time_at_goal() && copied_at < navigator_.time_of_trip(),
        .is_in_long_inner_loop = navigator_.is_in_long_inner_loop(),
        .holders = has_ownership_ ? variables_.holders_of(heap_, original, address)
                                  : std::vector<Holder>(),
    });
  }
  Term* copy = heap_.copy_buffer(original);
  heap_.store(address, copy);
  if (matters) copies_.back().copy = copy;
  return copy;
}

}  // namespace whittle::sil::lint
