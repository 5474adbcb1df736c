#include "cli/job.h"

#include "api/pass_through.h"
#include "cli/check_result.h"
#include "cli/manifest.h"
#include "cli/remarks.h"
#include "platform/console.h"
#include "platform/files.h"

namespace whittle::cli {
namespace {

void print_ir(std::string_view stage, const std::string& text) {
  print_diagnostic("; IR after " + std::string(stage) + "\n" + text + "\n");
}

ModuleSet optimize_alone(const ModuleSet& inputs, const api::Request& request) {
  return {std::string(api::as_bytes(api::run(inputs.front(), request)))};
}

}  // namespace

ModuleFile load_input(const CommandLine& command, const std::string& path) {
  const std::string& target_env = command.request.target_env;
  ModuleFile file = load_module(path, target_env);
  if (command.validates_with_khronos && !api::is_newer_module(file.binary)) {
    validate_with_khronos(file.binary, target_env, validation_options(command.request),
                          input_name(path) + ": not valid: ");
  }
  return file;
}

api::Watch watch_for(const CommandLine& command) {
  api::Watch watch{.measures = command.prints_stats || !command.report.empty(),
                   .reports_times = command.prints_times,
                   .keeps_remarks = !command.printed_remarks.empty() || !command.report.empty()};
  if (command.prints_ir) watch.list_ir = print_ir;
  if (command.validates_each_step) {
    watch.validate = [&command](std::span<const uint32_t> words, const std::string& fault) {
      validate_with_khronos(api::as_bytes(words), command.request.target_env,
                            validation_options(command.request), fault + ": ");
    };
  }
  return watch;
}

std::string prepare_output(const CommandLine& command, Outcome& outcome, std::string_view input,
                           std::span<const uint32_t> result) {
  const std::string_view binary = api::as_bytes(result);
  std::string bytes = file_bytes(outcome.output, binary);
  if (!command.manifest.empty()) outcome.description = describe_output(binary, bytes);
  if (!command.report.empty() && !outcome.findings.is_passed_through) {
    outcome.binaries =
        std::make_shared<Binaries>(Binaries{std::string(input), std::string(binary)});
  }
  return bytes;
}

std::vector<Outcome> JobRunner::run(size_t first, size_t end) {
  std::vector<Outcome> outcomes;
  if (!load()) {
    if (first == 0) outcomes.push_back(loading_outcome_);
    return outcomes;
  }
  outcomes.reserve(end - first);
  for (size_t index = first; index < end; ++index) {
    Outcome& outcome = outcomes.emplace_back(loading_outcome_);
    outcome.variant = command_.variants[index];
    outcome.output = variant_path(job_.output, outcome.variant.name);
    succeeds(outcome, [&] { make_output(outcome); });
    select_remarks(command_, outcome.findings.remarks);
  }
  return outcomes;
}

bool JobRunner::load() {
  const std::lock_guard lock(loading_);
  const bool is_sound = loading_outcome_.error.empty();
  if (std::exchange(is_loaded_, true) || !is_sound) return is_sound;
  return succeeds(loading_outcome_, [&] {
    file_ = load_input(command_, job_.input);
    input_ = api::Input(file_.binary);
    if (!command_.variants.are_given()) return;
    try {
      input_.read_once(command_.request);
    } catch (const Error& error) {
      throw Error(input_name(job_.input) + ": " + file_.map().explain(error.what()));
    }
  });
}

void JobRunner::make_output(Outcome& outcome) const {
  api::Request request = command_.request;
  request.warn = [&outcome](const std::string& message) { outcome.warnings.push_back(message); };
  const auto placed = [&](const Error& error) {
    return input_name(outcome.input) + outcome.purpose() + ": " + file_.map().explain(error.what());
  };
  std::vector<uint32_t> result;
  try {
    const std::vector<std::string>& assignments = outcome.variant.assignments;
    if (!assignments.empty()) api::specialize_first(request, assignments);
    result = api::run(input_, request, watch_for(command_), outcome.findings);
    if (command_.check_flags && !outcome.findings.is_passed_through) {
      // The check optimizes the input again, several times if it has a fault to find.
      request.validation.is_skipped = true;
      check_result(Checked::Module, {file_.binary}, {std::string(api::as_bytes(result))}, request,
                   *command_.check_flags, optimize_alone);
    }
  } catch (const UncheckedError& error) {
    throw UncheckedError(placed(error));
  } catch (const Error& error) {
    throw Error(placed(error));
  }
  write_file(outcome.output, prepare_output(command_, outcome, file_.binary, result),
             {.waits_for_reader = !job_.is_in_batch,
              .source = outcome.input.c_str(),
              .only_if_changed = command_.writes_only_changes});
}

}  // namespace whittle::cli
