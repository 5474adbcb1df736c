#include "sil/autodiff/hand_written.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "sil/autodiff/signature.h"
#include "sil/autodiff/substitution.h"

namespace whittle::sil::autodiff {
namespace {

/// Stack slots that are freed together, last first.
class Slots {
 public:
  explicit Slots(Builder& builder) : builder_(builder) {}

  /// By `release`, the slot must hold a value if and only if `stays_full`.
  Value* add(Type type, bool stays_full = true) {
    return slots_.emplace_back(allocate(builder_, type), stays_full).first;
  }

  void release() {
    for (size_t index = slots_.size(); index-- > 0;) {
      if (slots_[index].second) destroy_at(builder_, slots_[index].first);
      deallocate(builder_, slots_[index].first);
    }
  }

 private:
  Builder& builder_;
  std::vector<std::pair<Value*, bool>> slots_;
};

/// The addresses of the parts of a tuple, or the address itself if there is one part.
Values parts_at(Builder& builder, Value* address, size_t count) {
  if (count == 1) return {address};
  Values parts;
  for (size_t index = 0; index < count; ++index)
    parts.push_back(builder.value(fmt::format("tuple_element_addr %0, {}", index), {address}));
  return parts;
}

void copy_into(Builder& builder, Value* source, Value* address) {
  if (source->type.is_address()) {
    builder.emit("copy_addr %0 to [init] %1", {source, address});
  } else {
    initialize(builder, address, source);
  }
}

void move_into(Builder& builder, Value* value, Value* address) {
  const bool is_trivial =
      value->ownership == Ownership::None && address->type.object().is_trivial();
  builder.emit(fmt::format("store %0 to [{}] %1", is_trivial ? "trivial" : "init"),
               {value, address});
}

/// Gives a call's direct results the types that the signature has for them.
Values direct_results(Builder& builder, Value* returned, const FunctionType& signature) {
  const std::vector<Parameter> results = signature.direct_results();
  std::vector<Type> types;
  types.reserve(results.size());
  for (const Parameter& result : results) types.push_back(result.type);
  returned->type = builder.block()->function().module().types.tuple(types);
  returned->type_is_exact = true;
  return results.empty() ? Values{} : unpack(builder, returned, results.size());
}

class StandInMaker {
 public:
  StandInMaker(const HandWritten& written, const Function& stub,
               const std::vector<Type>& substitutions, Leaves& leaves, Bridges& bridges,
               const SourceLocation& place)
      : module_(stub.module()),
        written_(written),
        stub_(stub),
        signature_(stub.signature()),
        substitutions_(written.function->signature().generic_names.empty() ? std::vector<Type>()
                                                                           : substitutions),
        own_(concrete_signature(*written.function, substitutions, leaves.fields().conformances())),
        leaves_(leaves),
        bridges_(bridges),
        place_(place) {}

  Function& run() {
    std::vector<Type> inputs;
    for (const Parameter& result : signature_.results) outputs_.push_back(result.type);
    for (const size_t index : written_.parameters) {
      inputs.push_back(signature_.parameters[index].type);
      if (is_inout(index)) outputs_.push_back(inputs.back());
    }
    point_ = module_.types.tuple(inputs);
    value_ = module_.types.tuple(outputs_);
    require_supported();
    const bool is_of_scalars = is_scalar(value_) && signature_.results.size() == 1 &&
                               std::ranges::count(inputs, value_) == std::ssize(inputs);
    if (written_.is_linear && is_of_scalars) return make_scalar_stand_in();
    custom_ = module_.types.get(fmt::format("_Custom<{}, {}>", point_.text(), value_.text()));
    module_.types.learn(custom_, Triviality::NonTrivial);
    return make_stand_in();
  }

 private:
  bool is_inout(size_t parameter) const {
    return signature_.parameters[parameter].convention == Convention::Inout;
  }

