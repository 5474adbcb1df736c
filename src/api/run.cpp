#include "api/run.h"

#include <algorithm>
#include <cstring>

#include "spirv/ir/module.h"
#include "support/error.h"
#include "support/float_environment.h"

namespace whittle::api {
namespace {

constexpr uint32_t kSwappedMagicNumber = 0x03022307;
constexpr size_t kBoundWord = 3;

bool is_size_step(const spirv::Step& step) { return step.pass->flag == "-Os"; }

std::vector<uint32_t> optimize_copy(const spirv::Module& parsed, const spirv::Recipe& recipe,
                                    const spirv::StepObserver& observer) {
  spirv::Module copy(parsed);
  return spirv::optimize(copy, recipe, observer);
}

/// Writing regions back as blocks can cost a few words, which a tight input has no slack for.
void undo_growth(std::string_view binary, const spirv::Recipe& recipe,
                 std::vector<uint32_t>& result) {
  spirv::Recipe others = recipe;
  others.settings.on_remark = nullptr;
  others.settings.on_stage = nullptr;
  std::erase_if(others.steps, is_size_step);
  std::vector<uint32_t> plain =
      others.steps.empty() ? host_words(binary) : spirv::optimize(binary, others);
  if (plain.size() < result.size()) result = std::move(plain);
}

}  // namespace

std::vector<uint32_t> run(std::string_view binary, const Request& request,
                          const spirv::StepObserver& observer, const spirv::Module* parsed) {
  // Folding computes with the host's floats.
  const DefaultFloatEnvironment float_environment;
  const spirv::Recipe& recipe = request.recipe;
  std::vector<uint32_t> result = parsed != nullptr ? optimize_copy(*parsed, recipe, observer)
                                                   : spirv::optimize(binary, recipe, observer);
  if (as_bytes(result).size() > binary.size() && std::ranges::any_of(recipe.steps, is_size_step)) {
    undo_growth(binary, recipe, result);
  }
  if (result[kBoundWord] > request.max_id_bound) {
    throw Error("the result's id bound is " + std::to_string(result[kBoundWord]) +
                ", above the limit of " + std::to_string(request.max_id_bound) +
                "; see --max-id-bound");
  }
  return result;
}

std::vector<uint32_t> host_words(std::string_view binary) {
  std::vector<uint32_t> words(binary.size() / sizeof(uint32_t));
  if (words.empty()) return words;
  std::memcpy(words.data(), binary.data(), as_bytes(words).size());
  if (words.front() == kSwappedMagicNumber) {
    for (uint32_t& word : words) word = __builtin_bswap32(word);
  }
  return words;
}

}  // namespace whittle::api
