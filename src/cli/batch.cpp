#include "cli/batch.h"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <tuple>

#include "api/spec_names.h"
#include "cli/clashes.h"
#include "cli/job_source.h"
#include "cli/module_files.h"
#include "cli/progress.h"
#include "platform/console.h"
#include "platform/file_identity.h"
#include "platform/files.h"
#include "platform/folders.h"
#include "platform/interrupts.h"
#include "platform/paths.h"
#include "platform/resources.h"
#include "support/error.h"

namespace whittle::cli {
namespace {

// Outcomes wait in memory for their turn, so threads may get only this far ahead of a slow module.
constexpr size_t kMaxWaitingJobs = 4096;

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

/// Reads inputs until it has met each specialization constant that the command names.
std::vector<std::string> spec_names_in_inputs(const CommandLine& command) {
  api::SpecNameSearch search(command.request);
  for (const Variant& variant : command.variants) search.add(variant.assignments);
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

class Batch {
 public:
  Batch(const CommandLine& command, Results& results, size_t job_count)
      : command_(command), results_(results), source_(command), progress_(job_count) {}

  /// Returns how many jobs were run.
  size_t run(size_t threads) {
    progress_.show(0);
    run_on_threads(threads, [this] { work(); });
    progress_.summarize(results_.totals());
    if (fault_) std::rethrow_exception(fault_);
    return delivered_;
  }

 private:
  void work() {
    std::string last_folder;
    try {
      while (const std::optional<Job> job = take_job()) {
        const std::string folder = folder_of(job->output);
        // If this fails, writing the file will say why.
        if (folder != last_folder) std::ignore = make_folders(folder);
        last_folder = folder;
        deliver(job->index, run_job(command_, *job));
      }
    } catch (...) {
      const std::lock_guard lock(mutex_);
      fault_ = std::current_exception();
      has_room_.notify_all();
    }
  }

  std::optional<Job> take_job() {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [&] { return waiting_.size() < kMaxWaitingJobs || fault_; });
    if (fault_ || is_interrupted()) return std::nullopt;
    return source_.next();
  }

  void deliver(size_t index, std::vector<Outcome> outcomes) {
    const std::lock_guard lock(mutex_);
    waiting_.emplace(index, std::move(outcomes));
    for (; !waiting_.empty() && waiting_.begin()->first == delivered_; ++delivered_) {
      for (const Outcome& outcome : waiting_.begin()->second) {
        if (results_.prints(outcome)) progress_.hide();
        results_.add(outcome);
      }
      waiting_.erase(waiting_.begin());
    }
    progress_.show(delivered_ + waiting_.size());
    has_room_.notify_all();
  }

  const CommandLine& command_;
  std::mutex mutex_;  ///< Guards all below.
  std::condition_variable has_room_;
  Results& results_;
  JobSource source_;
  Progress progress_;
  std::map<size_t, std::vector<Outcome>> waiting_;
  size_t delivered_ = 0;
  std::exception_ptr fault_;
};

}  // namespace

size_t thread_count(const CommandLine& command, size_t job_count) {
  if (!kHasThreads && command.jobs > 1) {
    print_diagnostic("whittle: warning: whittle for WebAssembly has only one thread\n");
    return 1;
  }
  return std::min(command.jobs != 0 ? command.jobs : usable_cores(), job_count);
}

bool is_batch(const CommandLine& command) {
  const std::string& input = command.inputs.front();
  return command.inputs.size() > 1 || !command.variants.empty() || input.starts_with('@') ||
         file_name(command.output).empty() || (input != "-" && is_folder(input)) ||
         (command.output != "-" && is_folder(command.output));
}

void run_batch(CommandLine command, Results& results) {
  const size_t job_count = count_independent_jobs(command);
  if (job_count > 1) command.request.settings.optional_spec_names = spec_names_in_inputs(command);
  make_output_folder(command);
  defer_interrupts();
  const size_t done = Batch(command, results, job_count).run(thread_count(command, job_count));
  if (is_interrupted() && done < job_count) results.add_skipped(job_count - done);
}

}  // namespace whittle::cli
