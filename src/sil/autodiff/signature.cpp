#include "sil/autodiff/signature.h"

#include <algorithm>

#include <fmt/core.h>

namespace whittle::sil::autodiff {

bool has_shadow(const Activity& activity, size_t argument) {
  return activity.argument(argument).level == Level::Varied;
}

size_t first_parameter(const FunctionType& signature) {
  return signature.arguments.size() - signature.parameters.size();
}

FunctionType derivative_signature(const Activity& activity, Mode mode) {
  const FunctionType& original = activity.function().signature();
  FunctionType signature{.error = original.error};
  if (mode.is_reverse) {
    signature.parameters.push_back(
        {Convention::Inout, activity.function().module().types.get("_Tape")});
  }
  for (size_t index = 0; index < original.arguments.size(); ++index) {
    if (!has_shadow(activity, index)) continue;
    Parameter shadow = original.arguments[index];
    if (shadow.convention == Convention::Owned) shadow.convention = Convention::Guaranteed;
    auto& list = index < first_parameter(original) ? signature.results : signature.parameters;
    list.insert(list.end(), mode.lanes, shadow);
  }
  std::ranges::copy(original.parameters, std::back_inserter(signature.parameters));
  std::ranges::copy(original.results, std::back_inserter(signature.results));
  for (size_t lane = 0; lane < mode.lanes && activity.returned().level == Level::Varied; ++lane) {
    std::ranges::copy(original.direct_results(), std::back_inserter(signature.results));
  }
  return signature;
}

Values unpack(Builder& builder, Value* results, size_t count) {
  if (count == 1) return {results};
  const Instruction* split = builder.emit(
      fmt::format("({}) = destructure_tuple %0", Builder::operand_list(count, 1)), {results});
  return {split->results().begin(), split->results().end()};
}

Value* pack(Builder& builder, std::span<Value* const> results) {
  return results.size() == 1 ? results.front() : builder.tuple({results.begin(), results.end()});
}

Values arguments_for(Function& derivative, const Activity& activity, Mode mode,
                     std::vector<Values>& shadows, Value*& tape) {
  const Values given = begin_body(derivative);
  const FunctionType& signature = activity.function().signature();
  auto next = given.begin();
  Values originals;
  const auto read_group = [&](size_t begin, size_t end) {
    for (size_t index = begin; index < end; ++index) {
      for (size_t lane = 0; lane < mode.lanes && has_shadow(activity, index); ++lane) {
        shadows[index].push_back(*next++);
      }
    }
    for (size_t index = begin; index < end; ++index) originals.push_back(*next++);
  };
  read_group(0, first_parameter(signature));
  if (mode.is_reverse) tape = *next++;
  read_group(first_parameter(signature), signature.arguments.size());
  return originals;
}

}  // namespace whittle::sil::autodiff
