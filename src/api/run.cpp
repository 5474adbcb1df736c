#include "api/run.h"

#include <algorithm>
#include <cstring>

#include "api/pass_through.h"
#include "spirv/binary/newer_module.h"
#include "spirv/binary/reader.h"
#include "spirv/ir/module.h"
#include "spirv/lowering/legality.h"
#include "support/error.h"
#include "support/float_environment.h"

namespace whittle::api {
namespace {

using enum spirv::Header::Word;

bool is_size_step(const spirv::Step& step) { return step.pass->has(spirv::kNeverGrows); }

bool is_legalizing_step(const spirv::Step& step) { return step.pass->has(spirv::kLegalizes); }

struct Result {
  std::vector<uint32_t> words;
  /// What the last step has left of what --legalize-hlsl should remove.
  std::optional<spirv::Illegality> illegality;
  bool has_favoured_size = false;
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

Result run_on_module(spirv::Module& module, const spirv::Recipe& recipe, Observer* observer) {
  Result result;
  const auto after_step = [&](const spirv::Step* step, spirv::Module& /*module*/) {
    if (step != nullptr && (is_legalizing_step(*step) || result.illegality)) {
      track_legality(module, recipe, result.illegality);
    }
    if (observer != nullptr) observer->after(step, module);
  };
  spirv::StepObserver chosen;
  if ((observer != nullptr && observer->watches_steps()) ||
      std::ranges::any_of(recipe.steps, is_legalizing_step)) {
    chosen = std::cref(after_step);
  }
  result.words = spirv::optimize(module, recipe, chosen);
  result.has_favoured_size = module.has_favoured_size;
  return result;
}

Result run_recipe(const Input& input, spirv::ReadOptions reading, const spirv::Recipe& recipe,
                  Observer* observer) {
  return spirv::with_enough_room([&](uint32_t least_room) {
    if (observer != nullptr && least_room != 0) observer->start_again();
    reading.least_room = least_room;
    const auto module = input.module() == nullptr
                            ? spirv::read_module(input.binary(), reading)
                            : std::make_unique<spirv::Module>(*input.module(), least_room);
    return run_on_module(*module, recipe, observer);
  });
}

void keep_smaller(Result& result, Result other) {
  if (other.words.size() < result.words.size() && !other.illegality) result = std::move(other);
}

/// A call or a loop that -Os keeps may fold away where -O copies it, and only trying tells.
void try_speed(const Input& input, const spirv::ReadOptions& reading, spirv::Recipe recipe,
               Result& result) {
  for (spirv::Step& step : recipe.steps) {
    if (is_size_step(step)) step.pass = spirv::find_pass("-O");
  }
  keep_smaller(result, run_recipe(input, reading, recipe, nullptr));
}

/// Writing regions back as blocks can cost a few words, so -Os may enlarge a module that was
/// already small. The result of the other steps alone then takes its place, if that is smaller.
void undo_growth(const Input& input, spirv::Recipe others, Result& result) {
  std::erase_if(others.steps, is_size_step);
  keep_smaller(result, others.steps.empty() ? Result{host_words(input.binary()), {}}
                                            : run_recipe(input, others.reading, others, nullptr));
}

std::vector<uint32_t> raw_words(std::string_view binary) {
  std::vector<uint32_t> words(binary.size() / sizeof(uint32_t));
  if (!words.empty()) std::memcpy(words.data(), binary.data(), as_bytes(words).size());
  return words;
}

}  // namespace

void check_id_bound(std::span<const uint32_t> words, uint32_t limit) {
  if (words[kBoundWord] <= limit) return;
  throw Error("the result's id bound is " + std::to_string(words[kBoundWord]) +
              ", above the limit of " + std::to_string(limit) + "; see --max-id-bound");
}

void Input::read_once(const Request& request) {
  try {
    admission_ = admit(binary_, request);
    module_ = spirv::read_module(binary_, admission_.reading);
  } catch (const spirv::NewerModule&) {
    // What becomes of it depends on the flags of each run.
    module_ = nullptr;
  }
}

std::vector<uint32_t> run(const Input& input, const Request& request, const Watch& watch,
                          Findings& findings) {
  // Folding computes with the host's floats.
  const DefaultFloatEnvironment float_environment;
  Observer observer(watch, findings, request);
  Result result;
  Admission admission = input.admission();
  try {
    if (input.module() == nullptr) admission = admit(input.binary(), request);
    if (!request.validation.is_skipped) observer.after_validation();
    result = run_recipe(input, admission.reading, observer.recipe(), &observer);
  } catch (const spirv::NewerModule& newer) {
    std::vector<uint32_t> words = host_words(input.binary());
    spirv::check_version(words[kVersionWord], request.target_env);
    check_id_bound(words, request.max_id_bound);
    const bool strips = allow_unoptimized(newer.what(), request, watch);
    if (strips) words = spirv::strip_newer_module(words);
    findings.is_passed_through = true;
    observer.finish(input.binary(), words);
    return strips ? words : raw_words(input.binary());
  }
  if (result.has_favoured_size) try_speed(input, admission.reading, request, result);
  if (as_bytes(result.words).size() > input.binary().size() &&
      std::ranges::any_of(request.steps, is_size_step)) {
    undo_growth(input, request, result);
  }
  if (result.illegality) {
    if (!request.allows_illegal_result) throw Error(describe(*result.illegality));
    request.warn(describe(*result.illegality));
  }
  check_id_bound(result.words, request.max_id_bound);
  if (admission.needs_repair) check_repaired(as_bytes(result.words), request);
  observer.finish(input.binary(), result.words);
  return std::move(result.words);
}

}  // namespace whittle::api
