#include "platform/interrupts.h"

#include <atomic>
#include <chrono>

#include "platform/posix/deferred_signals.h"

namespace whittle {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kInterrupts[] = {SIGINT, SIGTERM, SIGHUP};
/// Signals this close together count as one, because the `timeout` program sends its signal twice:
/// to its child, and then to the whole process group.
constexpr std::chrono::milliseconds kEchoTime{50};

constinit std::atomic<int> first_signal = 0;
constinit std::atomic<Clock::rep> first_time = 0;

void end_by(int number) {
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void note_interrupt(int number) {
  const Clock::rep now = Clock::now().time_since_epoch().count();
  Clock::rep earlier = 0;
  if (first_time.compare_exchange_strong(earlier, now)) {
    first_signal = number;
  } else if (Clock::duration(now - earlier) > kEchoTime) {
    end_by(number);
  }
}

auto handler_of(int number) {
  struct sigaction action{};
  sigaction(number, nullptr, &action);
  return action.sa_handler;
}

}  // namespace

void defer_interrupts() {
  struct sigaction action{};
  action.sa_handler = note_interrupt;
  action.sa_flags = SA_RESTART;
  for (const int number : kInterrupts) {
    if (handler_of(number) != SIG_IGN) sigaction(number, &action, nullptr);
  }
}

bool is_interrupted() { return first_signal != 0; }

void end_if_interrupted() {
  if (is_interrupted()) end_by(first_signal);
}

sigset_t deferred_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : kInterrupts) {
    if (handler_of(number) == note_interrupt) sigaddset(&signals, number);
  }
  return signals;
}

}  // namespace whittle
