#pragma once

#include <functional>
#include <spirv-tools/optimizer.hpp>
#include <string>

#include "api/observer.h"

/// A flag of the pass table, or an analysis, which changes nothing.
struct spvtools::Optimizer::PassToken::Impl {
  std::string flag;
  std::string argument;
  bool preserves_interface = false;
  /// If set, gives the argument at each run, from data that the caller may fill in until then.
  std::function<std::string()> late_argument;
  /// If set, `flag` is only a name.
  whittle::api::Analysis analysis;
};

namespace whittle::compat {

using Token = spvtools::Optimizer::PassToken;

inline Token token(Token::Impl contents) {
  return {std::make_unique<Token::Impl>(std::move(contents))};
}

}  // namespace whittle::compat
