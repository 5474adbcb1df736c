#include "cli/check_result.h"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>

#include "api/run.h"
#include "cli/siblings.h"
#include "platform/console.h"
#include "platform/files.h"
#include "platform/linux/process.h"
#include "platform/linux/temporary_folder.h"

namespace whittle::cli {
namespace {

using spirv::Transform;
using Transforms = std::vector<Transform>;

constexpr int kSame = 0;
constexpr int kDifferent = 1;

struct Verdict {
  int status;
  std::string text;
};

/// Compares results with one set of inputs, through files in a folder of its own.
class Checker {
 public:
  Checker(Checked checked, const ModuleSet& inputs, std::vector<std::string> flags) try
      : checked_(checked), flags_(std::move(flags)) {
    input_paths_ = store("input", inputs);
  } catch (const Error& error) {
    throw UncheckedError(error.what());
  }

  bool is_for_pipeline() const { return checked_ == Checked::Pipeline; }

  /// Many sets of transforms give the same bytes, which are run only once.
  const Verdict& compare(const ModuleSet& outputs) {
    const auto [entry, is_new] = verdicts_.try_emplace(outputs);
    if (is_new) entry->second = run_checker(store("output", outputs));
    return entry->second;
  }

 private:
  std::vector<std::string> store(const std::string& role, const ModuleSet& modules) {
    std::vector<std::string> paths;
    for (const std::string& binary : modules) {
      const std::string stage = modules.size() > 1 ? " " + std::to_string(paths.size() + 1) : "";
      write_file(paths.emplace_back(folder_.file(role + stage)), binary);
    }
    return paths;
  }

  Verdict run_checker(const std::vector<std::string>& output_paths) {
    std::vector<std::string> words = input_paths_;
    if (is_for_pipeline()) words.emplace_back("--against");
    words.insert(words.end(), output_paths.begin(), output_paths.end());
    words.insert(words.end(), flags_.begin(), flags_.end());
    ProcessResult result;
    try {
      result = run_sibling("check", std::move(words));
    } catch (const Error& error) {
      throw UncheckedError(error.what());
    }
    print_diagnostic(result.diagnostics);
    // The temporary folder is gone when the user reads the text, so its path is left out.
    std::string text = result.output.substr(0, result.output.find('\n'));
    const std::string prefix = folder_.file("");
    for (size_t at = 0; (at = text.find(prefix, at)) != std::string::npos;)
      text.erase(at, prefix.size());
    return {result.exit_status, text};
  }

  Checked checked_;
  std::vector<std::string> flags_;
  TemporaryFolder folder_;
  std::vector<std::string> input_paths_;
  std::map<ModuleSet, Verdict> verdicts_;
};

std::string names(const Transforms& transforms) {
  std::string text;
  for (const Transform transform : transforms) {
    text += (text.empty() ? "" : ",") + std::string(spirv::name(transform));
  }
  return text;
}

/// Finds the transforms behind a difference by running the request with some of them off.
class Bisector {
 public:
  Bisector(const ModuleSet& inputs, api::Request request, const Optimize& optimize,
           Checker& checker)
      : inputs_(inputs), request_(std::move(request)), optimize_(optimize), checker_(checker) {
    for (size_t i = 0; i < spirv::transform_table().size(); ++i) {
      const auto transform = static_cast<Transform>(i);
      if (!request_.settings.disabled.contains(transform)) enabled_.push_back(transform);
    }
  }

  std::string explain() {
    if (fails_with({})) return explain_by_flag();
    const Transforms needed = smallest_failing_set(enabled_);
    const Transforms others(needed.begin(), needed.end() - 1);
    return "the first transform at fault is '" + names({needed.back()}) + "'" +
           (others.empty() ? "" : ", together with '" + names(others) + "'") +
           "; the check passes with --disable=" + names(cure(needed));
  }

 private:
  /// Finds the first flag after which the results differ. `explain` has just switched every
  /// transform off, and the difference has stayed.
  std::string explain_by_flag() {
    api::Request prefix = request_;
    prefix.steps.clear();
    while (checker_.compare(optimize_(inputs_, prefix)).status == kSame) {
      prefix.steps.push_back(request_.steps.at(prefix.steps.size()));
    }
    if (prefix.steps.empty()) {
      return checker_.is_for_pipeline()
                 ? "no transform is at fault; it differs once the stages are fitted to each other"
                 : "it differs after reading and writing alone";
    }
    return "no transform is at fault; it first differs after " +
           std::string(prefix.steps.back().pass->name);
  }

