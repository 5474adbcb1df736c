#include "cli/batch.h"

#include <algorithm>
#include <memory>
#include <tuple>

#include "api/spec_names.h"
#include "cli/clashes.h"
#include "cli/job_source.h"
#include "cli/module_files.h"
#include "cli/tasks.h"
#include "platform/file_identity.h"
#include "platform/files.h"
#include "platform/folders.h"
#include "platform/interrupts.h"
#include "platform/paths.h"
#include "platform/resources.h"
#include "support/error.h"

namespace whittle::cli {
namespace {

/// Reads inputs until it has met each specialization constant that the command names.
std::vector<std::string> spec_names_in_inputs(const CommandLine& command) {
  api::SpecNameSearch search(command.request);
  search.add(command.variants.keys());
  JobSource source(command);
  FileIdentifier files;
  while (!search.is_done()) {
    const std::optional<Job> job = source.next();
    if (!job) break;
    // A pipe can be read only once.
    if (!job->error.empty() || job->input == "-" || !files.identify(job->input)) continue;
    try {
      search.look_in(load_module(job->input, command.request.target_env).binary);
    } catch (const Error&) {
      // The input's own job reports this.
      continue;
    }
  }
  return search.found();
}

/// Cuts each job into tasks of a few variants.
class BatchTasks {
 public:
  BatchTasks(const CommandLine& command, size_t job_count)
      : command_(command), source_(command), next_variant_(command.variants.size()) {
    // Threads that share a job wait for one of them to read its input, so a task is as large as
    // keeps all threads busy. An interrupt waits for whole tasks, which limits their size.
    constexpr uint64_t kTasksForThread = 4;
    constexpr uint64_t kMostVariantsInTask = 16;
    const uint64_t outputs = uint64_t{job_count} * command.variants.size();
    const size_t threads = command.jobs != 0 ? command.jobs : usable_cores();
    variants_in_task_ = static_cast<size_t>(
        std::clamp<uint64_t>(outputs / (kTasksForThread * threads), 1, kMostVariantsInTask));
  }

  size_t count_in_job() const {
    return (command_.variants.size() + variants_in_task_ - 1) / variants_in_task_;
  }

  Task next() {
    const size_t variant_count = command_.variants.size();
    if (next_variant_ == variant_count) {
      std::optional<Job> job = source_.next();
      if (!job) return {};
      const std::string folder = folder_of(job->output);
      // If this fails, writing the file will say why.
      if (folder != last_folder_) std::ignore = make_folders(folder);
      last_folder_ = folder;
      runner_ = std::make_shared<JobRunner>(command_, std::move(*job));
      next_variant_ = 0;
    }
    const size_t first = next_variant_;
    const size_t end = next_variant_ = std::min(first + variants_in_task_, variant_count);
    // The job's last task takes the runner along, so that the input leaves memory with it.
    return [runner = end == variant_count ? std::exchange(runner_, nullptr) : runner_, first, end] {
      return runner->run(first, end);
    };
  }

 private:
  const CommandLine& command_;
  JobSource source_;
  std::string last_folder_;
  std::shared_ptr<JobRunner> runner_;
  size_t next_variant_;
  size_t variants_in_task_ = 1;
};

}  // namespace

void make_output_folder(const CommandLine& command) {
  const std::string& path = command.output;
  if (!is_folder(path) && (is_standard_output(path) || is_module_name(path))) {
    // A flag typed without its dashes is taken for a second input, so the message names the inputs.
    const std::vector<std::string>& inputs = command.inputs;
    const std::string cause = inputs.size() > 1
                                  ? "'" + inputs[0] + "' and '" + inputs[1] + "' are both inputs"
                                  : "this command writes several files";
    throw Error(cause + ", so -o must name a folder, not " + path);
  }
  const std::error_code error = make_folders(path);
  if (error) throw Error("cannot make the folder " + path + ": " + error.message());
}

bool is_batch(const CommandLine& command) {
  const std::string& input = command.inputs.front();
  return command.inputs.size() > 1 || command.variants.are_given() || input.starts_with('@') ||
         file_name(command.output).empty() || (input != "-" && is_folder(input)) ||
         (command.output != "-" && is_folder(command.output));
}

void run_batch(CommandLine command, Results& results) {
  const size_t job_count = count_independent_jobs(command);
  if (job_count > 1) command.request.settings.optional_spec_names = spec_names_in_inputs(command);
  make_output_folder(command);
  BatchTasks tasks(command, job_count);
  const size_t task_count = job_count * tasks.count_in_job();
  const size_t done =
      run_tasks(command, task_count, [&] { return tasks.next(); }, results) / tasks.count_in_job();
  if (is_interrupted() && done < job_count) results.add_skipped(job_count - done);
}

}  // namespace whittle::cli
