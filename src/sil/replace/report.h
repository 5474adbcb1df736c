#pragma once

#include <string>
#include <vector>

namespace whittle::sil {

struct KeptFunction {
  std::string name;
  std::string place;  ///< `file:line:column`, or empty.
  std::string cause;
};

/// What became of one module's functions.
struct ModuleReport {
  std::string module = {};
  bool is_optimizing = false;
  size_t functions = 0;
  std::vector<std::string> replaced = {};
  std::vector<KeptFunction> kept =
      {};                   ///< Those that Whittle had to leave. It left others by choice.
  std::string cause = {};   ///< Why it had to leave all of them.
  bool has_failed = false;  ///< The module was not built, for that cause.
  /// The failure may be one of single functions, which the whole module's text does not have.
  bool may_need_whole_text = false;
};

/// Reports go from the processes that compile modules to the command, as files in a folder.
void save_report(const ModuleReport& report, const std::string& folder);
std::vector<ModuleReport> load_reports(const std::string& folder);

/// A line for the module, and one for each cause. `is_verbose` lists every function.
std::string summarize(const ModuleReport& report, bool is_verbose);

}  // namespace whittle::sil
