#include "cli/job.h"

#include "api/pass_through.h"
#include "api/run.h"
#include "cli/check_result.h"
#include "cli/module_files.h"
#include "platform/console.h"
#include "support/error.h"

namespace whittle::cli {
namespace {

// A report has room for the code of only this many inputs, so that of later ones is not printed.
constexpr size_t kInputsWithCode = 2000;

void print_ir(std::string_view stage, const std::string& text) {
  print_diagnostic("; IR after " + std::string(stage) + "\n" + text + "\n");
}

api::Watch watch_for(const CommandLine& command, const Job& job) {
  const bool keeps_code = !command.report.empty() && job.index < kInputsWithCode;
  api::Watch watch{.measures = command.prints_stats || !command.report.empty(),
                   .reports_times = command.prints_times,
                   .keeps_remarks = command.prints_remarks || keeps_code,
                   .keeps_code = keeps_code};
  if (command.prints_ir) watch.list_ir = print_ir;
  if (command.validates_each_step) {
    watch.validate = [&command](std::span<const uint32_t> words, const std::string& fault) {
      validate_with_khronos(api::as_bytes(words), command.request.target_env,
                            validation_options(command.request), fault + ": ");
    };
  }
  return watch;
}

/// Makes the file that `outcome` names. `assignments` are those of its variant, if it is one.
void make_output(const CommandLine& command, const Job& job, const ModuleFile& file,
                 const api::Input& input, std::span<const std::string> assignments,
                 Outcome& outcome) {
  api::Request request = command.request;
  request.warn = [&outcome](const std::string& message) { outcome.warnings.push_back(message); };
  const auto placed = [&](const Error& error) {
    return Error(input_name(outcome.input) + purpose(command, outcome) + ": " +
                 file.map().explain(error.what()));
  };
  std::vector<uint32_t> result;
  try {
    if (!assignments.empty()) api::specialize_first(request, assignments);
    result = api::run(input, request, watch_for(command, job), outcome.findings);
    if (command.check_flags && !outcome.findings.is_passed_through) {
      // The check optimizes the input again, several times if it has a fault to find.
      request.validation.is_skipped = true;
      check_result(input.binary(), result, request, *command.check_flags);
    }
  } catch (const UncheckedError& error) {
    outcome.is_unchecked = true;
    throw placed(error);
  } catch (const Error& error) {
    throw placed(error);
  }
  store_module(outcome.output, api::as_bytes(result),
               {.waits_for_reader = !job.is_in_batch, .source = outcome.input.c_str()});
}

/// Runs `work`, and turns what it throws into the outcome's error.
template <typename Work>
bool succeeds(Outcome& outcome, const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    outcome.error = error.what();
  } catch (const std::bad_alloc&) {
    outcome.error = input_name(outcome.input) + ": out of memory";
  } catch (const std::exception& error) {
    outcome.error = input_name(outcome.input) + ": " + error.what();
  }
  return outcome.error.empty();
}

}  // namespace

std::string purpose(const CommandLine& command, const Outcome& outcome) {
  return command.variants.empty() ? "" : " (for " + outcome.output + ")";
}

std::vector<Outcome> run_job(const CommandLine& command, const Job& job) {
  const std::string& target_env = command.request.target_env;
  std::vector<Outcome> outcomes(1, {job.input, job.output, job.error});
  if (!job.error.empty()) return outcomes;
  ModuleFile file;
  const std::string& binary = file.binary;
  api::Input input(binary);
  const auto load = [&] {
    file = load_module(job.input, target_env);
    if (command.validates_with_khronos && !api::is_newer_module(binary)) {
      validate_with_khronos(binary, target_env, validation_options(command.request),
                            input_name(job.input) + ": not valid: ");
    }
    input = api::Input(binary);
    if (command.variants.empty()) return;
    try {
      input.read_once(command.request);
    } catch (const Error& error) {
      throw Error(input_name(job.input) + ": " + file.map().explain(error.what()));
    }
  };
  if (!succeeds(outcomes.front(), load)) return outcomes;

  const auto write = [&](Outcome& outcome, std::span<const std::string> assignments) {
    succeeds(outcome, [&] { make_output(command, job, file, input, assignments, outcome); });
  };
  if (command.variants.empty()) {
    write(outcomes.front(), {});
    return outcomes;
  }
  outcomes.clear();
  for (const Variant& variant : command.variants) {
    outcomes.push_back({job.input, variant_path(job.output, variant)});
    write(outcomes.back(), variant.assignments);
  }
  return outcomes;
}

}  // namespace whittle::cli
