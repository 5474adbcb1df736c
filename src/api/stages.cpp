#include "api/stages.h"

#include <algorithm>
#include <memory>
#include <set>

#include "api/run.h"
#include "api/spec_names.h"
#include "spirv/binary/newer_module.h"
#include "spirv/binary/reader.h"
#include "spirv/binary/writer.h"
#include "spirv/stages/link_stages.h"
#include "support/float_environment.h"

namespace whittle::api {
namespace {

/// Constants only move forward and removals only backward, so a pipeline soon settles. Stopping
/// early is safe, since the stages fit each other after each step.
constexpr uint32_t kMaxLinkingSteps = 128;

void warn(StageModule& module, const std::string& message) {
  if (std::ranges::count(module.warnings, message) == 0) module.warnings.push_back(message);
}

/// Adds what a later run on the same module has found.
void add_findings(Findings& all, Findings later) {
  all.after = later.after;
  all.cpu_seconds += later.cpu_seconds;
  all.remarks.insert(all.remarks.end(), later.remarks.begin(), later.remarks.end());
  all.time_report += later.time_report;
}

/// Modules go from step to step as binaries, so that each run keeps the promises of `run`.
class PipelineRun {
 public:
  PipelineRun(std::span<StageModule> modules, const Request& request, const Watch& watch)
      : modules_(modules), request_(request), watch_(watch) {
    if (request.settings.packs_varyings && request.settings.preserve_interface) {
      throw Error("--pack-varyings changes the interface, which --preserve-interface forbids");
    }
  }

  void run() {
    allow_names_of_other_stages();
    const size_t optimization = add_full_optimization(request_);
    const std::span<const spirv::Step> steps = request_.steps;
    const std::span<const spirv::Step> first_steps = steps.first(optimization + 1);
    for (size_t i = 0; i < modules_.size(); ++i) {
      modules_[i].findings = run_steps(i, modules_[i].binary, first_steps);
    }
    request_.validation.is_skipped = true;

    const auto is_newer = [](const StageModule& module) {
      return module.findings.is_passed_through;
    };
    if (const auto newer = std::ranges::find_if(modules_, is_newer); newer != modules_.end()) {
      newer->warnings.emplace_back("so the stages of its pipeline are optimized apart");
    } else {
      link(first_steps.last(1));
    }
    // They begin with -O again, since that does more if it sees that debug information will go.
    const std::span<const spirv::Step> last_steps = steps.subspan(optimization);
    for (size_t i = 0; i < modules_.size() && last_steps.size() > 1; ++i) {
      continue_with(i, modules_[i].result, last_steps);
    }
  }

 private:
  void allow_names_of_other_stages() {
    SpecNameSearch search(request_);
    for (const StageModule& module : modules_) {
      try {
        if (!search.is_done()) search.look_in(module.binary);
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
        // Its own run will say what is wrong with it.
      }
    }
    std::ranges::copy(search.found(), std::back_inserter(request_.settings.optional_spec_names));
  }

  Findings run_steps(size_t index, std::string_view binary, std::span<const spirv::Step> steps) {
    StageModule& module = modules_[index];
    Request request = request_;
    request.steps.assign(steps.begin(), steps.end());
    request.warn = [&module](const std::string& message) { warn(module, message); };
    Findings findings;
    try {
      module.result = api::run(Input(binary), request, watch_, findings);
    } catch (const Error& error) {
      throw StageError(index, error.what());
    }
    return findings;
  }

  void continue_with(size_t index, const std::vector<uint32_t>& words,
                     std::span<const spirv::Step> steps) {
    add_findings(modules_[index].findings, run_steps(index, as_bytes(words), steps));
  }

  std::unique_ptr<spirv::Module> read(std::string_view binary, uint32_t least_room = 0) const {
    spirv::ReadOptions reading = request_.reading;
    reading.least_room = least_room;
    return spirv::read_module(binary, reading);
  }

  /// Finds the order of the stages, and checks them as the user wrote them: optimizing drops the
  /// inputs that are not read.
  void check_inputs() {
    std::vector<std::unique_ptr<spirv::Module>> owners;
    std::vector<spirv::Module*> read_modules;
    std::vector<std::string_view> names;
    for (const StageModule& module : modules_) {
      read_modules.push_back(owners.emplace_back(read(module.binary)).get());
      names.emplace_back(module.name);
    }
    order_ = spirv::order_stages(read_modules, names);
    const auto stage_at = [&](spirv::StagePlace place) {
      return spirv::ShaderStage(*read_modules[place.module_index], place.model,
                                names[place.module_index], request_.settings);
    };
    for (size_t i = 1; i < order_.size(); ++i) {
      spirv::ShaderStage producer = stage_at(order_[i - 1]);
      spirv::ShaderStage consumer = stage_at(order_[i]);
      spirv::check_stages_match(producer, consumer);
    }
  }