  bool fails_with(const Transforms& transforms) {
    spirv::TransformSet on;
    for (const Transform transform : transforms) on.add(transform);
    request_.settings.disabled = spirv::TransformSet::all() - on;
    return checker_.compare(optimize_(inputs_, request_)).status != kSame;
  }

  static Transforms without(Transforms transforms, Transform unwanted) {
    std::erase(transforms, unwanted);
    return transforms;
  }

  /// Bisects to the shortest prefix that fails, and then drops each transform that the failure does
  /// not need. Several may stay, since the last one may only expose a fault of an earlier one.
  Transforms smallest_failing_set(const Transforms& failing) {
    const auto prefix = [&](size_t size) {
      return Transforms(failing.begin(), failing.begin() + static_cast<ptrdiff_t>(size));
    };
    size_t passes = 0;
    size_t fails = failing.size();
    while (passes + 1 < fails) {
      const size_t middle = (passes + fails) / 2;
      (fails_with(prefix(middle)) ? fails : passes) = middle;
    }
    Transforms needed = prefix(fails);
    for (const Transform transform : prefix(passes)) {
      if (fails_with(without(needed, transform))) std::erase(needed, transform);
    }
    return needed;
  }

  /// Transforms to switch off so that the rest pass: one, unless there are several faults.
  Transforms cure(Transforms needed) {
    Transforms rest = enabled_;
    Transforms off;
    while (true) {
      for (const Transform transform : std::views::reverse(needed)) {
        if (fails_with(without(rest, transform))) continue;
        off.push_back(transform);
        return off;
      }
      off.push_back(needed.back());
      std::erase(rest, needed.back());
      needed = smallest_failing_set(rest);
    }
  }

  const ModuleSet& inputs_;
  api::Request request_;
  const Optimize& optimize_;
  Checker& checker_;
  Transforms enabled_;
};

bool sets_constants(const spirv::Step& step) { return step.pass->has(spirv::kSetsSpecValues); }

std::vector<std::string> checker_flags(const api::Request& request, std::string_view flags) {
  std::vector<std::string> words;
  for (const auto word : std::views::split(flags, ' ')) {
    if (!word.empty()) words.emplace_back(word.begin(), word.end());
  }
  const auto freezes = [](const spirv::Step& step) {
    return step.pass->has(spirv::kFreezesSpecValues);
  };
  if (std::ranges::any_of(request.steps, freezes)) words.emplace_back("--default-spec-constants");
  return words;
}

/// Does only the steps of the request that set constants. The run that is checked has already
/// judged their names, which one of several modules may lack.
void specialize_inputs(ModuleSet& inputs, api::Request request) {
  std::erase_if(request.steps, std::not_fn(sets_constants));
  if (request.steps.empty()) return;
  request.settings = {};
  for (const spirv::Step& step : request.steps) {
    if (!api::is_specialization(step)) continue;
    request.settings.optional_spec_names.push_back(std::get<spirv::TextPair>(step.value).first);
  }
  for (std::string& input : inputs) input = api::as_bytes(api::run(input, request));
}

}  // namespace

void check_result(Checked checked, ModuleSet inputs, const ModuleSet& outputs, api::Request request,
                  std::string_view flags, const Optimize& optimize) {
  // The runs made from here on serve only the comparison. Their results are thrown away, so they
  // need not be legal or keep to the id bound, and their warnings are no news.
  request.allows_illegal_result = true;
  request.max_id_bound = UINT32_MAX;
  request.warn = [](const std::string&) {};
  // A specialized result can equal only an input that has the same values.
  specialize_inputs(inputs, request);
  std::erase_if(request.steps, sets_constants);

  Checker checker(checked, inputs, checker_flags(request, flags));
  const Verdict verdict = checker.compare(outputs);
  if (verdict.status == kSame) return;
  // A result that hangs or crashes where the input does not is wrong too.
  if (verdict.status != kDifferent && checker.compare(inputs).status != kSame) {
    throw UncheckedError("the result cannot be checked" +
                         (verdict.text.empty() ? "" : ": " + verdict.text));
  }
  throw Error("the result fails the check: " + verdict.text + "\n" +
              Bisector(inputs, request, optimize, checker).explain());
}

}  // namespace whittle::cli
