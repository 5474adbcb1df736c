#include "sil/replace/module_build.h"

#include <cstdio>
#include <optional>

#include <fmt/core.h>

#include "platform/files.h"
#include "platform/linux/temporary_folder.h"
#include "sil/autodiff/differentiate.h"
#include "sil/driver/swiftc.h"
#include "sil/driver/swiftc_flags.h"
#include "sil/ir/scan.h"
#include "sil/replace/improvement.h"
#include "sil/replace/indirection.h"
#include "sil/replace/llvm_link.h"
#include "sil/replace/misreading.h"
#include "sil/replace/survey.h"
#include "sil/standalone/local_types.h"
#include "sil/text/lines.h"

namespace whittle::sil {
namespace {

/// These drop or renumber the entries of tables that the module's own code does not need.
constexpr std::string_view kPassesOnTables = "sil-deadfuncelim,late-deadfuncelim,prune-vtables";
/// These change a function's signature, or tell callers what its body does.
constexpr std::string_view kPassesOnContracts =
    "function-signature-opts,dead-arg-signature-opt,compute-side-effects,compute-escape-effects";
/// This takes a `let` to have the value that all initializers give it, which a derivative's has
/// not.
constexpr std::string_view kPassOnConstants = "let-properties-opt";

void require_success(const ProcessResult& result, std::string_view step) {
  if (!result.succeeded())
    throw Error(fmt::format("swiftc fails to {}\n{}", step, trim(result.diagnostics)));
}

bool has_placeholders(std::string_view sil) {
  for (Lines lines(sil); lines.advance();) {
    const size_t at = lines.raw().starts_with("sil ") ? find_outside(lines.code(), "@") : npos;
    if (at != npos && is_placeholder(name_at(lines.code(), at + 1))) return true;
  }
  return false;
}

class ModuleBuild {
 public:
  ModuleBuild(const FrontendJob& job, const PassOptions& options, ModuleReport& report)
      : job_(job), options_(options), report_(report) {}

  bool needs_derivatives() const { return needs_derivatives_; }

  bool run() {
    survey_ = survey(job_, folder_);
    if (!survey_) {
      report_.cause = "swiftc fails to print the module's SIL";
      return false;
    }
    needs_derivatives_ = has_placeholders(survey_->sil);
    report_.cause = SwiftcFlags(job_.flags()).explain_unsupported();
    if (!report_.cause.empty()) throw Error(report_.cause);
    // Differentiation itself fails in the same way on the whole text, unless it meets a local type.
    report_.may_need_whole_text = needs_derivatives_ && may_have_local_types(survey_->sil);
    try {
      improvement_.emplace(survey_->sil, job_, options_);
    } catch (const Error& error) {
      if (!report_.may_need_whole_text || std::string_view(error.what()).find("the type") == npos)
        throw;
      throw Error(fmt::format("{}\nnote: if that type is declared inside a function, move it out",
                              error.what()));
    }
    report_.may_need_whole_text = needs_derivatives_;

    reference_.emplace(read_file(survey_->llvm, kMaxModuleBytes));
    improvement_->keep_only_compiled(*reference_);
    const Names candidates = improvement_->find_candidates();
    Names replaced;
    if (!candidates.empty() || needs_derivatives_) {
      require_derivatives(improvement_->restrict_to(candidates, check_reading(candidates)));
      replaced = replace_improved();
    }
    improvement_->fill(report_, replaced, rejected_);
    if (!has_outputs_ && !job_.is_optimizing()) write_outputs(survey_->llvm, survey_->warnings);
    return has_outputs_;
  }

 private:
  /// Has swiftc read the functions back unchanged, and compares them with those of the sources.
  Causes check_reading(const Names& functions) const {
    ReadBack unchanged =
        read_back(job_, survey_->declarations, improvement_->original(),
                  {.exported = functions, .has_prespecializations = !job_.is_optimizing()},
                  survey_level(job_));
    Causes causes = std::move(unchanged.refused);
    const Misreadings misreadings(*reference_, *unchanged.llvm);
    for (const std::string& name : functions) {
      const std::string cause = causes.contains(name) ? "" : misreadings.explain(name);
      if (!cause.empty()) causes.emplace(name, cause);
    }
    return causes;
  }

