#include "check/placement.h"

#include <bit>

#include "check/module_editor.h"

namespace whittle::check {
namespace {

using spv::BuiltIn;
using spv::Decoration;
using spv::Op;
using spv::StorageClass;

constexpr uint32_t kGridSide = 4;
static_assert(kGridSide * kGridSide == kGridCells);
/// A mesh workgroup may make many triangles, so it gets a larger cell.
constexpr uint32_t kMeshGridSide = 2;
constexpr float kScaleStep = 0x3p-23F;

/// The ids of a cell's number, and of two floats from 0 to 1 within the cell.
struct Place {
  Id cell;
  Id across;
  Id down;
};

class Placer {
 public:
  Placer(const Shader& shader, const BuiltInVariable& position, uint32_t rounding)
      : shader_(shader),
        module_(shader.module),
        position_(position),
        scale_(1 + rounding * kScaleStep),
        editor_(shader),
        uint_(editor_.type(Op::OpTypeInt, {32, 0})),
        float_(editor_.type(Op::OpTypeFloat, {32})),
        vec4_(editor_.type(Op::OpTypeVector, {float_, 4})) {}

  /// For the vertex and tessellation-evaluation stages.
  Words place_at_returns() {
    const bool is_vertex = shader_.entry.model == spv::ExecutionModel::Vertex;
    for (const Instruction* at = &module_.definition(shader_.entry.function);
         at->op != Op::OpFunctionEnd; ++at) {
      if (at->op != Op::OpReturn) continue;
      editor_.move_before(*at);
      store_position(is_vertex ? place_of_vertex() : place_in_patch(), kGridSide);
    }
    return editor_.finish();
  }

  /// The vertices zigzag across the cell, in a band for each invocation.
  Words place_emitted_vertices() {
    const uint32_t most = shader_.mode(spv::ExecutionMode::OutputVertices).value_or(0);
    const uint32_t steps = (std::max(most, 3U) - 1) / 2;
    const uint32_t bands = shader_.mode(spv::ExecutionMode::Invocations).value_or(1);
    const Id counter = editor_.variable(StorageClass::Private, uint_, integer(0));
    for (const Instruction* at : module_.reachable_code(shader_.entry.function)) {
      if (at->op != Op::OpEmitVertex && at->op != Op::OpEmitStreamVertex) continue;
      editor_.move_before(*at);
      const Id emitted = editor_.emit(Op::OpLoad, uint_, {counter});
      editor_.store(counter, with(Op::OpIAdd, emitted, 1));
      const Id band = load(BuiltIn::InvocationId, uint_);
      store_position({load(BuiltIn::PrimitiveId, uint_), ratio(with(Op::OpUDiv, emitted, 2), steps),
                      ratio(sum(with(Op::OpUMod, emitted, 2), band), bands)},
                     kGridSide);
    }
    return editor_.finish();
  }

  /// A mesh shader may not read its outputs, so each store of a position is followed up at once.
  Words place_mesh_vertices(Binding binding) {
    const Id buffer = declare_position_buffer(binding);
    for (const Instruction* at : module_.reachable_code(shader_.entry.function)) {
      if (at->op != Op::OpStore) continue;
      Words path = path_from_position_variable(at->operand(0));
      if (path.empty()) continue;
      editor_.move_before(*std::next(at));
      Id value = at->operand(1);
      if (position_.member != Module::kNoMember) {
        if (path.size() == 1) {
          value = editor_.emit(Op::OpCompositeExtract, vec4_, {value, position_.member});
        } else if (module_.constant(path[1]) == position_.member) {
          path.erase(path.begin() + 1);
        } else {
          continue;
        }
      }
      const Id vertex = path.front();
      const Id group = workgroup_number();
      Words chain = {buffer, integer(0), sum(with(Op::OpIMul, group, kMeshVertices), vertex)};
      chain.insert(chain.end(), path.begin() + 1, path.end());
      const Id pointer =
          editor_.pointer_type(StorageClass::StorageBuffer, path.size() == 1 ? vec4_ : float_);
      editor_.store(editor_.emit(Op::OpAccessChain, pointer, chain), value);
      store_position(place_in_mesh(group, with(Op::OpIAdd, vertex, 0)), kMeshGridSide, {vertex});
    }
    return editor_.finish();
  }

