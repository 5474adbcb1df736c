#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spirv/context.h"
#include "spirv/ir/declaration_views.h"

namespace whittle::spirv {

/// Where a stage of a graphics pipeline is to be found.
struct StagePlace {
  size_t module_index;
  spv::ExecutionModel model;
};

/// The entry points of the modules, in the order in which data flows through them. Throws an Error
/// that names the modules unless they are the stages of one graphics pipeline.
std::vector<StagePlace> order_stages(std::span<Module* const> modules,
                                     std::span<const std::string_view> names);

/// An entry point, as one stage of a graphics pipeline.
struct ShaderStage {
  /// The module must have an entry point of this model.
  ShaderStage(Module& module, spv::ExecutionModel model, std::string_view name,
              const Settings& settings);

  EntryPoint entry_point() const { return EntryPoint(module[entry]); }
  /// The variables of this storage class that the entry point lists.
  IdList variables(spv::StorageClass storage) const;
  /// Whether another entry point of the module lists the variable too.
  bool shares(Id variable) const;

  /// As in the names of GLSL files, such as "vert".
  std::string_view abbreviation() const;
  bool is_task() const;
  bool is_mesh() const;
  /// Whether several invocations write one array of outputs, and so can read each other's.
  bool has_shared_outputs() const {
    return model == spv::ExecutionModel::TessellationControl || is_mesh();
  }

  Module& module;
  spv::ExecutionModel model;
  std::string_view name;  ///< Of its module, for messages.
  Context context;
  Id entry;
};

}  // namespace whittle::spirv
