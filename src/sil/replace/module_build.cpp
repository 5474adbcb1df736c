#include "sil/replace/module_build.h"

#include <cstdio>
#include <filesystem>
#include <optional>

#include <fmt/core.h>

#include "platform/files.h"
#include "platform/linux/temporary_folder.h"
#include "sil/autodiff/differentiate.h"
#include "sil/driver/mend_code.h"
#include "sil/driver/swiftc.h"
#include "sil/driver/swiftc_flags.h"
#include "sil/ir/scan.h"
#include "sil/replace/improvement.h"
#include "sil/replace/llvm_link.h"
#include "sil/replace/misreading.h"
#include "sil/standalone/local_types.h"
#include "sil/text/lines.h"
#include "sil/text/origins.h"

namespace whittle::sil {
namespace {

/// The first four take a module's functions and tables to be all that will use it. The others
/// change a function's signature, or tell callers what its body does, and are turned off just for
/// the functions that get another body.
constexpr std::string_view kPassesThatAssumeBodies =
    "sil-deadfuncelim,late-deadfuncelim,prune-vtables,let-properties-opt,"
    "function-signature-opts,dead-arg-signature-opt,compute-side-effects,compute-escape-effects";

Arguments joined(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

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
      : job_(job), flags_(job.flags()), options_(options), report_(report) {}

  bool needs_derivatives() const { return needs_derivatives_; }

  bool run() {
    if (!emit_sil()) return false;
    report_.cause = flags_.explain_unsupported();
    if (!report_.cause.empty()) throw Error(report_.cause);
    report_.may_need_whole_text = needs_derivatives_ && may_have_local_types(text_);
    improvement_.emplace(text_, job_.module_name(), options_);
    report_.may_need_whole_text = needs_derivatives_;
    Names put_in;
    if (!job_.is_optimizing() || improvement_->has_gain_over_optimizer()) {
      compile_reference();
      require_derivatives(improvement_->exclude(check_reading()));
      put_in = put_in_improved();
    }
    improvement_->fill(report_, put_in, late_causes_);

    return !put_in.empty();
  }

 private:
  std::string declarations() const { return folder_.file("declarations.sib"); }

  /// False if the sources have errors, which the job itself is to report.
  bool emit_sil() {
    const std::string file = folder_.file("module.sil");
    const std::string module = folder_.file("module.swiftmodule");
    const Arguments arguments = {"-emit-sil", "-o",
                                 file,        "-emit-module-path",
                                 module,      "-sil-stop-optzns-before-lowering-ownership",
                                 "-Xllvm",    "-sil-print-types",
                                 "-Xllvm",    "-sil-print-debuginfo"};
    if (!job_.run_aside(joined(joined(arguments, flags_.unoptimized()), job_.sources()))
             .succeeded()) {
      report_.cause = "swiftc fails to print the module's SIL";
      return false;
    }
    // Only under this ending does swiftc take a compiled module as more files of the same module.
    std::filesystem::rename(module, declarations());
    text_ = fmt::format("{}{}\n", mend_for_compiled_module(read_file(file, kMaxModuleBytes)),
                        flags_.exposes_internals() ? kOtherSubclassesNote : kAllSubclassesNote);
    needs_derivatives_ = has_placeholders(text_);
    return true;
  }

  /// The reference is to be linked without the library of prespecialized functions.
  Arguments reference_flags() const {
    if (!job_.is_optimizing()) return {};
    return joined(flags_.unoptimized(), {"-Xllvm", "-sil-disable-pass=use-prespecialized"});
  }

  void compile_reference() {
    if (!job_.is_optimizing()) {
      compile_sources({});
      return;
    }
    const std::string file = folder_.file("reference.ll");
    Arguments arguments = joined({"-emit-irgen", "-o", file}, reference_flags());
    if (job_.has_debug_info()) arguments.emplace_back("-gline-tables-only");
    require_success(job_.run_aside(joined(arguments, job_.sources())), "compile the sources");
    reference_.emplace(read_file(file, kMaxModuleBytes));
  }

  void compile_sources(const Arguments& flags) {
    const std::string file = folder_.file("sources.ll");
    const ProcessResult result = job_.run_to_llvm(flags, file);
    require_success(result, "compile the sources");
    warnings_ = result.diagnostics;
    sources_.emplace(read_file(file, kMaxModuleBytes));
  }

  /// Has swiftc read the functions back unchanged, and compares them with those of the sources.
  Causes check_reading() {
    const LlvmModule& reference = reference_ ? *reference_ : *sources_;
    Causes causes;
    PatchContents contents = {.has_prespecializations = !job_.is_optimizing()};
    for (const std::string& name : Names(improvement_->own_functions())) {
      if (!improvement_->original().find_function(name)->has_body()) continue;
      const LlvmSymbol* compiled = reference.find(name);
      if (compiled && compiled->is_defined) {
        contents.exported.insert(name);
      } else {
        improvement_->forget(name);
      }
    }
    ReadBack unchanged =
        read_back(job_, declarations(), improvement_->original(), contents, reference_flags());
    const Misreadings misreadings(reference, *unchanged.llvm);
    for (const std::string& name : contents.exported) {
      if (unchanged.refused.contains(name)) continue;
      const std::string cause = misreadings.explain(name);
      if (!cause.empty()) causes.emplace(name, cause);
    }
    causes.merge(unchanged.refused);
    return causes;
  }

  Names put_in_improved() {
    const PatchContents contents = improvement_->optimize(job_.is_optimizing());
    // A release build of swiftc otherwise takes SIL on trust.
    const ReadBack patch =
        read_back(job_, declarations(), improvement_->improved(), contents, {"-sil-verify-all"});
    late_causes_ = patch.refused;
    Names put_in = contents.exported;
    std::erase_if(put_in, [&](const std::string& name) { return late_causes_.contains(name); });
    if (put_in.empty() && !needs_derivatives_) return {};
    if (job_.is_optimizing()) compile_sources(flags_for_opaque(put_in));

    const LlvmModule nothing;
    const Compilations compilations = {&*sources_, patch.llvm.get(),
                                       reference_ ? &*reference_ : &nothing};
    const Resolution resolution = resolve_symbols(compilations, put_in, job_.module_name());
    for (const auto& [name, lacked] : resolution.rejected) {
      const auto refusal = patch.refused.find(lacked);
      late_causes_[name] = refusal == patch.refused.end()
                               ? fmt::format("it needs {}, which swiftc has not made", lacked)
                               : refusal->second;
      put_in.erase(name);
    }
    if (!resolution.incomplete.empty()) {
      require_derivatives(late_causes_);
      throw Error(fmt::format("{} asks for a derivative that was not made", resolution.incomplete));
    }
    if (job_.is_optimizing()) pass_over_copied(put_in, resolution);
    if (put_in.empty() && !needs_derivatives_) return {};
    write_outputs(link_llvm(compilations, resolution));
    return put_in;
  }

  /// Keeps swiftc's optimizer from relying on the old bodies of these functions.
  Arguments flags_for_opaque(const Names& functions) const {
    Arguments flags = {"-Xllvm", fmt::format("-sil-disable-pass={}", kPassesThatAssumeBodies)};
    for (const std::string& name : functions) {
      flags.insert(flags.end(), {"-Xllvm", "-sil-disable-pass-only-function=" + name, "-Xllvm",
                                 "-sil-inline-never-function=" + name});
    }
    return flags;
  }

  /// swiftc leaves a function out if its callers have all got copies of their own.
  void pass_over_copied(Names& put_in, const Resolution& resolution) {
    Names used;
    for (const Choice choice : resolution.choices) {
      if (choice.origin == kPatch) used.emplace(choice.symbol->name);
    }
    std::erase_if(put_in, [&](const std::string& name) {
      if (used.contains(name) || improvement_->required().contains(name)) return false;
      late_causes_[name] = "swiftc has specialized it for each caller, or nothing calls it";
      return true;
    });
  }

  /// All code goes into the first output. A driver that uses threads expects one for each source.
  void write_outputs(const std::string& llvm) const {
    const std::string file = folder_.file(job_.module_name() + ".ll");
    write_file(file, llvm);
    if (getenv("KEEP")) write_file(fmt::format("{}/linked.ll", getenv("KEEP")), llvm);
    require_success(job_.run_from_llvm(file, job_.outputs().front()), "compile the linked module");
    const auto others = std::span(job_.outputs()).subspan(1);
    if (!others.empty()) {
      write_file(file, fmt::format("source_filename = \"{}\"\n", job_.module_name()));
      require_success(job_.run_from_llvm(file, others.front()), "compile an empty module");
      for (const std::string& output : others.subspan(1))
        write_file(output, read_file(others.front()));
    }
    std::fputs(warnings_.c_str(), stderr);
  }

  void require_derivatives(const Causes& lost) const {
    if (lost.empty()) return;
    const KeptFunction function = improvement_->describe(lost.begin()->first, lost.begin()->second);
    throw Error(fmt::format("{}: a derivative needs {}, which cannot be replaced: {}",
                            function.place, function.name, function.cause));
  }

  const FrontendJob& job_;
  const SwiftcFlags flags_;
  const PassOptions& options_;
  ModuleReport& report_;
  const TemporaryFolder folder_;
  std::string text_;
  bool needs_derivatives_ = false;
  std::optional<Improvement> improvement_;
  std::optional<LlvmModule> sources_;
  std::optional<LlvmModule> reference_;
  std::string warnings_;
  Causes late_causes_;
};

}  // namespace

bool build_module(const FrontendJob& job, const PassOptions& options, ModuleReport& report) {
  ModuleBuild build(job, options, report);
  try {
    return build.run();
  } catch (const Error& error) {
    if (build.needs_derivatives() || (options.verify_each && report.cause.empty())) throw;
    const std::string_view message = error.what();
    report.cause = message.substr(0, message.find('\n'));
    return false;
  }
}

}  // namespace whittle::sil
