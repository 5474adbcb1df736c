#include "sil/autodiff/derivative.h"

#include <algorithm>

#include <fmt/core.h>

#include "sil/autodiff/primitives.h"
#include "sil/autodiff/shadow_calls.h"
#include "sil/autodiff/signature.h"
#include "sil/ownership/inference.h"
#include "sil/ownership/operand_use.h"

namespace whittle::sil::autodiff {
namespace {

/// Writes one derivative. Its methods take the original's values and instructions.
class Generator {
 public:
  Generator(Derivatives& derivatives, Leaves& leaves, Activity& activity, Mode mode,
            Function& derivative)
      : derivatives_(derivatives), body_(leaves, activity, mode, derivative) {}

  void run() {
    add_phis();
    for (const Instruction* instruction : body_.activity.function().instructions()) {
      if (!body_.copy[instruction]) continue;
      body_.place = body_.activity.place_of(*instruction);
      visit(*instruction);
    }
    body_.temporaries.destroy_after_last_uses();
  }

 private:
  static Instruction* repeat(Builder& builder, const Instruction& original,
                             const Values& operands) {
    Instruction* repeated = builder.clone(original, operands);
    repeated->forwarding.reset();
    infer_results(*repeated);
    return repeated;
  }

  /// Repeats the instruction with another first operand.
  Instruction* repeat_on(Builder& builder, const Instruction& original, Value* first) const {
    Values operands = {first};
    for (const Value* other : original.operands().subspan(1)) operands.push_back(body_.copy[other]);
    return repeat(builder, original, operands);
  }

  void add_phis() {
    for (const Value* value : body_.activity.function().values()) {
      if (!value->is_phi() || !body_.activity.is_active(value)) continue;
      const Ownership ownership = value->type.is_trivial() ? Ownership::None : Ownership::Owned;
      for (size_t lane = 0; lane < body_.mode.lanes; ++lane) {
        body_.define(value, body_.copy[value->block()]->add_argument(value->type, ownership));
      }
    }
  }

  void visit(const Instruction& instruction) {
    if (instruction.is(Op::apply) || instruction.is(Op::try_apply) || instruction.is(Op::builtin)) {
      shadow_call(instruction, body_, derivatives_);
    } else if (instruction.is(Op::br)) {
      visit_branch(instruction);
    } else if (instruction.is(Op::return_)) {
      visit_return(instruction);
    } else {
      for (size_t lane = 0; lane < body_.mode.lanes; ++lane) {
        visit_value(instruction, lane);
        visit_address(instruction, lane);
        visit_memory(instruction, lane);
        // The others may copy a box that this releases.
        visit_box(instruction, lane);
      }
    }
  }

  void visit_branch(const Instruction& branch) {
    Builder builder = body_.before(branch);
    for (const Value* phi : branch.successors().front()->arguments()) {
      for (size_t lane = 0; lane < body_.mode.lanes && body_.activity.is_active(phi); ++lane) {
        Value* incoming = body_.shadow_or_zero(builder, branch.operand(phi->index()), lane);
        body_.copy[&branch]->add_operand(take(builder, incoming));
      }
    }
  }

  void visit_return(const Instruction& exit) {
    if (body_.activity.returned().level != Level::Varied) return;
    Builder builder = body_.before(exit);
    const size_t count = body_.activity.function().signature().direct_results().size();
    Values results = unpack(builder, body_.copy[exit.operand()], count);
    for (size_t lane = 0; lane < body_.mode.lanes; ++lane) {
      Value* returned = take(builder, body_.shadow_or_zero(builder, exit.operand(), lane));
      std::ranges::copy(unpack(builder, returned, count), std::back_inserter(results));
    }
    body_.copy[&exit]->set_operand(0, builder.tuple(results));
  }

  /// A box may be empty, so its shadow is no Temporary: it is retained and released in step.
  void visit_box(const Instruction& instruction, size_t lane) {
    Builder builder = body_.before(instruction);
    const Value* result = instruction.result();
    if (instruction.is(Op::alloc_box) && body_.activity.is_active(result)) {
      body_.shadows[result->id].push_back(
          builder.value(fmt::format("alloc_box ${}", result->type.text())));
    }
    for (uint32_t index = 0; index < instruction.operands().size(); ++index) {
      const Value* box = instruction.operand(index);
      if (!is_box(box) || !body_.is_shadowed(box) || instruction.is(Op::project_box)) continue;
      if (result && enclosing_address(result) == box) {
        body_.shadows[result->id].push_back(
            repeat(builder, instruction, {body_.shadow(box, lane)})->result());
      } else if (instruction.is(Op::end_borrow) || instruction.is(Op::dealloc_box) ||
                 instruction.is(Op::destroy_value)) {
        repeat(builder, instruction, {body_.shadow(box, lane)});
      } else if (ends_lifetime(operand_use({body_.copy[&instruction], index}))) {
        builder.destroy_value(body_.shadow(box, lane));
      }
    }
  }

