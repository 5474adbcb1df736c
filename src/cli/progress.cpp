#include "cli/progress.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>

namespace whittle::cli {
namespace {

constexpr size_t kBarWidth = 30;
constexpr std::chrono::milliseconds kDrawingInterval{80};

}  // namespace

Progress::Progress(size_t total) : total_(total), is_terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::show(size_t done) {
  if (!is_terminal_ || Clock::now() < next_drawing_) return;
  next_drawing_ = Clock::now() + kDrawingInterval;
  std::string bar(kBarWidth * std::min(done, total_) / total_, '#');
  bar.resize(kBarWidth, ' ');
  std::fprintf(stderr, "\r[%s] %zu/%zu", bar.c_str(), done, total_);
  is_shown_ = true;
}

void Progress::hide() {
  if (is_shown_) std::fputs("\r\033[K", stderr);
  is_shown_ = false;
}

void Progress::summarize(const Totals& totals) {
  if (!is_terminal_) return;
  hide();
  const std::chrono::duration<double> elapsed = Clock::now() - start_;
  std::fprintf(stderr, "%zu module%s written in %.2f s, %.1f kB to %.1f kB", totals.succeeded,
               totals.succeeded == 1 ? "" : "s", elapsed.count(),
               1e-3 * static_cast<double>(totals.before.bytes),
               1e-3 * static_cast<double>(totals.after.bytes));
  if (totals.failed > 0) std::fprintf(stderr, "; %zu failed", totals.failed);
  std::fputc('\n', stderr);
}

}  // namespace whittle::cli
