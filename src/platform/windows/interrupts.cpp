#include "platform/interrupts.h"

#include <atomic>

#include "platform/windows/win32.h"

namespace whittle {
namespace {

constinit std::atomic<bool> is_deferring = false;
constinit std::atomic<bool> is_noted = false;
/// Each writer of a file shares it. Whoever ends the process takes it alone, and keeps it.
constinit SRWLOCK writing = SRWLOCK_INIT;

/// Windows calls it on a thread of its own, and ends the process unless it returns true.
BOOL WINAPI on_console_event(DWORD event) {
  const bool is_key = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
  if (is_key && is_deferring && !is_noted.exchange(true)) return TRUE;
  AcquireSRWLockExclusive(&writing);
  ExitProcess(STATUS_CONTROL_C_EXIT);
}

void watch_console() {
  [[maybe_unused]] static const BOOL once = SetConsoleCtrlHandler(on_console_event, TRUE);
}

}  // namespace

InterruptsHeld::InterruptsHeld() {
  watch_console();
  AcquireSRWLockShared(&writing);
}

InterruptsHeld::~InterruptsHeld() { ReleaseSRWLockShared(&writing); }

void defer_interrupts() {
  is_deferring = true;
  watch_console();
}

bool is_interrupted() { return is_noted; }

void end_if_interrupted() {
  if (is_noted) ExitProcess(STATUS_CONTROL_C_EXIT);
}

}  // namespace whittle
