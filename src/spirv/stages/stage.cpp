#include "spirv/stages/stage.h"

#include <array>
#include <optional>

#include "spirv/grammar/enumerants.h"
#include "spirv/ir/declarations.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

/// In the order of a pipeline.
enum Position : uint8_t {
  kVertex,
  kControl,
  kEvaluation,
  kGeometry,
  kTask,
  kMesh,
  kFragment,
  kPositionCount
};

constexpr std::array<std::string_view, kPositionCount> kPositionNames{
    "vertex",  "tessellation-control", "tessellation-evaluation", "geometry", "task", "mesh",
    "fragment"};

std::optional<Position> position_of(spv::ExecutionModel model) {
  using enum spv::ExecutionModel;
  switch (model) {
    case Vertex: return kVertex;
    case TessellationControl: return kControl;
    case TessellationEvaluation: return kEvaluation;
    case Geometry: return kGeometry;
    case TaskEXT:
    case TaskNV: return kTask;
    case MeshEXT:
    case MeshNV: return kMesh;
    case Fragment: return kFragment;
    default: return std::nullopt;
  }
}

class StageOrder {
 public:
  explicit StageOrder(std::span<const std::string_view> names) : names_(names) {}

  void add(StagePlace place) {
    const std::string name(names_[place.module_index]);
    const std::optional<Position> position = position_of(place.model);
    if (!position) {
      const Enumerant* model =
          find_enumerant(OperandKind::ExecutionModel, static_cast<uint32_t>(place.model));
      throw Error(name + " has a " + std::string(model->name()) +
                  " entry point, which is no stage of a graphics pipeline");
    }
    std::optional<StagePlace>& taken = places_[*position];
    if (taken) {
      throw Error(
          holder(*position) + ", and " +
          (taken->module_index == place.module_index ? "a second one too" : "so has " + name) +
          "; a pipeline has only one");
    }
    taken = place;
  }

  std::vector<StagePlace> finish() const {
    for (const Position classic : {kVertex, kControl, kEvaluation, kGeometry}) {
      for (const Position other : {kTask, kMesh}) {
        if (!places_[classic] || !places_[other]) continue;
        throw Error(holder(classic) + ", and " + holder(other) + "; no pipeline has both");
      }
    }
    require(kEvaluation, kControl);
    require(kControl, kEvaluation);
    require(kMesh, kTask);
    for (const Position later : {kControl, kGeometry}) require(kVertex, later);
    if (!places_[kMesh]) require(kVertex, kFragment);
    std::vector<StagePlace> order;
    for (const std::optional<StagePlace>& place : places_) {
      if (place) order.push_back(*place);
    }
    return order;
  }

 private:
  std::string holder(Position position) const {
    return std::string(names_[places_[position].value().module_index]) + " has a " +
           std::string(kPositionNames[position]) + " stage";
  }

  void require(Position needed, Position by) const {
    if (!places_[by] || places_[needed]) return;
    throw Error(holder(by) + ", but the pipeline has no " + std::string(kPositionNames[needed]) +
                " stage");
  }

  std::span<const std::string_view> names_;
  std::array<std::optional<StagePlace>, kPositionCount> places_;
};

}  // namespace

std::vector<StagePlace> order_stages(std::span<Module* const> modules,
                                     std::span<const std::string_view> names) {
  StageOrder order(names);
  for (size_t index = 0; index < modules.size(); ++index) {
    const Module& module = *modules[index];
    if (module.is_empty(module.section(Section::EntryPoints))) {
      throw Error(std::string(names[index]) + " has no entry point");
    }
    for (Id entry : module.list(Section::EntryPoints)) {
      order.add({index, EntryPoint(module[entry]).stage()});
    }
  }
  return order.finish();
}

ShaderStage::ShaderStage(Module& module, spv::ExecutionModel model, std::string_view name,
                         const Settings& settings)
    : module(module), model(model), name(name), context(module, settings, {TransformSet::all()}) {
  for (Id id : module.list(Section::EntryPoints)) {
    if (EntryPoint(module[id]).stage() == model) entry = id;
  }
}

IdList ShaderStage::variables(spv::StorageClass storage) const {
  IdList found;
  for (Id id : interface_of(module, entry).args()) {
    if (storage_of(module, id) == storage) found.push_back(id);
  }
  // Before SPIR-V 1.4 a variable may be listed twice.
  std::ranges::stable_sort(found, {}, &Id::index);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

bool ShaderStage::shares(Id variable) const {
  for (Id other : module.list(Section::EntryPoints)) {
    if (other != entry && std::ranges::count(interface_of(module, other).args(), variable) > 0) {
      return true;
    }
  }
  return false;
}

std::string_view ShaderStage::abbreviation() const {
  constexpr std::array<std::string_view, kPositionCount> kAbbreviations{
      "vert", "tesc", "tese", "geom", "task", "mesh", "frag"};
  return kAbbreviations[position_of(model).value_or(kVertex)];
}

bool ShaderStage::is_task() const { return position_of(model) == kTask; }
bool ShaderStage::is_mesh() const { return position_of(model) == kMesh; }

}  // namespace whittle::spirv