  const FunctionType& pullback() const { return *own_.results.back().type.function(); }

  void require_supported() const {
    const size_t inouts = outputs_.size() - signature_.results.size();
    if (outputs_.empty() || !own_.results.back().type.function() ||
        pullback().parameters.size() != outputs_.size() ||
        pullback().results.size() + inouts != written_.parameters.size()) {
      refuse_hand_written(stub_, place_);
    }
    for (size_t index = 0; index < signature_.parameters.size(); ++index) {
      const bool is_followed = std::ranges::count(written_.parameters, index) > 0;
      if (is_inout(index) && !is_followed && leaves_.has_any(signature_.parameters[index].type))
        refuse_hand_written(stub_, place_);
    }
    leaves_.require_differentiable(point_, place_);
    leaves_.require_differentiable(value_, place_);
  }

  Values parameters_among(const Values& arguments) const {
    return {arguments.end() - std::ssize(signature_.parameters), arguments.end()};
  }

  Function& declare_run(std::vector<Parameter> results) {
    Function* function = declare(
        module_, "run", {.parameters = signature_.parameters, .results = std::move(results)});
    function->display_name = module_.save(fmt::format("@derivative(of: {})", stub_.display_name));
    return *function;
  }

  Function& make_scalar_stand_in() {
    Function& function = *declare(module_, "stand_in", stub_.type);
    const Values arguments = begin_body(function);
    const Values parameters = parameters_among(arguments);
    Builder builder = Builder::at_end(function.entry());
    Values inputs;
    for (const size_t index : written_.parameters) {
      Value* input = parameters[index];
      inputs.push_back(input->type.is_address() ? load(builder, "copy", input) : input);
    }
    const Values numbers =
        unpack(builder, call(builder, make_scalar_run(), parameters), inputs.size() + 1);
    Value* result = numbers.front();
    for (size_t index = 0; index < inputs.size(); ++index) {
      result = call_runtime(builder, fmt::format("attach_{}", value_.text()),
                            {result, inputs[index], numbers[index + 1]});
    }
    if (is_indirect(signature_.results.front().convention)) {
      initialize(builder, arguments.front(), result);
      result = builder.tuple({});
    }
    builder.emit("return %0", {result});
    return function;
  }

  /// `(parameters…) -> (result, partials…)`
  Function& make_scalar_run() {
    const size_t count = written_.parameters.size() + 1;
    Function& function = declare_run({count, {Convention::Unowned, value_}});
    const Values parameters = begin_body(function);
    Builder builder = Builder::at_end(function.entry());
    Slots slots(builder);
    Values numbers;
    while (numbers.size() < count) numbers.push_back(slots.add(value_));
    Value* closure = call_into(builder, nullptr, own_, std::span(numbers).first(1), parameters)[0];
    const std::string_view one =
        value_.text() == "Float" ? "FPIEEE32, 0x3F800000" : "FPIEEE64, 0x3FF0000000000000";
    Value* weight =
        builder.structure(value_, {builder.value(fmt::format("float_literal $Builtin.{}", one))});
    if (is_indirect(pullback().parameters.front().convention)) {
      Value* slot = slots.add(value_);
      initialize(builder, slot, std::exchange(weight, slot));
    }
    call_into(builder, closure, pullback(), std::span(numbers).subspan(1), {weight});
    builder.destroy_value(closure);
    for (Value*& number : numbers) number = load(builder, "copy", number);
    slots.release();
    builder.emit("return %0", {builder.tuple(numbers)});
    return function;
  }

