#include "cli/tasks.h"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>

#include "cli/progress.h"
#include "platform/console.h"
#include "platform/interrupts.h"
#include "platform/resources.h"

namespace whittle::cli {
namespace {

// Outcomes wait in memory for their turn, so threads may get only this far ahead of a slow module.
constexpr size_t kMaxWaitingOutcomes = 4096;
constexpr uint64_t kMaxWaitingBytes = 64 << 20;

uint64_t bytes_held_by(const Outcome& outcome) {
  return outcome.binaries ? outcome.binaries->input.size() + outcome.binaries->output.size() : 0;
}

class TaskQueue {
 public:
  TaskQueue(const std::function<Task()>& next_task, Results& results, size_t task_count)
      : next_task_(next_task), results_(results), progress_(task_count) {}

  size_t run(size_t threads) {
    progress_.show(0);
    run_on_threads(threads, [this] { work(); });
    progress_.hide();
    results_.print_held_remarks();
    progress_.summarize(results_.totals());
    if (fault_) std::rethrow_exception(fault_);
    return delivered_;
  }

 private:
  void work() {
    try {
      size_t index = 0;
      while (const Task task = take(index)) deliver(index, task());
    } catch (...) {
      const std::lock_guard lock(mutex_);
      fault_ = std::current_exception();
      has_room_.notify_all();
    }
  }

  Task take(size_t& index) {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [&] {
      return (waiting_outcomes_ < kMaxWaitingOutcomes && waiting_bytes_ < kMaxWaitingBytes) ||
             fault_;
    });
    if (fault_ || is_interrupted()) return {};
    Task task = next_task_();
    if (task) index = taken_++;
    return task;
  }

  void deliver(size_t index, std::vector<Outcome> outcomes) {
    const std::lock_guard lock(mutex_);
    waiting_outcomes_ += outcomes.size();
    for (const Outcome& outcome : outcomes) waiting_bytes_ += bytes_held_by(outcome);
    waiting_.emplace(index, std::move(outcomes));
    for (; !waiting_.empty() && waiting_.begin()->first == delivered_; ++delivered_) {
      for (const Outcome& outcome : waiting_.begin()->second) {
        if (results_.prints(outcome)) progress_.hide();
        results_.add(outcome);
        --waiting_outcomes_;
        waiting_bytes_ -= bytes_held_by(outcome);
      }
      waiting_.erase(waiting_.begin());
    }
    progress_.show(delivered_ + waiting_.size());
    has_room_.notify_all();
  }

  std::mutex mutex_;  ///< Guards all below.
  std::condition_variable has_room_;
  const std::function<Task()>& next_task_;
  Results& results_;
  Progress progress_;
  std::map<size_t, std::vector<Outcome>> waiting_;
  size_t waiting_outcomes_ = 0;
  uint64_t waiting_bytes_ = 0;
  size_t taken_ = 0;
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

size_t run_tasks(const CommandLine& command, size_t task_count,
                 const std::function<Task()>& next_task, Results& results) {
  defer_interrupts();
  return TaskQueue(next_task, results, task_count).run(thread_count(command, task_count));
}

}  // namespace whittle::cli