 private:
  Id integer(uint32_t value) { return editor_.constant(uint_, value); }
  Id real(float value) { return editor_.constant(float_, std::bit_cast<uint32_t>(value)); }
  Id with(Op op, Id left, uint32_t right) {
    return editor_.emit(op, uint_, {left, integer(right)});
  }
  Id sum(Id left, Id right) { return editor_.emit(Op::OpIAdd, uint_, {left, right}); }
  Id plus(Id left, Id right) { return editor_.emit(Op::OpFAdd, float_, {left, right}); }
  Id times(Id left, Id right) { return editor_.emit(Op::OpFMul, float_, {left, right}); }

  Id ratio(Id numerator, uint32_t denominator) {
    const Id converted = editor_.emit(Op::OpConvertUToF, float_, {numerator});
    return times(converted, real(1.0F / denominator));
  }

  /// Reads an input, or one of its three components, as `scalar`. An entry point may have each
  /// built-in only once, so the shader's own variable is used where there is one.
  Id load(BuiltIn built_in, Id scalar, std::optional<uint32_t> component = std::nullopt) {
    auto& [variable, type] = inputs_[built_in];
    if (const auto own = shader_.find(built_in, StorageClass::Input)) {
      variable = own->variable;
      type = module_.pointee(module_.definition(variable)).result;
    } else if (variable == 0) {
      type = component ? editor_.type(Op::OpTypeVector, {scalar, 3}) : scalar;
      variable = editor_.variable(StorageClass::Input, type);
      editor_.annotate(Op::OpDecorate, {variable, Decoration::BuiltIn, built_in});
    }
    Id value = editor_.emit(Op::OpLoad, type, {variable});
    if (component) {
      const Instruction* vector = module_.find(type);
      value = editor_.emit(Op::OpCompositeExtract, vector ? vector->operand(0) : scalar,
                           {value, *component});
    }
    // The sum is unsigned, whichever kind of integer the shader has declared.
    return scalar == uint_ ? with(Op::OpIAdd, value, 0) : value;
  }

  /// Six vertices make the two triangles of a cell, one of which faces backward.
  Place place_of_vertex() {
    constexpr uint32_t kCorners = 6;
    constexpr uint32_t kRightCorners = 0b011010;
    constexpr uint32_t kLowerCorners = 0b101100;
    const Id instance = with(Op::OpISub, load(BuiltIn::InstanceIndex, uint_), kFirstInstance);
    const Id earlier = with(Op::OpIMul, instance, kVertexCount / 2);
    const Id number = sum(earlier, load(BuiltIn::VertexIndex, uint_));
    const Id corner = with(Op::OpUMod, number, kCorners);
    const auto is_among = [&](uint32_t corners) {
      const Id shifted = editor_.emit(Op::OpShiftRightLogical, uint_, {integer(corners), corner});
      return ratio(with(Op::OpBitwiseAnd, shifted, 1), 1);
    };
    return {with(Op::OpUDiv, number, kCorners), is_among(kRightCorners), is_among(kLowerCorners)};
  }

  Place place_in_patch() {
    return {load(BuiltIn::PrimitiveId, uint_), load(BuiltIn::TessCoord, float_, 0),
            load(BuiltIn::TessCoord, float_, 1)};
  }

  /// Each four vertices lie near the four corners, and a little apart from the previous four.
  Place place_in_mesh(Id group, Id vertex) {
    const Id quad = with(Op::OpUDiv, vertex, 4);
    const auto coordinate = [&](uint32_t bit, uint32_t drift) {
      const Id side = with(Op::OpIMul, with(Op::OpBitwiseAnd, vertex, bit), 12 / bit);
      return ratio(sum(side, with(Op::OpUMod, with(Op::OpIMul, quad, drift), 5)), 16);
    };
    return {group, coordinate(1, 1), coordinate(2, 3)};
  }

