#include "cli/job.h"

#include <algorithm>

#include "api/run.h"
#include "api/time_report.h"
#include "cli/check_result.h"
#include "cli/module_files.h"
#include "spirv/binary/decoder.h"
#include "spirv/binary/reader.h"
#include "spirv/binary/writer.h"
#include "spirv/ir/print.h"
#include "support/error.h"

namespace whittle::cli {
namespace {

// Beyond this, printing the code would cost more than a report has room to show.
constexpr size_t kInputsWithCode = 2000;

size_t count_instructions(std::span<const uint32_t> words) {
  using spirv::Op;
  size_t count = 0;
  bool is_in_function = false;
  for (size_t at = spirv::kHeaderWords; at < words.size(); at += words[at] >> spv::WordCountShift) {
    const auto op = static_cast<Op>(words[at] & spv::OpCodeMask);
    is_in_function |= op == Op::Function;
    count += is_in_function && op != Op::Line && op != Op::NoLine ? 1 : 0;
    is_in_function &= op != Op::FunctionEnd;
  }
  return count;
}

/// Makes one output, and gathers what the command line wants to know about it.
class Run {
 public:
  Run(const CommandLine& command, const Job& job, const spirv::Module* parsed, Outcome& outcome)
      : command_(command),
        parsed_(parsed),
        outcome_(outcome),
        is_in_batch_(job.is_in_batch),
        is_measured_(command.prints_stats || !command.report.empty()),
        keeps_code_(!command.report.empty() && job.index < kInputsWithCode) {}

  void write(std::string_view binary, std::span<const std::string> assignments) {
    api::Request request = command_.request;
    std::vector<uint32_t> result;
    try {
      if (!assignments.empty()) api::specialize_first(request.recipe, assignments);
      result = optimize(binary, request);
      if (command_.check_flags) check(binary, result, request.recipe);
    } catch (const Error& error) {
      outcome_.is_unchecked = dynamic_cast<const UncheckedError*>(&error) != nullptr;
      throw Error(input_name(outcome_.input) + purpose(command_, outcome_) + ": " + error.what());
    }
    store_module(outcome_.output, api::as_bytes(result),
                 {.waits_for_reader = !is_in_batch_, .source = outcome_.input.c_str()});
    outcome_.before.bytes = binary.size();
    outcome_.after.bytes = api::as_bytes(result).size();
    if (!is_measured_) return;
    outcome_.before.instructions = count_instructions(api::host_words(binary));
    outcome_.after.instructions = count_instructions(result);
  }

 private:
  /// A specialized result can equal only an input that has the same values.
  void check(std::string_view binary, std::span<const uint32_t> result,
             spirv::Recipe recipe) const {
    recipe.settings.on_remark = nullptr;
    const auto sets_values = [](const spirv::Step& step) {
      return api::is_specialization(step) || step.pass->name == "--set-spec-const-default-value";
    };
    spirv::Recipe specializing{.reading = recipe.reading};
    std::ranges::copy_if(recipe.steps, back_inserter(specializing.steps), sets_values);
    std::vector<uint32_t> specialized;
    if (std::erase_if(recipe.steps, sets_values) > 0) {
      specialized = spirv::optimize(binary, specializing);
      binary = api::as_bytes(specialized);
    }
    check_result(binary, result, recipe, *command_.check_flags);
  }

  std::vector<uint32_t> optimize(std::string_view binary, api::Request& request) {
    if (command_.prints_remarks || keeps_code_) {
      request.recipe.settings.on_remark = [this](const spirv::Remark& remark) {
        outcome_.remarks.push_back(remark);
      };
    }
    const bool is_watched = is_measured_ || command_.prints_times || command_.validates_each_step;
    if (!is_watched) return api::run(binary, request, {}, parsed_);

    if (command_.prints_times) times_.emplace();
    const std::vector<spirv::Step>& steps = request.recipe.steps;
    outcome_.cpu_seconds = -api::thread_seconds();
    const auto observer = [&](const spirv::Step* step, spirv::Module& module) {
      observe(step, step == (steps.empty() ? nullptr : &steps.back()), module);
    };
    std::vector<uint32_t> result = api::run(binary, request, observer, parsed_);
    outcome_.cpu_seconds += api::thread_seconds();
    if (times_) {
      times_->add_row("write");
      outcome_.time_report = times_->text();
    }
    return result;
  }

  /// The time that this takes is charged to no pass.
  void observe(const spirv::Step* step, bool is_last, spirv::Module& module) {
    if (times_) times_->add_row(step != nullptr ? step->pass->name : "read");
    const double start = api::thread_seconds();
    if (keeps_code_ && step == nullptr) outcome_.code_before = spirv::print_module(module);
    if (keeps_code_ && is_last) outcome_.code_after = spirv::print_module(module);
    if (command_.validates_each_step && step != nullptr) {
      validate(api::as_bytes(spirv::write_snapshot(module)), command_.request.recipe.target_env,
               command_.validator_flags, "not valid after " + std::string(step->pass->name) + ": ");
    }
    outcome_.cpu_seconds -= api::thread_seconds() - start;
    if (times_) times_->restart();
  }

  const CommandLine& command_;
  const spirv::Module* parsed_;  ///< The input, where variants share it.
  Outcome& outcome_;
  const bool is_in_batch_;
  const bool is_measured_;
  const bool keeps_code_;
  std::optional<api::TimeReport> times_;
};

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
  const std::string& target_env = command.request.recipe.target_env;
  std::vector<Outcome> outcomes(1, {job.input, job.output, job.error});
  if (!job.error.empty()) return outcomes;
  std::string binary;
  std::unique_ptr<spirv::Module> parsed;
  const auto load = [&] {
    binary = load_module(job.input, target_env);
    if (command.validates_input) {
      validate(binary, target_env, command.validator_flags,
               input_name(job.input) + ": not valid: ");
    }
    if (command.variants.empty()) return;
    try {
      parsed = spirv::read_module(binary, command.request.recipe.reading);
    } catch (const Error& error) {
      throw Error(input_name(job.input) + ": " + error.what());
    }
  };
  if (!succeeds(outcomes.front(), load)) return outcomes;

  const auto write = [&](Outcome& outcome, std::span<const std::string> assignments) {
    succeeds(outcome, [&] { Run(command, job, parsed.get(), outcome).write(binary, assignments); });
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
