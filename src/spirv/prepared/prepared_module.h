#pragma once

#include <map>
#include <memory>
#include <optional>

#include "spirv/optimizer.h"
#include "spirv/prepared/outline.h"

namespace whittle::spirv {

/// In bytes, by SpecId. A Boolean has the size of a VkBool32. Throws an Error if constants of
/// different sizes share an id.
std::map<uint32_t, uint32_t> spec_constant_sizes(const Module& module);

/// An optimized module that any number of threads specialize. Each call optimizes a copy of the
/// part that survives its constants.
class PreparedModule {
 public:
  /// `recipe` has the one step, -O or -Os, that follows each specialization.
  PreparedModule(std::string_view optimized, Recipe recipe);

  /// The values are bit patterns, with nothing above their constant's size. Throws Error.
  std::vector<uint32_t> specialize(const SpecValues& constants) const;

 private:
  /// An optimized module, ready to be copied.
  struct Form {
    std::unique_ptr<Module> module;
    /// None where each call has to copy the whole module.
    std::optional<Outline> outline;
  };
  struct Specialized {
    std::vector<uint32_t> words;
    bool has_favoured_size;
  };

  void prepare(Form& form, std::string_view optimized, bool inlines_choosers) const;
  static Specialized specialize_form(const Form& form, const Recipe& recipe,
                                     const SpecValues& constants);

  Recipe recipe_;
  Form general_;
  /// With the choosers inlined, if there are any. That pays only where no constant stays open.
  Form for_all_constants_;
  std::map<uint32_t, uint32_t> open_constants_;  ///< Their sizes, by SpecId.
};

}  // namespace whittle::spirv
