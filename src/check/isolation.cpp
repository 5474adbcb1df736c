#include "check/isolation.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "platform/linux/process.h"
#include "support/error.h"

namespace whittle::check {

/// A result in a fixed size, which can lie in shared memory and travel as one message.
struct Watchdog::State {
  Verdict verdict;
  uint32_t timeout_seconds;
  char detail[8192];

  void set(Verdict new_verdict, std::string_view text) {
    verdict = new_verdict;
    detail[text.copy(detail, sizeof(detail) - 1)] = '\0';
  }
};

namespace {

using Record = Watchdog::State;

/// When CPU time is counted, a driver that merely waits is ended after this many time-outs.
constexpr uint32_t kClockAllowance = 30;

[[noreturn]] void throw_system_error(const char* action) {
  throw Error("cannot " + std::string(action) + ": " + std::strerror(errno));
}

/// The default action of either timer's signal ends the process.
void set_timer(decltype(ITIMER_REAL) which, uint32_t seconds) {
  const itimerval timer = {.it_value = {.tv_sec = seconds}};
  setitimer(which, &timer, nullptr);
}

void work(size_t first, size_t count, const Job& job, Watchdog watchdog, int socket) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core_file = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  // What a driver prints must not mix with the results.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  for (size_t index = first; index < count; ++index) {
    Record record = {};
    try {
      const Result result = job(index, watchdog);
      record.set(result.verdict, result.detail);
    } catch (const std::exception& error) {
      record.set(Verdict::kNotRun, error.what());
    }
    // The next job waits for an answer, so that the parent is done with the shared record.
    set_timer(ITIMER_REAL, 0);
    set_timer(ITIMER_PROF, 0);
    char answer = 0;
    if (send(socket, &record, sizeof(record), 0) < 0 || recv(socket, &answer, 1, 0) <= 0) break;
  }
}

std::string describe_end(int signal, uint32_t timeout_seconds) {
  if (signal == 0) return "ended the driver's process";
  if (signal == SIGALRM || signal == SIGPROF) {
    return "did not finish in " + std::to_string(timeout_seconds) + " s (see --timeout)";
  }
  return "crashed the driver (" + std::string(strsignal(signal)) + ")";
}

}  // namespace

void Watchdog::begin_step(Verdict verdict, std::string_view context, uint32_t timeout_seconds) {
  state_.set(verdict, context);
  state_.timeout_seconds = timeout_seconds;
  set_timer(ITIMER_REAL, counts_cpu_time_ ? timeout_seconds * kClockAllowance : timeout_seconds);
  if (counts_cpu_time_) set_timer(ITIMER_PROF, timeout_seconds);
}

void run_isolated(size_t count, const Job& job, const Report& report) {
  void* shared =
      mmap(nullptr, sizeof(Record), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw_system_error("map memory");
  Record& step = *static_cast<Record*>(shared);

  for (size_t next = 0; next < count;) {
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets) != 0) throw_system_error("open a channel");
    const int ours = sockets[0];
    const int theirs = sockets[1];
    step.set(Verdict::kNotRun, "the checker");
    const pid_t child = fork_process([&] { work(next, count, job, Watchdog(step), theirs); });
    close(theirs);

    Record record = {};
    while (recv(ours, &record, sizeof(record), 0) == sizeof(record)) {
      report(next++, {record.verdict, record.detail});
      step.set(Verdict::kNotRun, "the checker");
      send(ours, "", 1, MSG_NOSIGNAL);
    }
    close(ours);
    const int signal = wait_for_process(child).signal;
    if (next < count) {
      report(next++,
             {step.verdict, step.detail + (" " + describe_end(signal, step.timeout_seconds))});
    }
  }
  munmap(shared, sizeof(Record));
}

}  // namespace whittle::check