  Function& make_stand_in() {
    Function& function = *declare(module_, "stand_in", stub_.type);
    const Values arguments = begin_body(function);
    const Values parameters = parameters_among(arguments);
    Builder builder = Builder::at_end(function.entry());
    Slots slots(builder);
    Value* point = slots.add(point_);
    const Values inputs = parts_at(builder, point, written_.parameters.size());
    for (size_t index = 0; index < inputs.size(); ++index)
      copy_into(builder, parameters[written_.parameters[index]], inputs[index]);
    Value* custom = call(builder, make_run(), parameters);
    Value* value = slots.add(value_);
    call_runtime(builder, "custom_value", {value, point, custom}, {point_, value_});
    builder.destroy_value(custom);

    const Values outputs = parts_at(builder, value, outputs_.size());
    auto output = outputs.begin();
    auto indirect = arguments.begin();
    Values results;
    for (const Parameter& result : signature_.results) {
      if (is_indirect(result.convention)) {
        copy_into(builder, *output++, *indirect++);
      } else {
        results.push_back(load(builder, "copy", *output++));
      }
    }
    for (const size_t index : written_.parameters) {
      if (is_inout(index)) builder.emit("copy_addr %0 to %1", {*output++, parameters[index]});
    }
    slots.release();
    builder.emit("return %0", {pack(builder, results)});
    return function;
  }

  /// `(parameters…) -> _Custom`, which calls the hand-written function.
  Function& make_run() {
    Function& function = declare_run({{Convention::Owned, custom_}});
    const Values parameters = begin_body(function);
    Builder builder = Builder::at_end(function.entry());
    Slots slots(builder);
    Value* value = slots.add(value_);
    const Values outputs = parts_at(builder, value, outputs_.size());
    const size_t count = signature_.results.size();
    Value* closure =
        call_into(builder, nullptr, own_, std::span(outputs).first(count), parameters).front();
    auto output = outputs.begin() + static_cast<ptrdiff_t>(count);
    for (const size_t index : written_.parameters) {
      if (is_inout(index)) copy_into(builder, parameters[index], *output++);
    }

    const Values closures = {
        leaves_.walk_closure(builder, point_, place_),
        leaves_.walk_closure(builder, value_, place_),
        make_closure(builder, make_pull_back(), {closure},
                     fmt::format("@callee_guaranteed @substituted <τ_0_0, τ_0_1> (@in_guaranteed "
                                 "τ_0_0, @inout τ_0_1) -> () for <{}, {}>",
                                 value_.text(), point_.text())),
        closure};
    Value* custom = call_runtime(builder, "custom_call",
                                 {value, closures[0], closures[1], closures[2]}, {point_, value_});
    for (Value* each : closures) builder.destroy_value(each);
    slots.release();
    builder.emit("return %0", {custom});
    return function;
  }

  /// Calls a closure, or else the hand-written function, and leaves its first results at the given
  /// addresses. Returns the other results.
  Values call_into(Builder& builder, Value* closure, const FunctionType& type,
                   std::span<Value* const> addresses, const Values& parameters) {
    Values arguments;
    Values direct;
    for (size_t index = 0; index < addresses.size(); ++index)
      (is_indirect(type.results[index].convention) ? arguments : direct)
          .push_back(addresses[index]);
    arguments.insert(arguments.end(), parameters.begin(), parameters.end());
    Value* returned = closure ? builder.apply(closure, arguments)
                              : call(builder, *written_.function, arguments, substitutions_);
    Values results = direct_results(builder, returned, type);
    for (size_t index = 0; index < direct.size(); ++index)
      move_into(builder, results[index], direct[index]);
    results.erase(results.begin(), results.begin() + static_cast<ptrdiff_t>(direct.size()));
    return results;
  }

