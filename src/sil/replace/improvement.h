#pragma once

#include <memory>
#include <string>

#include "sil/opt/passes.h"
#include "sil/replace/read_back.h"
#include "sil/replace/report.h"

namespace whittle::sil {

/// A module's SIL as Whittle changes it, and what may be done with each of its functions.
class Improvement {
 public:
  /// Reads swiftc's text, and makes any derivatives. Throws Error.
  Improvement(const std::string& text, std::string_view module_name, const PassOptions& options);

  const Module& original() const { return *original_; }
  const Module& improved() const { return *improved_; }
  /// The functions with bodies that come from this module's sources.
  const Names& own_functions() const { return own_; }
  /// The functions that cannot run as swiftc compiles them, since they ask for derivatives.
  const Names& required() const { return required_; }

  /// Whether `optimize` would change anything under swiftc's optimizer.
  bool has_gain_over_optimizer() const;

  /// Leaves out a function that swiftc makes no code of, as when all its calls are inlined.
  void forget(const std::string& function);

  /// Keeps the passes away from functions that swiftc cannot read back, so that none is inlined.
  /// Returns those among the derivatives and their callers that were made from such a one.
  Causes exclude(const Causes& causes);

  /// Runs the passes that pay at swiftc's level, and returns the patch's contents.
  PatchContents optimize(bool is_optimizing);

  /// `put_in` has the symbols that were replaced, and `late` the causes that came after `exclude`.
  void fill(ModuleReport& report, const Names& put_in, const Causes& late) const;
  KeptFunction describe(std::string_view symbol, const std::string& cause) const;

 private:
  std::unique_ptr<Module> parse() const;
  Names changed_functions() const;
  Names callees_of(const Names& functions, bool only_new) const;
  void add_callers_that_would_copy(Names& functions) const;

  const std::string& text_;
  std::string_view module_name_;
  PassOptions options_;
  std::unique_ptr<Module> original_;
  std::unique_ptr<Module> improved_;
  Names own_;
  Names required_;
  Causes excluded_;
};

}  // namespace whittle::sil
