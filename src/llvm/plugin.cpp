#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/WithColor.h>

#include "llvm/folding.h"
#include "llvm/memory/subscripts.h"
#include "llvm/module_values.h"
#include "llvm/printer.h"
#include "llvm/versioning.h"

namespace whittle::plugin {
namespace {

/// The work on a pair of sets grows with the square of the threshold.
constexpr unsigned kMaxThreshold = 1024;

/// Returns false, and says why, if `text` is not a threshold.
bool parse_threshold(llvm::StringRef text, unsigned& threshold) {
  if (!text.getAsInteger(10, threshold) && threshold >= 1 && threshold <= kMaxThreshold)
    return true;
  llvm::WithColor::error(llvm::errs(), kPassName)
      << "max must be a number from 1 to " << kMaxThreshold << ", not '" << text << "'\n";
  return false;
}

struct ThresholdParser : llvm::cl::parser<unsigned> {
  using parser::parser;
  static bool parse(llvm::cl::Option&, llvm::StringRef, llvm::StringRef text, unsigned& threshold) {
    return !parse_threshold(text, threshold);
  }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): this is how LLVM registers an option.
llvm::cl::opt<unsigned, false, ThresholdParser> default_threshold(
    "whittle-values-max", llvm::cl::init(core::ValueSets::kDefaultThreshold),
    llvm::cl::desc("The size at which whittle-values gives up on a set of constants"));

constexpr const char* kMarksPassName = "whittle-mark-arrays";

/// The module flag that takes `-whittle-values-max` from a compilation to the link.
constexpr const char* kThresholdFlag = "whittle-values-max";

struct Options {
  /// Unset, the module's flag decides.
  std::optional<unsigned> threshold;
  bool versions = true;
  bool always_promotes = false;
  bool inliner_follows = true;
  bool link_follows = false;
  bool keeps_marks = false;

  Options() {
    if (default_threshold.getNumOccurrences() > 0) threshold = default_threshold;
  }
};

/// An option of the pass that has no value.
struct Switch {
  llvm::StringLiteral name;
  bool Options::* member;
  bool value;
};

constexpr std::array kSwitches = {
    Switch{"no-versioning", &Options::versions, false},
    Switch{"always-promote", &Options::always_promotes, true},
    Switch{"after-inlining", &Options::inliner_follows, false},
    Switch{"before-link", &Options::link_follows, true},
    Switch{"keep-marks", &Options::keeps_marks, true},
};

unsigned threshold_for(const llvm::Module& module, const Options& options) {
  if (options.threshold) return *options.threshold;
  const auto* flag =
      llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(module.getModuleFlag(kThresholdFlag));
  if (flag == nullptr) return default_threshold;
  return std::max<unsigned>(flag->getLimitedValue(kMaxThreshold), 1);
}

void print_options(llvm::raw_ostream& out, const Options& options) {
  llvm::ListSeparator separator(";");
  out << kPassName << "<";
  if (options.threshold) out << separator << "max=" << *options.threshold;
  for (const auto& [name, member, value] : kSwitches) {
    if (options.*member == value) out << separator << name;
  }
  out << ">";
}

class ValuesPass : public llvm::PassInfoMixin<ValuesPass> {
 public:
  explicit ValuesPass(Options options) : options_(options) {}

  static llvm::StringRef name() { return "WhittleValuesPass"; }

  void printPipeline(llvm::raw_ostream& out,
                     llvm::function_ref<llvm::StringRef(llvm::StringRef)>) const {
    print_options(out, options_);
  }

  llvm::PreservedAnalyses run(llvm::Module& module,
                              llvm::ModuleAnalysisManager& module_analyses) const {
    auto& analyses =
        module_analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager();
    if (options_.link_follows && options_.threshold) {
      module.setModuleFlag(llvm::Module::Max, kThresholdFlag, *options_.threshold);
    }
    const size_t added = add_array_marks(module);
    ModuleValues values(module, analyses, threshold_for(module, options_));
    const size_t removed = options_.keeps_marks ? 0 : remove_array_marks(module);
    const llvm::PreservedAnalyses preserved = optimize(module, values, analyses);
    return added == removed ? preserved : llvm::PreservedAnalyses::none();
  }

 private:
  llvm::PreservedAnalyses optimize(llvm::Module& module, ModuleValues& values,
                                   llvm::FunctionAnalysisManager& analyses) const {
    Estimates estimates(module, analyses, options_.inliner_follows);
    const PromotionCosts promotion_costs(estimates, options_.always_promotes);
    std::vector<Folding> foldings;
    for (llvm::Function& function : module) {
      if (function.isDeclaration()) continue;
      Folding folding(function, values.of(function), promotion_costs);
      folding.report();
      if (!folding.is_empty()) foldings.push_back(std::move(folding));
    }
    std::vector<Versioning> versionings;
    if (options_.versions) versionings = plan_versions(module, values, estimates, promotion_costs);
    if (foldings.empty() && versionings.empty()) return llvm::PreservedAnalyses::all();

    llvm::for_each(versionings, make_versions);
    for (const Folding& folding : foldings) {
      folding.apply();
      llvm::PreservedAnalyses preserved;
      if (!folding.changes_control_flow()) preserved.preserveSet<llvm::CFGAnalyses>();
      analyses.invalidate(folding.function(), preserved);
    }
    for (const Versioning& versioning : versionings) call_versions(versioning, analyses);

    // Each changed function has had its own analyses invalidated.
    llvm::PreservedAnalyses preserved;
    preserved.preserve<llvm::FunctionAnalysisManagerModuleProxy>();
    preserved.preserveSet<llvm::AllAnalysesOn<llvm::Function>>();
    return preserved;
  }