  /// `(weights: Value, derivative: inout Point, pullback)`, which calls the last through bridges.
  Function& make_pull_back() {
    Function& function =
        *declare(module_, "pull_back",
                 {.parameters = {{Convention::InGuaranteed, value_},
                                 {Convention::Inout, point_},
                                 {Convention::Guaranteed, own_.results.back().type}}});
    const Values arguments = begin_body(function);
    Builder builder = Builder::at_end(function.entry());
    Slots slots(builder);
    const Values weights = parts_at(builder, arguments[0], outputs_.size());
    Values parameters;
    Values borrowed;
    for (size_t index = 0; index < weights.size(); ++index) {
      const auto [convention, tangent] = pullback().parameters[index];
      Value* slot = slots.add(tangent, convention != Convention::In);
      Value* bridge = bridges_.closure(builder, outputs_[index], tangent, place_);
      call_runtime(builder, "as_tangent", {slot, weights[index], bridge},
                   {outputs_[index], tangent});
      builder.destroy_value(bridge);
      parameters.push_back(is_indirect(convention) ? slot : load(builder, "copy", slot));
      if (convention == Convention::Guaranteed) borrowed.push_back(parameters.back());
    }

    // The tangent of an `inout` argument comes back in place.
    Values tangents;
    Values results;
    size_t next_inout = signature_.results.size();
    for (const size_t index : written_.parameters) {
      if (!is_inout(index)) results.push_back(slots.add(pullback().results[results.size()].type));
      tangents.push_back(is_inout(index) ? parameters[next_inout++] : results.back());
    }
    call_into(builder, arguments[2], pullback(), results, parameters);
    for (Value* each : borrowed) {
      if (each->ownership == Ownership::Owned) builder.destroy_value(each);
    }
    const Values derivatives = parts_at(builder, arguments[1], tangents.size());
    Value* backward = builder.structure(
        module_.types.get("Bool"), {builder.integer_literal(module_.types.get("Builtin.Int1"), 0)});
    for (size_t index = 0; index < tangents.size(); ++index) {
      const Function* bridge = bridges_.bridge(derivatives[index]->type.object(),
                                               tangents[index]->type.object(), place_);
      call(builder, *bridge, {derivatives[index], tangents[index], backward});
    }
    slots.release();
    return_nothing(builder);
    return function;
  }

  Module& module_;
  const HandWritten& written_;
  const Function& stub_;
  const FunctionType& signature_;
  std::vector<Type> substitutions_;
  FunctionType own_;  ///< That of the hand-written function.
  Leaves& leaves_;
  Bridges& bridges_;
  SourceLocation place_;
  std::vector<Type> outputs_;  ///< The results, and then the `inout` arguments.
  Type point_;
  Type value_;
  Type custom_;
};

}  // namespace

FunctionType concrete_signature(const Function& function, const std::vector<Type>& substitutions,
                                Conformances& conformances) {
  FunctionType signature = function.signature();
  if (signature.generic_names.empty()) return signature;
  const Substitution concrete(conformances, function.signature().generic_names, substitutions);
  for (auto* list : {&signature.parameters, &signature.results, &signature.arguments}) {
    for (Parameter& each : *list) each.type = concrete(each.type);
  }
  return signature;
}

std::optional<CallInfo> classify_stand_in_call(const Instruction& call) {
  const std::string_view name = call.direct_callee()->name;
  if (name.starts_with("whittle_attach_")) return CallInfo{CallKind::Rule, "attach"};
  if (!call.direct_callee()->display_name.starts_with("@derivative")) return std::nullopt;
  // In a derivative of the stand-in, the pullback is no constant: a second derivative needs its
  // own.
  return CallInfo{call.function().name.ends_with("_stand_in") ? CallKind::Constant
                                                              : CallKind::Dynamic};
}

void refuse_hand_written(const Function& original, const SourceLocation& place) {
  fail(place, fmt::format("cannot use the hand-written derivative of '{}'; the function may not "
                          "throw, and 'wrt:' must name each inout parameter that holds numbers",
                          original.display_name));
}

Function& make_stand_in(const HandWritten& written, const Function& stub,
                        const std::vector<Type>& substitutions, Leaves& leaves, Bridges& bridges,
                        const SourceLocation& place) {
  return StandInMaker(written, stub, substitutions, leaves, bridges, place).run();
}

}  // namespace whittle::sil::autodiff
