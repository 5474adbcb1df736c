#include "sil/lint/command.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <filesystem>
#include <tuple>

#include <fmt/core.h>

#include "platform/files.h"
#include "platform/folders.h"
#include "platform/paths.h"
#include "platform/resources.h"
#include "sil/autodiff/library.h"
#include "sil/lint/baseline.h"
#include "sil/lint/report.h"

namespace whittle::sil::lint {
namespace {

Rules rules_named(const std::vector<std::string>& names) {
  Rules rules;
  rules[static_cast<size_t>(Rule::BufferCopy)] = names.empty();
  for (const std::string& name : names) {
    for (size_t rule = 0; rule < rules.size(); ++rule) {
      if (name == "all" || name == kRuleNames[rule]) rules.set(rule);
    }
  }
  return rules;
}

Target target_of_files(const LintCommand& command) {
  const PackageOptions& package = command.package;
  if (!package.targets.empty() || !package.scratch_path.empty() || !package.swiftpm_flags.empty())
    throw Error("--target, --scratch-path and --swiftpm-flag are for a package's folder");
  Target target{.module_name = command.swift.module_name, .flags = {"-O"}};
  for (const std::string& source : command.swift.sources) {
    if (is_folder(source))
      throw Error(source + " is a folder; name one package, or Swift files alone");
    if (!source.ends_with(".swift"))
      throw Error(source + " is neither a .swift file nor a package's folder");
    target.sources.push_back(as_operand(source));
  }
  target.own_sources = target.sources;
  const std::vector<std::string> flags = with_whittle_diff(command.swift).swiftc_flags;
  target.flags.insert(target.flags.end(), flags.begin(), flags.end());
  return target;
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::vector<TargetReport> check_all(std::span<const Target> targets, Rules rules, size_t jobs,
                                    bool shows_progress) {
  std::vector<TargetReport> reports(targets.size());
  std::vector<std::exception_ptr> errors(targets.size());
  std::atomic<size_t> next = 0;
  std::atomic<size_t> done = 0;
  run_on_threads(std::min(jobs > 0 ? jobs : usable_cores(), targets.size()), [&] {
    for (size_t index = next++; index < targets.size(); index = next++) {
      try {
        reports[index] = check_target(targets[index], rules);
      } catch (...) {
        errors[index] = std::current_exception();
      }
      if (shows_progress)
        fmt::print(stderr, "[{}/{}] Checked {}\n", ++done, targets.size(),
                   targets[index].module_name);
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
  return reports;
}

/// SwiftPM's paths are absolute. Relative ones are shorter, and are what code review tools expect.
void shorten_paths(Finding& finding) {
  const auto shorten = [](Location& location) {
    location.file = path_below_current_folder(location.file).value_or(location.file);
  };
  shorten(finding.location);
  shorten(finding.loop);
  for (std::optional<Note>* note : {&finding.in_callee, &finding.owner, &finding.sharing}) {
    if (*note) shorten((*note)->location);
  }
}

void rank(std::vector<Finding>& findings) {
  std::ranges::sort(findings, {}, [](const Finding& finding) {
    // An allocation costs more than a check, and that more than a retain.
    return std::tuple(finding.cost, -int64_t{finding.loop_depth}, -static_cast<int>(finding.rule),
                      -int64_t{finding.count}, std::string_view(finding.location.file),
                      finding.location.line);
  });
}

std::string describe(const Summary& summary, size_t findings) {
  std::string text =
      fmt::format("{} in {} of {}", counted(findings, "finding"), counted(summary.loops, "loop"),
                  counted(summary.functions, "function"));
  if (summary.in_baseline > 0)
    text += fmt::format("; {} more in the baseline", summary.in_baseline);
  if (summary.silenced > 0) text += fmt::format("; {} silenced", summary.silenced);
  if (summary.skipped > 0)
    text += fmt::format("; {} skipped", counted(summary.skipped, "function"));
  return text;
}

}  // namespace

int LintCommand::run() const {
  const std::optional<Baseline> known =
      baseline.empty() ? std::nullopt : std::optional(Baseline(baseline));
  for (const std::string* written : {&output, &new_baseline}) {
    if (written->ends_with(".swift"))
      throw Error(*written + " is a Swift file, and no place for a report");
  }
  std::error_code is_missing;
  if (std::filesystem::equivalent(baseline, output, is_missing))
    throw Error(output +
                " is the baseline, and no place for a report; renew it with --write-baseline");
  const bool is_package = swift.sources.size() == 1 && is_folder(swift.sources.front());
  if (is_package && swift.module_name != SwiftOptions().module_name)
    throw Error("--module-name is for Swift files; choose a package's module with --target");
  const std::vector<Target> targets =
      is_package ? build_package(swift.sources.front(), package, swift.swiftc_flags, !is_quiet)
                 : std::vector{target_of_files(*this)};

  Summary summary{.targets = targets.size()};
  std::vector<Finding> findings;
  for (TargetReport& report :
       check_all(targets, rules_named(rules), package.jobs, is_package && !is_quiet)) {
    summary.functions += report.functions;
    summary.loops += report.loops;
    summary.skipped += report.skipped.size();
    for (const std::string& skipped : report.skipped) {
      if (!is_quiet) fmt::print(stderr, "note: skipped {}\n", skipped);
    }
    std::ranges::move(report.findings, std::back_inserter(findings));
  }
  if (is_package) std::ranges::for_each(findings, shorten_paths);
  rank(findings);

  Sources sources;
  summary.silenced =
      std::erase_if(findings, [&](const Finding& finding) { return sources.is_silenced(finding); });
  if (!new_baseline.empty()) write_file(new_baseline, as_json(findings, summary, sources));
  if (known) {
    const size_t all = findings.size();
    known->remove_from(findings, sources);
    summary.in_baseline = all - findings.size();
  }
  write_file(output, json    ? as_json(findings, summary, sources)
                     : sarif ? as_sarif(findings, sources)
                             : as_text(findings, sources));
  if (!is_quiet) fmt::print(stderr, "{}\n", describe(summary, findings.size()));
  if (!is_quiet && !is_package && summary.loops == 0) {
    fmt::print(stderr,
               "note: swiftc removes the functions that are neither public nor called; "
               "--swiftc-flag=-enable-testing keeps the internal ones\n");
  }
  return findings.empty() || !new_baseline.empty() ? 0 : 1;
}

}  // namespace whittle::sil::lint
