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

std::vector<Pair> list_pairs(const std::string& first, const std::string& second) {
  if (fs::is_directory(first) != fs::is_directory(second)) {
    for (const std::string& path : {first, second}) {
      if (!fs::exists(path)) throw Error("there is no folder '" + path + "'");
    }
    throw Error("give two modules or two folders, not '" + first + "' and '" + second + "'");
  }
  if (!fs::is_directory(first)) return {{"", first, second}};
  std::vector<Pair> pairs;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(first)) {
    if (entry.path().extension() != ".spv" || entry.is_directory()) continue;
    const fs::path name = entry.path().lexically_relative(first);
    pairs.push_back({name, entry.path(), second / name});
  }
  if (pairs.empty()) throw Error("there is no .spv file in " + first);
  std::ranges::sort(pairs, {}, &Pair::name);
  return pairs;
}

Verdict check(const Options& options) {
  const bool is_pipeline = !options.against.empty();
  const std::vector<Pair> pairs =
      is_pipeline ? std::vector<Pair>(1) : list_pairs(options.paths[0], options.paths[1]);
  Checker checker(options);
  Verdict worst = Verdict::kSame;
  run_isolated(
      pairs.size(),
      [&](size_t index, Watchdog& watchdog) {
        if (is_pipeline) return checker.compare_pipelines(options.paths, options.against, watchdog);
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
