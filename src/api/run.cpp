#include "api/run.h"

#include <algorithm>
#include <cstring>

#include "spirv/ir/module.h"
#include "spirv/lowering/legality.h"
#include "support/error.h"
#include "support/float_environment.h"

namespace whittle::api {
namespace {

constexpr uint32_t kSwappedMagicNumber = 0x03022307;
constexpr size_t kBoundWord = 3;

bool is_size_step(const spirv::Step& step) { return step.pass->name == "-Os"; }

bool is_legalizing_step(const spirv::Step& step) { return step.pass->name == "--legalize-hlsl"; }

struct Result {
  std::vector<uint32_t> words;
  /// What the last step has left of what --legalize-hlsl should remove.
  std::optional<spirv::Illegality> illegality;
};

/// Checks the module after --legalize-hlsl, and again after each step until it is legal.
void track_legality(const spirv::Module& module, const spirv::Recipe& recipe,
                    std::optional<spirv::Illegality>& known) {
  const std::vector<spirv::Illegality> found = spirv::find_illegalities(module, recipe.target_env);
  if (found.empty()) return known.reset();
  // A step such as --strip-debug removes the line, but not the fault.
  const bool has_lost_line = known && known->line != 0 && found.front().line == 0 &&
                             known->function == found.front().function;
  if (!has_lost_line) known = found.front();
}

Result run_recipe(std::string_view binary, const spirv::Module* parsed, const spirv::Recipe& recipe,
                  const spirv::StepObserver& observer) {
  const auto optimize = [&](const spirv::StepObserver& chosen) {
    if (parsed == nullptr) return spirv::optimize(binary, recipe, chosen);
    spirv::Module copy(*parsed);
    return spirv::optimize(copy, recipe, chosen);
  };
  if (std::ranges::none_of(recipe.steps, is_legalizing_step)) return {optimize(observer), {}};
  Result result;
  result.words = optimize([&](const spirv::Step* step, spirv::Module& module) {
    if (step != nullptr && (is_legalizing_step(*step) || result.illegality)) {
      track_legality(module, recipe, result.illegality);
    }
    if (observer) observer(step, module);
  });
  return result;
}

/// Writing regions back as blocks can cost a few words, which a tight input has no slack for.
void undo_growth(std::string_view binary, const spirv::Recipe& recipe, Result& result) {
  spirv::Recipe others = recipe;
  others.settings.on_remark = nullptr;
  others.settings.on_stage = nullptr;
  std::erase_if(others.steps, is_size_step);
  Result plain = others.steps.empty() ? Result{host_words(binary), {}}
                                      : run_recipe(binary, nullptr, others, {});
  if (plain.words.size() < result.words.size() && !plain.illegality) result = std::move(plain);
}

}  // namespace

std::vector<uint32_t> run(std::string_view binary, const Request& request,
                          const spirv::StepObserver& observer, const spirv::Module* parsed) {
  // Folding computes with the host's floats.
  const DefaultFloatEnvironment float_environment;
  const spirv::Recipe& recipe = request.recipe;
  Result outcome = run_recipe(binary, parsed, recipe, observer);
  if (as_bytes(outcome.words).size() > binary.size() &&
      std::ranges::any_of(recipe.steps, is_size_step)) {
    undo_growth(binary, recipe, outcome);
  }
  if (outcome.illegality) {
    if (!request.warn) throw Error(describe(*outcome.illegality));
    request.warn(describe(*outcome.illegality));
  }
  std::vector<uint32_t> result = std::move(outcome.words);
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