  Options options_;
};

struct ArrayMarksPass : llvm::PassInfoMixin<ArrayMarksPass> {
  static llvm::StringRef name() { return "WhittleArrayMarksPass"; }

  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) {
    return add_array_marks(module) == 0 ? llvm::PreservedAnalyses::all()
                                        : llvm::PreservedAnalyses::none();
  }
};

class ValuesPrinterPass : public llvm::PassInfoMixin<ValuesPrinterPass> {
 public:
  explicit ValuesPrinterPass(Options options) : options_(options) {}

  static llvm::StringRef name() { return "WhittleValuesPrinterPass"; }
  static bool isRequired() { return true; }

  void printPipeline(llvm::raw_ostream& out,
                     llvm::function_ref<llvm::StringRef(llvm::StringRef)>) const {
    out << "print<";
    print_options(out, options_);
    out << ">";
  }

  llvm::PreservedAnalyses run(llvm::Module& module,
                              llvm::ModuleAnalysisManager& module_analyses) const {
    auto& analyses =
        module_analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager();
    const size_t added = add_array_marks(module);
    ModuleValues values(module, analyses, threshold_for(module, options_));
    const size_t removed = remove_array_marks(module);
    print_values(module, values, llvm::errs());
    return added == removed ? llvm::PreservedAnalyses::all() : llvm::PreservedAnalyses::none();
  }

 private:
  Options options_;
};

/// Reads `whittle-values` or `whittle-values<a;b>`.
std::optional<Options> parse_options(llvm::StringRef text) {
  Options options;
  if (!text.consume_front(kPassName)) return std::nullopt;
  if (text.empty()) return options;
  if (!text.consume_front("<") || !text.consume_back(">")) return std::nullopt;
  for (llvm::StringRef option : llvm::split(text, ';')) {
    const auto known = std::ranges::find(kSwitches, option, &Switch::name);
    if (option.consume_front("max=")) {
      if (!parse_threshold(option, options.threshold.emplace())) return std::nullopt;
    } else if (known != kSwitches.end()) {
      options.*known->member = known->value;
    } else if (!option.empty()) {
      llvm::WithColor::error(llvm::errs(), kPassName)
          << "'" << option << "' is not an option; there are max=N, "
          << llvm::join(llvm::map_range(kSwitches, std::mem_fn(&Switch::name)), ", ") << "\n";
      return std::nullopt;
    }
  }
  return options;
}

bool parse_pass(llvm::StringRef text, llvm::ModulePassManager& passes,
                llvm::ArrayRef<llvm::PassBuilder::PipelineElement> nested) {
  if (!nested.empty()) return false;
  if (text == kMarksPassName) {
    passes.addPass(ArrayMarksPass());
    return true;
  }
  const bool prints = text.consume_front("print<");
  if (prints && !text.consume_back(">")) return false;
  const std::optional<Options> options = parse_options(text);
  if (!options) return false;
  if (prints) {
    passes.addPass(ValuesPrinterPass(*options));
  } else {
    passes.addPass(ValuesPass(*options));
  }
  return true;
}

enum class Place : uint8_t { BeforeInliner, AfterInliner, Link };

void add_pass(llvm::ModulePassManager& passes, llvm::OptimizationLevel level, Place place,
              llvm::ThinOrFullLTOPhase phase) {
  if (level == llvm::OptimizationLevel::O0) return;
  Options options;
  options.versions =
      place != Place::BeforeInliner && level.getSpeedupLevel() > 1 && !level.isOptimizingForSize();
  options.keeps_marks = phase == llvm::ThinOrFullLTOPhase::FullLTOPreLink;
  options.inliner_follows = place != Place::AfterInliner;
  options.link_follows = phase == llvm::ThinOrFullLTOPhase::FullLTOPreLink ||
                         phase == llvm::ThinOrFullLTOPhase::ThinLTOPreLink;
  passes.addPass(ValuesPass(options));
}

/// The first run gives the inliner direct calls and smaller callees. Versions wait for the second,
/// when the inliner has taken the functions that it wants. Under full LTO the second is at the
/// link.
void register_passes(llvm::PassBuilder& builder) {
  using llvm::ModulePassManager, llvm::OptimizationLevel, llvm::ThinOrFullLTOPhase;
  if (llvm::PassInstrumentationCallbacks* callbacks = builder.getPassInstrumentationCallbacks()) {
    callbacks->addClassToPassName(ValuesPass::name(), kPassName);
    callbacks->addClassToPassName(ArrayMarksPass::name(), kMarksPassName);
  }
  builder.registerPipelineParsingCallback(parse_pass);
  builder.registerPipelineStartEPCallback([](ModulePassManager& passes, OptimizationLevel level) {
    if (level != OptimizationLevel::O0) passes.addPass(ArrayMarksPass());
  });
  builder.registerPipelineEarlySimplificationEPCallback(
      [](ModulePassManager& passes, OptimizationLevel level, ThinOrFullLTOPhase phase) {
        add_pass(passes, level, Place::BeforeInliner, phase);
      });
  builder.registerOptimizerEarlyEPCallback(
      [](ModulePassManager& passes, OptimizationLevel level, ThinOrFullLTOPhase phase) {
        if (phase != ThinOrFullLTOPhase::FullLTOPreLink)
          add_pass(passes, level, Place::AfterInliner, phase);
      });
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [](ModulePassManager& passes, OptimizationLevel level) {
        add_pass(passes, level, Place::Link, ThinOrFullLTOPhase::FullLTOPostLink);
      });
}

}  // namespace
}  // namespace whittle::plugin

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "whittle", WHITTLE_VERSION, whittle::plugin::register_passes};
}