  void link(std::span<const spirv::Step> cleanup) {
    check_inputs();
    // By their later stage: the pairs in which one has changed since they were last linked.
    std::set<size_t> stale;
    for (size_t i = 1; i < order_.size(); ++i) stale.insert(i);
    for (uint32_t step = 0; step < kMaxLinkingSteps && !stale.empty(); ++step) {
      // What is unread goes from the last stage backward.
      const size_t i = stale.extract(*stale.rbegin()).value();
      const spirv::LinkChanges changes = link_pair(i, spirv::Linking::Simplify, cleanup);
      if (changes.has_changed_producer || changes.has_changed_consumer) stale.insert(i);
      if (changes.has_changed_producer && i > 1) stale.insert(i - 1);
      if (changes.has_changed_consumer && i + 1 < order_.size()) stale.insert(i + 1);
    }
    for (size_t i = 1; i < order_.size() && request_.settings.packs_varyings; ++i) {
      link_pair(i, spirv::Linking::Pack, cleanup);
    }
  }

  /// A module that is being linked, and the remarks on it.
  struct OpenModule {
    std::unique_ptr<spirv::Module> module;
    spirv::Settings settings;
    std::vector<spirv::Remark> remarks;
    std::vector<uint32_t> edited;  ///< Empty if linking has not changed it.
  };

  void open(size_t index, uint32_t least_room, OpenModule& opened) const {
    opened = {read(as_bytes(modules_[index].result), least_room), request_.settings, {}, {}};
    if (!watch_.keeps_remarks) return;
    opened.settings.on_remark = [&opened](const spirv::Remark& remark) {
      opened.remarks.push_back(remark);
    };
  }

  /// Returns whether the module is now another.
  bool close(size_t index, const OpenModule& opened, std::span<const spirv::Step> cleanup) {
    StageModule& module = modules_[index];
    std::ranges::copy(opened.remarks, std::back_inserter(module.findings.remarks));
    if (opened.edited.empty()) return false;
    const std::vector<uint32_t> before = module.result;
    continue_with(index, opened.edited, cleanup);
    return module.result != before;
  }

  spirv::LinkChanges link_pair(size_t position, spirv::Linking linking,
                               std::span<const spirv::Step> cleanup) {
    const spirv::StagePlace from = order_[position - 1];
    const spirv::StagePlace to = order_[position];
    const bool is_one_module = from.module_index == to.module_index;
    OpenModule first;
    OpenModule second;
    OpenModule& last = is_one_module ? first : second;
    spirv::with_enough_room([&](uint32_t least_room) {
      open(from.module_index, least_room, first);
      if (!is_one_module) open(to.module_index, least_room, second);
      spirv::ShaderStage producer(*first.module, from.model, modules_[from.module_index].name,
                                  first.settings);
      spirv::ShaderStage consumer(*last.module, to.model, modules_[to.module_index].name,
                                  last.settings);
      const spirv::LinkChanges changes = spirv::link_stages(producer, consumer, linking);
      if (changes.has_skipped_varyings) {
        warn(modules_[from.module_index],
             "what passes to " + modules_[to.module_index].name +
                 " is left as it is, since locations overlap or are not understood");
      }
      if (changes.has_changed_producer) first.edited = spirv::write_snapshot(*first.module);
      if (changes.has_changed_consumer) last.edited = spirv::write_snapshot(*last.module);
    });
    const bool has_changed_first = close(from.module_index, first, cleanup);
    return {has_changed_first,
            is_one_module ? has_changed_first : close(to.module_index, second, cleanup)};
  }

  std::span<StageModule> modules_;
  Request request_;
  const Watch& watch_;
  std::vector<spirv::StagePlace> order_;
};

}  // namespace

void run_stages(std::span<StageModule> modules, const Request& request, const Watch& watch) {
  if (modules.empty()) throw Error("a pipeline needs at least one stage");
  const DefaultFloatEnvironment float_environment;
  PipelineRun(modules, request, watch).run();
}

}  // namespace whittle::api
