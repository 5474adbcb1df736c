// Runs -O and a list of flags over the modules that are named, for the compiler's profile. Each
// result of -O goes through it again, since some front ends hand over code that is optimized
// already.

#include <span>

#include "platform/files.h"
#include "spirv/binary/reader.h"
#include "spirv/ir/module.h"
#include "spirv/optimizer.h"
#include "spirv/validate/validate.h"

namespace {

using namespace whittle::spirv;

std::string optimized(std::string_view binary, std::initializer_list<std::string_view> flags) {
  validate(binary, *find_environment("vulkan1.3"), {});
  Recipe recipe;
  for (const std::string_view flag : flags) add_step(recipe, *find_pass(flag));
  const std::vector<uint32_t> words = with_enough_room([&](uint32_t least_room) {
    return optimize(*read_module(binary, {.is_validated = true, .least_room = least_room}), recipe);
  });
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
}

}  // namespace

int main(int argc, char** argv) {
  constexpr std::string_view kDeadCode = "--eliminate-dead-code-aggressive";
  for (const char* path : std::span(argv + 1, argv + argc)) {
    const std::string binary = whittle::read_file(path);
    optimized(optimized(binary, {"-O"}), {"-O"});
    optimized(binary, {"--wrap-opkill",
                       "--eliminate-dead-branches",
                       "--merge-return",
                       "--inline-entry-points-exhaustive",
                       kDeadCode,
                       "--private-to-local",
                       "--eliminate-local-single-block",
                       "--eliminate-local-single-store",
                       kDeadCode,
                       "--scalar-replacement",
                       "--convert-local-access-chains",
                       "--ssa-rewrite",
                       kDeadCode,
                       "--ccp",
                       "--loop-unroll",
                       "--eliminate-dead-branches",
                       "--redundancy-elimination",
                       "--combine-access-chains",
                       "--simplify-instructions",
                       "--vector-dce",
                       "--if-conversion",
                       "--copy-propagate-arrays",
                       "--reduce-load-size",
                       kDeadCode});
  }
}
