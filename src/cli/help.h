#pragma once

#include <span>
#include <string>

#include "api/arguments.h"

namespace whittle::cli {

inline constexpr const char* kVersionText = "whittle " WHITTLE_VERSION "\n";

/// The usual commands, on one screen.
const char* help_text();
const char* pipeline_help_text();
/// A line for each flag: its name, any "=" and value, two blanks or more, and what it does. The
/// manual page and the shell completions are made from this.
std::string flag_list();
/// Such a line for each of these.
std::string option_rows(std::span<const api::Option> options);
std::string transform_list();

}  // namespace whittle::cli