  Id workgroup_number() {
    Id number = load(BuiltIn::WorkgroupId, uint_, 2);
    for (const uint32_t axis : {1, 0}) {
      const Id count = load(BuiltIn::NumWorkgroups, uint_, axis);
      const Id earlier = editor_.emit(Op::OpIMul, uint_, {number, count});
      number = sum(earlier, load(BuiltIn::WorkgroupId, uint_, axis));
    }
    return number;
  }

  /// `path` has the index of the vertex, where the variable is an array.
  void store_position(const Place& place, uint32_t side, Words path = {}) {
    const auto on_target = [&](Id line, Id within) {
      const Id in_cells = plus(ratio(with(Op::OpUMod, line, side), 1), within);
      const Id from_edge = times(in_cells, real(2.0F / side));
      return plus(from_edge, real(-1));
    };
    const Id slope = plus(times(place.across, real(0.5F)), place.down);
    const Id w = times(plus(slope, real(1)), real(scale_));
    const Id x = on_target(place.cell, place.across);
    const Id y = on_target(with(Op::OpUDiv, place.cell, side), place.down);
    const Id z = times(w, real(0.25F));
    const Id value =
        editor_.emit(Op::OpCompositeConstruct, vec4_, {times(x, w), times(y, w), times(z, w), w});
    path.insert(path.begin(), position_.variable);
    if (position_.member != Module::kNoMember) path.push_back(integer(position_.member));
    const Id pointer = editor_.pointer_type(StorageClass::Output, vec4_);
    editor_.store(editor_.emit(Op::OpAccessChain, pointer, path), value);
  }

  Id declare_position_buffer(Binding binding) {
    const Id array = editor_.new_type(Op::OpTypeRuntimeArray, {vec4_});
    const Id block = editor_.new_type(Op::OpTypeStruct, {array});
    const Id buffer = editor_.variable(StorageClass::StorageBuffer, block);
    editor_.annotate(Op::OpDecorate, {array, Decoration::ArrayStride, 4 * sizeof(float)});
    editor_.annotate(Op::OpDecorate, {block, Decoration::Block});
    editor_.annotate(Op::OpMemberDecorate, {block, 0, Decoration::Offset, 0});
    editor_.annotate(Op::OpDecorate, {buffer, Decoration::DescriptorSet, binding.set});
    editor_.annotate(Op::OpDecorate, {buffer, Decoration::Binding, binding.binding});
    return buffer;
  }

  /// The indices that lead to the pointer; none if it points into another variable.
  Words path_from_position_variable(Id pointer) const {
    Words path;
    const Instruction* step = &module_.definition(pointer);
    while (step->op == Op::OpAccessChain || step->op == Op::OpInBoundsAccessChain ||
           step->op == Op::OpCopyObject) {
      const Id base = step->operand(0);
      path.insert(path.begin(), step->operands.begin() + 1, step->operands.end());
      step = &module_.definition(base);
    }
    return step->result == position_.variable ? path : Words{};
  }

  Shader shader_;
  const Module& module_;
  BuiltInVariable position_;
  float scale_;
  ModuleEditor editor_;
  Id uint_;
  Id float_;
  Id vec4_;
  /// The variable of each built-in, and its type.
  std::map<BuiltIn, std::pair<Id, Id>> inputs_;
};

}  // namespace

Words with_positions_on_target(const Shader& shader, const Interface& interface,
                               uint32_t rounding) {
  const auto position = shader.find(BuiltIn::Position, StorageClass::Output);
  if (!position) return shader.module.words();
  Placer placer(shader, *position, rounding);
  switch (shader.entry.model) {
    case spv::ExecutionModel::Geometry: return placer.place_emitted_vertices();
    case spv::ExecutionModel::MeshEXT: return placer.place_mesh_vertices(*interface.mesh_positions);
    default: return placer.place_at_returns();
  }
}

}  // namespace whittle::check
