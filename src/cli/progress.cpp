#include "cli/progress.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <string>

#include "platform/console.h"

namespace whittle::cli {
namespace {

constexpr size_t kBarWidth = 30;
constexpr std::chrono::milliseconds kDrawingInterval{80};

}  // namespace

Progress::Progress(size_t total) : total_(total), is_terminal_(are_diagnostics_on_terminal()) {}

void Progress::show(size_t done) {
  if (!is_terminal_ || Clock::now() < next_drawing_) return;
  next_drawing_ = Clock::now() + kDrawingInterval;
  std::string bar(kBarWidth * std::min(done, total_) / total_, '#');
  bar.resize(kBarWidth, ' ');
  const std::string line = "[" + bar + "] " + std::to_string(done) + "/" + std::to_string(total_);
  print_diagnostic("\r" + line);
  shown_width_ = line.size();
}

// Blanks erase the bar, since the console of Windows knows no escape sequences by default.
void Progress::hide() {
  if (shown_width_ > 0) print_diagnostic("\r" + std::string(shown_width_, ' ') + "\r");
  shown_width_ = 0;
}

void Progress::summarize(const Totals& totals) {
  if (!is_terminal_) return;
  hide();
  const std::chrono::duration<double> elapsed = Clock::now() - start_;
  std::array<char, 160> line{};
  std::snprintf(line.data(), line.size(), "%zu module%s written in %.2f s, %.1f kB to %.1f kB",
                totals.succeeded, totals.succeeded == 1 ? "" : "s", elapsed.count(),
                1e-3 * static_cast<double>(totals.before.bytes),
                1e-3 * static_cast<double>(totals.after.bytes));
  const std::string failures =
      totals.failed > 0 ? "; " + std::to_string(totals.failed) + " failed" : "";
  print_diagnostic(line.data() + failures + "\n");
}

}  // namespace whittle::cli