  /// Instructions that make values from values.
  void visit_value(const Instruction& instruction, size_t lane) {
    if (instruction.is(Op::switch_enum)) visit_switch(instruction, lane);
    const auto is_needed = [&](const Value* value) {
      return !value->type.is_address() && !is_box(value) && body_.activity.is_active(value);
    };
    if (std::ranges::none_of(instruction.results(), is_needed)) return;
    Builder builder = body_.before(instruction);
    const Value* result = instruction.result();
    switch (instruction.op) {
      case Op::load:
      case Op::load_borrow: break;
      case Op::struct_:
      case Op::tuple:
      case Op::enum_: {
        Values parts;
        for (const Value* part : instruction.operands()) {
          parts.push_back(take(builder, body_.shadow_or_zero(builder, part, lane)));
        }
        body_.define(result, repeat(builder, instruction, parts)->result());
        break;
      }
      case Op::destructure_struct:
      case Op::destructure_tuple:
      case Op::unchecked_enum_data: {
        Value* whole = take(builder, body_.shadow(instruction.operand(), lane));
        for (Value* part : repeat(builder, instruction, {whole})->results()) {
          body_.define(instruction.results()[part->index()], part);
        }
        break;
      }
      case Op::struct_extract:
      case Op::tuple_extract: {
        Value* whole = body_.shadow(instruction.operand(), lane);
        const bool is_owned = whole->ownership == Ownership::Owned;
        if (is_owned) whole = builder.begin_borrow(whole);
        Value* part = repeat(builder, instruction, {whole})->result();
        body_.define(result, is_owned ? take(builder, part) : part);
        if (is_owned) builder.end_borrow(whole);
        break;
      }
      default:  // Copies, moves and borrows.
        body_.shadows[result->id].push_back(body_.shadow(instruction.operand(), lane));
    }
  }

  void visit_switch(const Instruction& choice, size_t lane) {
    const std::vector<std::string_view> cases = choice.case_names();
    for (size_t index = 0; index < cases.size(); ++index) {
      const Block* target = choice.successors()[index];
      if (target->arguments().empty() || !body_.activity.is_active(target->arguments()[0]))
        continue;
      Builder builder = Builder::at_start(body_.copy[target]);
      Value* payload = take(builder, body_.shadow(choice.operand(), lane));
      if (!cases[index].empty()) {
        payload = builder.value(fmt::format("unchecked_enum_data %0, #{}.`{}`!enumelt",
                                            choice.operand()->type.name(), cases[index]),
                                {payload});
        payload->type = target->arguments()[0]->type;
        payload->type_is_exact = true;
        infer_results(*payload->definition());
      }
      body_.define(target->arguments()[0], payload);
    }
  }

  /// Instructions that make addresses. Each lane's slot goes directly after the original's, so the
  /// lanes are deallocated in their own order.
  void visit_address(const Instruction& instruction, size_t lane) {
    const Value* address = instruction.result();
    if (!address || !address->type.is_address() || !body_.activity.is_in_active_memory(address))
      return;
    Builder builder = body_.before(instruction);
    if (instruction.is(Op::alloc_stack)) {
      builder = body_.after(instruction);
      Value* slot = allocate(builder, address->type);
      if (instruction.has("dynamic_lifetime"))
        slot->definition()->add_attribute("dynamic_lifetime");
      body_.define(address, slot);
      return;
    }
    if (instruction.is(Op::ref_tail_addr)) {
      begin_literal(builder, address);
      return;
    }
    const Value* enclosing = enclosing_address(address);
    if (!body_.is_shadowed(enclosing)) return;
    switch (instruction.op) {
      case Op::begin_access:
      case Op::mark_dependence:
      case Op::store_borrow: body_.define(address, body_.shadow(enclosing, lane)); break;
      case Op::open_existential_addr: break;
      case Op::begin_apply:
        if (body_.activity.is_active(address)) {
          Values operands;
          for (const Value* operand : instruction.operands())
            operands.push_back(body_.copy[operand]);
          operands.back() = body_.shadow(enclosing, lane);
          const Instruction* access = builder.clone(instruction, operands);
          body_.shadows[address->id].push_back(access->result());
          body_.shadows[instruction.results().back()->id].push_back(access->results().back());
        }
        break;
      case Op::init_enum_data_addr:
      case Op::unchecked_take_enum_data_addr:
        if (!body_.activity.is_active(enclosing)) break;
        [[fallthrough]];
      default:
        body_.define(address,
                     repeat_on(builder, instruction, body_.shadow(enclosing, lane))->result());
    }
  }

