#include "sil/autodiff/folds.h"

#include <fmt/core.h>

#include "sil/autodiff/primitives.h"
#include "sil/ir/scan.h"
#include "sil/ir/symbols.h"

namespace whittle::sil::autodiff {
namespace {

/// Emits `for index in 0..<count { each(builder, index) }`, and leaves the builder after it.
template <typename Each>
void emit_loop(Builder& builder, Value* count, const Instruction& site, const Each& each) {
  Function& function = builder.block()->function();
  const Type word = function.module().types.get("Builtin.Int64");
  Block* header = function.add_block();
  Block* body = function.add_block();
  Block* exit = function.add_block();
  Value* end = builder.value("struct_extract %0, #Int._value", {count});
  builder.br(header, {builder.integer_literal(word, 0)});

  Value* index = header->add_argument(word, Ownership::None);
  builder = Builder::at_end(header).locate_at(&site);
  Value* more = builder.value("builtin \"cmp_slt_Int64\"(%0, %1) : $Builtin.Int1", {index, end});
  builder.emit("cond_br %0, bb0, bb1", {more}, {body, exit});

  builder = Builder::at_end(body).locate_at(&site);
  each(builder.value("struct $Int (%0)", {index}));
  Value* one = builder.integer_literal(word, 1);
  builder.br(header,
             {builder.value("builtin \"add_Int64\"(%0, %1) : $Builtin.Int64", {index, one})});
  builder = Builder::at_end(exit).locate_at(&site);
}

constexpr std::pair<std::string_view, Fold> kFolds[] = {
    {"Array.DifferentiableMap<A>(_:)", Fold::Map},
    {"Collection.map<A, B>(_:)", Fold::Map},
    {"Sequence.map<A, B>(_:)", Fold::Map},
    {"Sequence.compactMap<A>(_:)", Fold::CompactMap},
    {"Sequence.flatMap<A>(_:)", Fold::FlatMap},
    {"Sequence.filter(_:)", Fold::Filter},
    {"_ArrayProtocol.filter(_:)", Fold::Filter},
    {"Sequence.forEach(_:)", Fold::ForEach},
    {"Array.DifferentiableReduce<A>(_:_:)", Fold::Reduce},
    {"Sequence.reduce<A>(_:_:)", Fold::Reduce},
    {"Sequence.reduce<A>(into:_:)", Fold::ReduceInto},
};

bool is_reduction(Fold fold) { return fold == Fold::Reduce || fold == Fold::ReduceInto; }
bool makes_array(Fold fold) { return !is_reduction(fold) && fold != Fold::ForEach; }

/// The type of the reduced value, or of the new array's elements; unknown where there is no loop.
Type product_type(Fold fold, const Closure& body) {
  const FunctionType& step = body.function->signature();
  if (fold == Fold::Filter || fold == Fold::ForEach || is_reduction(fold)) {
    return step.parameters.front().type;
  }
  const Type result = step.results.front().type;
  if (fold == Fold::Map) return result;
  const bool is_known = fold == Fold::CompactMap || result.name() == "Array";
  return is_known ? result.elements().front() : Type();
}

/// Calls `body` on one element, and adds the outcome to `total`.
void emit_step(Builder& builder, Fold fold, const Closure& body, Value* element, Value* total) {
  const FunctionType& step = body.function->signature();
  // An indirect result comes first, and then an indirect error, which is never thrown.
  Values slots;
  while (slots.size() + step.parameters.size() < step.arguments.size()) {
    slots.push_back(allocate(builder, step.arguments[slots.size()].type));
  }
  Values passed = slots;
  if (is_reduction(fold)) passed.push_back(total);
  passed.push_back(element);
  passed.insert(passed.end(), body.captures.begin(), body.captures.end());
  Value* returned = call(builder, *body.function, passed);

  const Type product = product_type(fold, body);
  switch (fold) {
    case Fold::Map: call_runtime(builder, "append", {slots[0], total}, {product}); break;
    case Fold::CompactMap:
      call_runtime(builder, "append_some", {slots[0], total}, {product});
      break;
    case Fold::FlatMap:
      call_runtime(builder, "append_all", {slots[0], total}, {step.results.front().type});
      break;
    case Fold::Filter:
      call_runtime(builder, "append_if", {returned, element, total}, {product});
      break;
    case Fold::Reduce: builder.emit("copy_addr [take] %0 to %1", {slots[0], total}); break;
    case Fold::ForEach:
    case Fold::ReduceInto: break;
  }
  if (makes_array(fold) && fold != Fold::Filter) destroy_at(builder, slots[0]);
  for (auto slot = slots.rbegin(); slot != slots.rend(); ++slot) deallocate(builder, *slot);
}

}  // namespace

std::optional<Fold> fold_kind(const Function* callee) {
  if (!callee || !is_library(*callee)) return std::nullopt;
  for (const auto& [name, fold] : kFolds) {
    if (name != callee->display_name) continue;
    if (is_standard(*callee) || defining_module(callee->name) == "WhittleDiff") return fold;
  }
  return std::nullopt;
}

Type element_type(Fold fold, const Closure& body) {
  return body.function->signature().parameters[is_reduction(fold) ? 1 : 0].type;
}

Function* make_loop(Fold fold, const Closure& body, const Instruction& site) {
  Module& module = body.function->module();
  const Type element = element_type(fold, body);
  const Type product = product_type(fold, body);
  if (!product || element.text().find('@') != npos || product.text().find('@') != npos) {
    return nullptr;
  }
  const auto array_of = [&](Type type) {
    return module.types.get(fmt::format("Array<{}>", type.text()));
  };

  FunctionType signature;
  if (makes_array(fold)) signature.results = {{Convention::Owned, array_of(product)}};
  if (is_reduction(fold)) {
    signature.results = {{Convention::Out, product}};
    signature.parameters = {
        {fold == Fold::Reduce ? Convention::InGuaranteed : Convention::In, product}};
  }
  signature.parameters.push_back({Convention::Guaranteed, array_of(element)});
  for (const Parameter& capture : capture_parameters(*body.function, body.captures.size())) {
    signature.parameters.push_back(capture);
  }
  Function* loop = declare(module, "loop", signature);
  const Values arguments = begin_body(*loop);
  const auto captures = std::span(arguments).last(body.captures.size());
  const Closure inner{body.function, {captures.begin(), captures.end()}};
  Value* array = arguments[is_reduction(fold) ? 2 : 0];

  Builder builder = Builder::at_end(loop->entry()).locate_at(&site);
  Value* count = call_runtime(builder, "count", {array}, {element});
  Value* total = is_reduction(fold) ? arguments[0] : nullptr;
  if (total) {
    builder.emit(
        fold == Fold::Reduce ? "copy_addr %0 to [init] %1" : "copy_addr [take] %0 to [init] %1",
        {arguments[1], total});
  } else if (makes_array(fold)) {
    total = allocate(builder, array_of(product));
    builder.emit("store %0 to [init] %1",
                 {call_runtime(builder, "empty", {count}, {product}), total});
  }

  emit_loop(builder, count, site, [&](Value* index) {
    Value* slot = allocate(builder, element);
    call_runtime(builder, "element", {slot, array, index}, {element});
    emit_step(builder, fold, inner, slot, total);
    destroy_at(builder, slot);
    deallocate(builder, slot);
  });

  Value* returned = makes_array(fold) ? load(builder, "take", total) : builder.tuple({});
  if (makes_array(fold)) deallocate(builder, total);
  builder.emit("return %0", {returned});
  return loop;
}

}  // namespace whittle::sil::autodiff
