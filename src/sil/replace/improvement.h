#pragma once

#include <memory>
#include <string>

#include "sil/opt/passes.h"
#include "sil/replace/read_back.h"
#include "sil/replace/report.h"

namespace whittle::sil {

/// A module's SIL as Whittle changes it, and what may be done with each of its functions. The steps
/// are declared in the order in which they must be taken.
class Improvement {
 public:
  /// Reads swiftc's text, and makes any derivatives. Throws Error.
  Improvement(const std::string& text, const FrontendJob& job, const PassOptions& options);

  const Module& original() const { return *original_; }
  const Module& improved() const { return *improved_; }
  /// The functions that cannot run as swiftc compiles them, since they ask for derivatives.
  const Names& required() const { return required_; }

  /// Leaves out the functions that swiftc makes no code of, as when it inlines all their calls.
  void keep_only_compiled(const LlvmModule& reference);

  /// Tries the passes on a copy. Returns the functions whose text the patch is likely to draw on.
  Names find_candidates();

  /// Removes second owners, and keeps the passes from inlining any function but the candidates that
  /// swiftc reads back. Returns the causes that leave a derivative unmade.
  Causes restrict_to(const Names& candidates, const Causes& misread);

  /// Runs the other passes that pay at swiftc's level.
  PatchContents make_patch();

  /// Whether a call of the function costs so much beside its work that swiftc must stay free to
  /// inline it.
  bool may_be_inlined(std::string_view symbol) const;

  /// `replaced` has the symbols that were replaced, and `rejected` the causes that came after the
  /// passes.
  void fill(ModuleReport& report, const Names& replaced, const Causes& rejected) const;
  KeptFunction describe(std::string_view symbol, const std::string& cause) const;

 private:
  std::unique_ptr<Module> parse() const;
  Names make_owners_sole(Module& module) const;
  Names run_other_passes(Module& module, Names worthwhile) const;
  Causes find_lost_derivatives() const;
  Names made_for(const Names& functions) const;
  Names optimized_with(const Module& module, const Names& functions) const;
  void add_callers_that_would_copy(const Module& module, Names& functions) const;

  const std::string& text_;
  const FrontendJob& job_;
  PassOptions options_;
  std::unique_ptr<Module> original_;
  std::unique_ptr<Module> improved_;
  std::vector<TableText> witness_tables_;
  Names own_;  ///< The functions with bodies that come from this module's sources.
  Names required_;
  Names sole_owners_;  ///< The functions that have lost a second owner.
  Causes excluded_;
};

}  // namespace whittle::sil
