#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "spirv/settings.h"

namespace whittle::spirv {

class Module;
struct Recipe;

/// The value that a flag takes after "=".
struct Argument {
  /// A required value may also be the next word of a command line.
  enum Need : uint8_t { kNone, kOptional, kRequired } need = kNone;
  std::string_view syntax = {};  ///< For help texts.
  bool (*is_valid)(std::string_view text) = nullptr;
};

/// What a flag on the command line asks for. Passes run in the order given.
struct Pass {
  std::string_view flag;  ///< With its dashes.
  std::string_view summary;
  /// `argument` is what follows "=". Throws Error.
  void (*run)(Module& module, const Settings& settings, std::string_view argument);
  Argument argument = {};
  /// Its input need not be valid yet; see `ReadOptions::relaxed_types`.
  bool needs_relaxed_types = false;
  /// Where the input is said not to be valid yet, and keeps resources in variables, legalization
  /// runs before this pass. Callers count on -O to remove such variables.
  bool legalizes_first = false;
};

std::span<const Pass> pass_table();
/// Null if there is none.
const Pass* find_pass(std::string_view flag);

/// Throws an Error unless `pass` takes `argument`, which is empty if none was given.
void check_argument(const Pass& pass, std::string_view argument);

/// Checks the argument, appends the step, and sets what the pass needs of the rest of the recipe.
void add_step(Recipe& recipe, const Pass& pass, std::string_view argument = {});

}  // namespace whittle::spirv
