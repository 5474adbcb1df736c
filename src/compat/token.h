#pragma once

#include <functional>
#include <spirv-tools/optimizer.hpp>
#include <string>

#include "api/observer.h"

/// A flag of the pass table, or an analysis, which changes nothing.
struct spvtools::Optimizer::PassToken::Impl {
  const char* name;
  /// Null for an analysis, and for what whittle cannot run.
  const whittle::spirv::Pass* pass = nullptr;
  whittle::spirv::FlagValue value;
  bool preserves_interface = false;
  /// If set, gives the value at each run, from data that the caller may fill in until then.
  std::function<whittle::spirv::FlagValue()> late_value;
  whittle::api::Analysis analysis;
};

namespace whittle::compat {

using Token = spvtools::Optimizer::PassToken;

inline Token token(Token::Impl contents) {
  return {std::make_unique<Token::Impl>(std::move(contents))};
}

inline Token flag(const char* name, spirv::FlagValue value = {}, bool preserves_interface = false) {
  return token({name, spirv::find_pass(name), std::move(value), preserves_interface});
}

}  // namespace whittle::compat
