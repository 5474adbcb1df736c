// In place of siblings.cpp and check_result.cpp, on the systems that have none of those programs.

#include "cli/check_result.h"
#include "cli/siblings.h"

namespace whittle::cli {
namespace {

std::string missing(std::string_view name) {
  if (name == "khronos") {
    return "this needs Khronos's validator or assembler, and only whittle for Linux has them; use "
           "`whittle validate`, or SPIRV-Tools' spirv-val, spirv-as and spirv-dis";
  }
  return "this needs `whittle " + std::string(name) + "`, and only whittle for Linux has it";
}

}  // namespace

void become_sibling(std::span<const char* const> words) { throw Error(missing(words.front())); }

// NOLINTBEGIN(performance-unnecessary-value-param): the real functions keep these arguments.
std::string filter_through(std::string_view name, std::vector<std::string> /*arguments*/,
                           std::string_view /*input*/, std::string_view /*fault*/) {
  throw Error(missing(name));
}

void check_result(Checked /*checked*/, ModuleSet /*inputs*/, const ModuleSet& /*outputs*/,
                  api::Request /*request*/, std::string_view /*flags*/,
                  const Optimize& /*optimize*/) {
  throw UncheckedError(missing("check"));
}
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace whittle::cli