  Names replace_improved() {
    const PatchContents contents = improvement_->make_patch();
    // A release build of swiftc otherwise takes SIL on trust.
    const ReadBack patch = read_back(job_, survey_->declarations, improvement_->improved(),
                                     contents, {"-sil-verify-all"});
    rejected_ = patch.refused;
    Names replaced = contents.exported;
    std::erase_if(replaced, [&](const std::string& name) { return rejected_.contains(name); });
    if (replaced.empty() && !needs_derivatives_) return {};

    std::string warnings = survey_->warnings;
    std::optional<LlvmModule> optimized;
    const std::string file = folder_.file(job_.module_name() + ".ll");
    if (job_.is_optimizing()) {
      const ProcessResult result = job_.run_to_llvm(flags_for_replacing(replaced), file);
      require_success(result, "compile the sources");
      warnings = result.diagnostics;
      optimized.emplace(read_file(file, kMaxModuleBytes));
    }
    const LlvmModule nothing;
    const Compilations compilations = {optimized ? &*optimized : &*reference_, patch.llvm.get(),
                                       optimized ? &*reference_ : &nothing};
    if (optimized) drop_slower(replaced, compilations);
    LinkRequest request = {.replaced = replaced, .undefined = {}, .module = job_.module_name()};
    for (const auto& [name, cause] : patch.refused) request.undefined.insert(name);
    const Resolution resolution = resolve_symbols(compilations, request);
    for (const auto& [name, lacked] : resolution.rejected) {
      const auto refusal = patch.refused.find(lacked);
      rejected_[name] = refusal == patch.refused.end()
                            ? fmt::format("it needs {}, which swiftc has not made", lacked)
                            : refusal->second;
      replaced.erase(name);
    }
    if (!resolution.incomplete.empty()) {
      require_derivatives(rejected_);
      throw Error(fmt::format("{} asks for a derivative that was not made", resolution.incomplete));
    }
    drop_unused(replaced, resolution);
    if (replaced.empty() && !needs_derivatives_) return {};
    write_file(file, link_llvm(compilations, resolution));
    write_outputs(file, warnings);
    return replaced;
  }

  /// Keeps swiftc's optimizer from relying on the old bodies of these functions. The passes that
  /// work on one function are turned off just for these, and the others for the whole module.
  Arguments flags_for_replacing(const Names& functions) const {
    Arguments flags;
    const auto add = [&](std::string_view option, std::string_view value) {
      flags.insert(flags.end(), {"-Xllvm", fmt::format("-{}={}", option, value)});
    };
    add("sil-disable-pass", kPassesOnTables);
    add("sil-disable-pass", kPassesOnContracts);
    for (const std::string& name : functions) {
      add("sil-disable-pass-only-function", name);
      if (!improvement_->may_be_inlined(name)) add("sil-inline-never-function", name);
    }
    if (needs_derivatives_) {
      add("sil-disable-pass", kPassOnConstants);
      // Other modules must not get copies of the old bodies.
      flags.emplace_back("-disable-cmo");
    }
    return flags;
  }

  void drop_slower(Names& replaced, const Compilations& compilations) {
    std::erase_if(replaced, [&](const std::string& name) {
      if (needs_derivatives_ || !is_more_indirect(name, compilations)) return false;
      rejected_[name] = "compiled apart from the module, it would make more indirect calls";
      return true;
    });
  }

  /// swiftc leaves a function out if its callers have all got copies of their own.
  void drop_unused(Names& replaced, const Resolution& resolution) {
    Names used = improvement_->required();
    for (const Choice choice : resolution.choices) {
      const std::string_view function = replaced_origin_of(choice.symbol->name, replaced);
      if (choice.origin == kPatch && !function.empty()) used.emplace(function);
    }
    used.merge(callees_of(improvement_->improved(), used, [](const Function&) { return true; }));
    std::erase_if(replaced, [&](const std::string& name) {
      if (used.contains(name)) return false;
      rejected_[name] = "swiftc has copied it into each caller, or nothing calls it";
      return true;
    });
  }

  /// All code goes into the first output. A driver that uses threads expects one for each source.
  void write_outputs(const std::string& llvm, const std::string& warnings) {
    require_success(job_.run_from_llvm(llvm, job_.outputs().front()), "compile the linked module");
    const auto others = std::span(job_.outputs()).subspan(1);
    if (!others.empty()) {
      const std::string file = folder_.file("empty.ll");
      write_file(file, fmt::format("source_filename = \"{}\"\n", job_.module_name()));
      require_success(job_.run_from_llvm(file, others.front()), "compile an empty module");
      for (const std::string& output : others.subspan(1))
        write_file(output, read_file(others.front()));
    }
    std::fputs(warnings.c_str(), stderr);
    has_outputs_ = true;
  }

  void require_derivatives(const Causes& lost) const {
    if (lost.empty()) return;
    const KeptFunction function = improvement_->describe(lost.begin()->first, lost.begin()->second);
    throw Error(fmt::format("{}: a derivative needs {}, which cannot be replaced: {}",
                            function.place, function.name, function.cause));
  }

  const FrontendJob& job_;
  const PassOptions& options_;
  ModuleReport& report_;
  const TemporaryFolder folder_;
  std::optional<Survey> survey_;
  std::optional<LlvmModule> reference_;
  std::optional<Improvement> improvement_;
  bool needs_derivatives_ = false;
  bool has_outputs_ = false;
  Causes rejected_;
};

}  // namespace

bool build_module(const FrontendJob& job, const PassOptions& options, ModuleReport& report) {
  ModuleBuild build(job, options, report);
  try {
    return build.run();
  } catch (const std::exception& error) {
    if (build.needs_derivatives() || (options.verify_each && report.cause.empty())) throw;
    const std::string_view message = error.what();
    report.cause = message.substr(0, message.find('\n'));
    return false;
  }
}

}  // namespace whittle::sil
