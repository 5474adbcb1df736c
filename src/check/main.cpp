#include <algorithm>
#include <filesystem>
#include <iostream>
#include <vector>

#include "check/comparison.h"
#include "support/error.h"

namespace whittle::check {
namespace {

namespace fs = std::filesystem;

struct Pair {
  /// The path below the two folders, or nothing for a single pair.
  std::string name;
  std::string first;
  std::string second;
};

std::vector<Pair> list_pairs(const Options& options) {
  if (fs::is_directory(options.first) != fs::is_directory(options.second)) {
    for (const std::string& path : {options.first, options.second}) {
      if (!fs::exists(path)) throw Error("there is no folder '" + path + "'");
    }
    throw Error("give two modules or two folders, not '" + options.first + "' and '" +
                options.second + "'");
  }
  if (!fs::is_directory(options.first)) return {{"", options.first, options.second}};
  std::vector<Pair> pairs;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(options.first)) {
    if (entry.path().extension() != ".spv" || entry.is_directory()) continue;
    const fs::path name = entry.path().lexically_relative(options.first);
    pairs.push_back({name, entry.path(), options.second / name});
  }
  if (pairs.empty()) throw Error("there is no .spv file in " + options.first);
  std::ranges::sort(pairs, {}, &Pair::name);
  return pairs;
}

Verdict check(const Options& options) {
  const std::vector<Pair> pairs = list_pairs(options);
  Checker checker(options);
  Verdict worst = Verdict::kSame;
  run_isolated(
      pairs.size(),
      [&](size_t index, Watchdog& watchdog) {
        return checker.compare(pairs[index].first, pairs[index].second, watchdog);
      },
      [&](size_t index, const Result& result) {
        worst = std::max(worst, result.verdict);
        const std::string& name = pairs[index].name;
        std::cout << name << (name.empty() ? "" : ": ") << to_string(result.verdict) << ": "
                  << result.detail << '\n'
                  << std::flush;
      });
  return worst;
}

}  // namespace
}  // namespace whittle::check

int main(int argc, char** argv) {
  using namespace whittle::check;
  try {
    return exit_status(check(parse_options(argc, argv)));
  } catch (const std::exception& error) {
    std::cerr << "whittle check: " << error.what() << '\n';
    return exit_status(Verdict::kNotRun);
  }
}
