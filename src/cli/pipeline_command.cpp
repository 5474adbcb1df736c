#include "cli/pipeline_command.h"

#include <algorithm>

#include "api/stages.h"
#include "cli/batch.h"
#include "cli/check_result.h"
#include "cli/clashes.h"
#include "cli/file_set.h"
#include "cli/job.h"
#include "cli/tasks.h"
#include "platform/folders.h"
#include "platform/paths.h"

namespace whittle::cli {
namespace {

void require_stage_files(const CommandLine& command) {
  for (const std::string& input : command.inputs) {
    if (input == "-") throw Error("a pipeline cannot read standard input; name a file");
    if (input.starts_with('@') || is_folder(input)) {
      throw Error("a pipeline takes the files of its stages, and no folder or list such as " +
                  input);
    }
  }
}

ModuleSet results_of(std::span<const api::StageModule> stages) {
  ModuleSet results;
  for (const api::StageModule& stage : stages) results.emplace_back(api::as_bytes(stage.result));
  return results;
}

/// The stages fit only each other, so all of them fail if one does. Returns whether that is so.
bool share_failure(std::vector<Outcome>& outcomes) {
  const auto has_failed = [](const Outcome& outcome) { return !outcome.error.empty(); };
  const auto cause = std::ranges::find_if(outcomes, has_failed);
  if (cause == outcomes.end()) return false;
  for (Outcome& outcome : outcomes) {
    if (has_failed(outcome)) continue;
    outcome.error = cause->error;
    outcome.is_unchecked = cause->is_unchecked;
    outcome.repeats_error = true;
  }
  return true;
}

/// Reads the stages once. Several threads may then each write a variant.
class PipelineRunner {
 public:
  explicit PipelineRunner(const CommandLine& command) : command_(command) {
    for (const std::string& input : command.inputs) {
      ModuleFile& file = files_.emplace_back();
      loaded_.push_back({input, with_separator(command.output) + file_name(input)});
      succeeds(loaded_.back(), [&] { file = load_input(command, input); });
    }
    has_failed_ = share_failure(loaded_);
  }

  bool has_failed() const { return has_failed_; }
  const std::vector<Outcome>& loading_outcomes() const { return loaded_; }

  std::vector<Outcome> run(const Variant& variant) const {
    std::vector<Outcome> outcomes = loaded_;
    for (Outcome& outcome : outcomes) {
      outcome.variant = variant;
      outcome.output = variant_path(outcome.output, variant.name);
    }
    succeeds(outcomes.front(), [&] { make_outputs(variant, outcomes); });
    share_failure(outcomes);
    for (Outcome& outcome : outcomes) select_remarks(command_, outcome.findings.remarks);
    return outcomes;
  }

 private:
  std::vector<api::StageModule> stages_of(const ModuleSet& binaries) const {
    std::vector<api::StageModule> stages;
    stages.reserve(binaries.size());
    for (size_t i = 0; i < binaries.size(); ++i)
      stages.push_back({command_.inputs[i], binaries[i]});
    return stages;
  }

  void make_outputs(const Variant& variant, std::vector<Outcome>& outcomes) const {
    ModuleSet inputs;
    for (const ModuleFile& file : files_) inputs.push_back(file.binary);
    std::vector<api::StageModule> stages = stages_of(inputs);
    const std::string purpose = variant.name.empty() ? "" : "variant " + variant.name + ": ";
    try {
      api::Request request = command_.request;
      if (!variant.assignments.empty()) api::specialize_first(request, variant.assignments);
      optimize(stages, request, outcomes);
      if (command_.check_flags) check(inputs, stages, request);
    } catch (const api::StageError& error) {
      const Outcome& at_fault = outcomes[error.index];
      throw Error(at_fault.input + at_fault.purpose() + ": " +
                  files_[error.index].map().explain(error.what()));
    } catch (const UncheckedError& error) {
      throw UncheckedError(purpose + error.what());
    } catch (const Error& error) {
      throw Error(purpose + error.what());
    }
    std::vector<FileToWrite> files;
    for (size_t i = 0; i < stages.size(); ++i) {
      Outcome& outcome = outcomes[i];
      files.push_back({outcome.output,
                       prepare_output(command_, outcome, inputs[i], stages[i].result),
                       outcome.input});
    }
    write_all_or_none(files, command_.writes_only_changes);
  }

  /// The outcomes get the warnings and remarks even of a run that fails.
  void optimize(std::span<api::StageModule> stages, const api::Request& request,
                std::span<Outcome> outcomes) const {
    std::exception_ptr fault;
    try {
      api::run_stages(stages, request, watch_for(command_));
    } catch (const Error&) {
      fault = std::current_exception();
    }
    for (size_t i = 0; i < stages.size(); ++i) {
      outcomes[i].warnings = std::move(stages[i].warnings);
      outcomes[i].findings = std::move(stages[i].findings);
    }
    if (fault) std::rethrow_exception(fault);
  }

  void check(const ModuleSet& inputs, std::span<const api::StageModule> stages,
             api::Request request) const {
    const ModuleSet results = results_of(stages);
    // This spares a pipeline that is newer than whittle, which the checker could not run.
    if (results == inputs) return;
    request.validation.is_skipped = true;
    const auto optimize_again = [this](const ModuleSet& binaries, const api::Request& changed) {
      std::vector<api::StageModule> again = stages_of(binaries);
      api::run_stages(again, changed);
      return results_of(again);
    };
    check_result(Checked::Pipeline, inputs, results, std::move(request), *command_.check_flags,
                 optimize_again);
  }

  const CommandLine& command_;
  std::vector<ModuleFile> files_;
  std::vector<Outcome> loaded_;
  bool has_failed_ = false;
};

}  // namespace

void run_pipeline(const CommandLine& command, Results& results) {
  require_stage_files(command);
  count_independent_jobs(command);
  make_output_folder(command);
  const PipelineRunner runner(command);
  if (runner.has_failed()) {
    for (const Outcome& outcome : runner.loading_outcomes()) results.add(outcome);
    return;
  }
  const Variants& variants = command.variants;
  size_t taken = 0;
  const auto next_task = [&]() -> Task {
    if (taken == variants.size()) return {};
    return [&, index = taken++] { return runner.run(variants[index]); };
  };
  const size_t done = run_tasks(command, variants.size(), next_task, results);
  if (done < variants.size()) results.add_skipped(command.inputs.size());
}

}  // namespace whittle::cli