  /// The shadow array is filled in place as the original is, so it stays borrowed until its end.
  void begin_literal(Builder& builder, const Value* storage) {
    Value* last = nullptr;
    for (const Instruction* step : literal_prologue(storage)) {
      last = repeat_on(builder, *step, last ? last : body_.copy[step->operand()])->result();
    }
    body_.define(storage, last);
  }

  /// Instructions that read, write or end memory.
  void visit_memory(const Instruction& instruction, size_t lane) {
    if (instruction.is(Op::copy_addr)) {
      visit_copy(instruction, lane);
      return;
    }
    if (instruction.is(Op::partial_apply) && !instruction.has("on_stack")) {
      visit_captures(instruction, lane);
      return;
    }
    const bool is_store = instruction.is(Op::store) || instruction.is(Op::store_borrow) ||
                          instruction.is(Op::store_weak) || instruction.is(Op::store_unowned);
    if (instruction.operands().empty()) return;
    const Value* address = is_store ? instruction.operands().back() : instruction.operand();
    if (!body_.is_shadowed(address)) return;
    Value* memory = body_.shadow(address, lane);
    Builder builder = body_.before(instruction);
    switch (instruction.op) {
      case Op::load:
      case Op::load_borrow:
        if (body_.activity.is_active(instruction.result())) {
          body_.define(instruction.result(), instruction.is(Op::load)
                                                 ? repeat(builder, instruction, {memory})->result()
                                                 : load(builder, "copy", memory));
        } else if (instruction.has("take")) {
          destroy_at(builder, memory);
        }
        break;
      case Op::store:
        repeat(builder, instruction,
               {take(builder, body_.shadow_or_zero(builder, instruction.source(), lane)), memory});
        break;
      case Op::store_weak:
      case Op::store_unowned:
        builder.clone(instruction, {body_.copy[instruction.operand()], memory});
        break;
      case Op::load_weak:
      case Op::load_unowned:
        if (instruction.has("take")) destroy_at(builder, memory);
        break;
      case Op::store_borrow:
        initialize(builder, memory, body_.shadow_or_zero(builder, instruction.source(), lane));
        break;
      case Op::end_borrow:
        if (address->defined_by(Op::store_borrow)) destroy_at(builder, memory);
        break;
      case Op::inject_enum_addr:
        if (body_.activity.is_active(address)) {
          repeat(builder, instruction, {memory});
        } else {
          builder = body_.after(instruction);
          body_.initialize_to_zero(builder, memory, address);
        }
        break;
      case Op::destroy_addr:
      case Op::dealloc_stack:
      case Op::end_apply:
      case Op::abort_apply: repeat(builder, instruction, {memory}); break;
      default: break;
    }
  }

  /// A closure on the heap moves what it captures out of memory.
  void visit_captures(const Instruction& binding, size_t lane) {
    Builder builder = body_.before(binding);
    for (size_t index = 1; index < binding.operands().size(); ++index) {
      const Convention convention = binding.parameter_of(index).convention;
      const bool is_moved = convention == Convention::In || convention == Convention::InGuaranteed;
      if (is_moved && body_.is_shadowed(binding.operand(index)))
        destroy_at(builder, body_.shadow(binding.operand(index), lane));
    }
  }

  void visit_copy(const Instruction& copy, size_t lane) {
    const Value* source = copy.source();
    const Value* destination = copy.destination();
    Builder builder = body_.after(copy);
    if (body_.is_shadowed(source) && body_.is_shadowed(destination)) {
      repeat(builder, copy, {body_.shadow(source, lane), body_.shadow(destination, lane)});
    } else if (body_.is_shadowed(destination)) {
      if (!copy.has("init")) destroy_at(builder, body_.shadow(destination, lane));
      body_.initialize_to_zero(builder, body_.shadow(destination, lane), destination);
    } else if (body_.is_shadowed(source) && copy.has("take")) {
      destroy_at(builder, body_.shadow(source, lane));
    }
  }

  Derivatives& derivatives_;
  ShadowedBody body_;
};

}  // namespace

Function* Derivatives::request(Activity& activity, Mode mode) {
  Function*& derivative = declared_[{&activity, mode}];
  if (!derivative) {
    derivative = declare(module_, mode.is_reverse ? "reverse" : "forward",
                         derivative_signature(activity, mode));
  }
  pending_.emplace_back(&activity, mode);
  return derivative;
}

void Derivatives::generate(Activity& activity, Mode mode) {
  // What else was requested may have to wait for this derivative.
  pending_ = {{&activity, mode}};
  while (!pending_.empty()) {
    const auto next = pending_.back();
    pending_.pop_back();
    Function& derivative = *declared_.at(next);
    if (derivative.has_body()) continue;
    Generator(*this, leaves_, *next.first, next.second, derivative).run();
    infer_types_and_ownership(derivative);
  }
}

}  // namespace whittle::sil::autodiff
