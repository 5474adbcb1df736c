#include "spirv/simplify/vectors.h"

#include "spirv/ir/constants.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

class VectorBuilder {
 public:
  VectorBuilder(Module& module, Inst& inst)
      : module_(module), inst_(inst), size_(shape(module, inst.type).lanes) {}

  Id rebuild() {
    for (uint32_t i = 0; i < size_; ++i) {
      const LaneSource first = source_in(module_, inst_, i);
      if (!first.scalar && !first.vector) return {};
      lanes_[i] = trace_from(module_, first);
    }
    if (const Id existing = existing_value()) return existing;
    if (!try_construct(/*may_use_extracts=*/false) && !try_shuffle() && !try_insert()) {
      try_construct(/*may_use_extracts=*/true);
    }
    return {};
  }

 private:
  std::span<const LaneSource> lanes() const { return std::span(lanes_).first(size_); }
  bool is_undefined(const LaneSource& lane) const { return module_.op(lane.scalar) == Op::Undef; }
  bool is_known(const LaneSource& lane) const {
    return module_[lane.scalar].is_constant || is_undefined(lane);
  }

  /// The lanes that are constants, and zero elsewhere.
  Id known_lanes() const {
    Lanes bits{};
    for (uint32_t i = 0; i < size_; ++i) {
      if (is_known(lanes_[i])) bits[i] = constant_lane(module_, lanes_[i].scalar);
    }
    return make_constant(module_, inst_.type, bits);
  }

  /// Whether the lanes from `first` on are all of `vector`, in order.
  bool continues_with(Id vector, uint32_t first) const {
    const uint32_t size = lanes_of(module_, vector);
    if (first + size > size_) return false;
    for (uint32_t i = 0; i < size; ++i) {
      const LaneSource& lane = lanes_[first + i];
      if (!is_undefined(lane) && (lane.vector != vector || lane.index != i)) return false;
    }
    return true;
  }

  Id existing_value() const {
    if (std::ranges::all_of(lanes(), [&](const LaneSource& lane) { return is_known(lane); })) {
      const auto is_undef = [&](const LaneSource& lane) { return is_undefined(lane); };
      return std::ranges::all_of(lanes(), is_undef) ? make_undef(module_, inst_.type)
                                                    : known_lanes();
    }
    const Id vector = std::ranges::find_if(lanes(), [&](const LaneSource& lane) {
                        return !is_undefined(lane);
                      })->vector;
    return vector && module_.type_of(vector) == inst_.type && continues_with(vector, 0) ? vector
                                                                                        : Id{};
  }

  bool become(Op op, const IdList& operands, LiteralMask literals) {
    inst_.op = op;
    inst_.literals = literals;
    if (!std::ranges::equal(inst_.args(), operands)) module_.set_operands(inst_, operands);
    return true;
  }

  bool try_construct(bool may_use_extracts) {
    // LLVM has no such instruction, and its translator fails on one with vectors among the parts.
    if (module_.is_kernel) return false;
    IdList parts;
    for (uint32_t i = 0; i < size_;) {
      const LaneSource& lane = lanes_[i];
      if (lane.vector && continues_with(lane.vector, i)) {
        parts.push_back(lane.vector);
        i += lanes_of(module_, lane.vector);
      } else if (lane.scalar && (!lane.vector || may_use_extracts)) {
        parts.push_back(lane.scalar);
        ++i;
      } else {
        return false;
      }
    }
    return parts.size() > 1 && become(Op::CompositeConstruct, parts, 0);
  }

  bool try_shuffle() {
    constexpr Id kConstants{~0U};
    std::array<Id, 2> sources{};
    for (const LaneSource& lane : lanes()) {
      if (is_undefined(lane)) continue;
      const Id source = is_known(lane) ? kConstants : lane.vector;
      Id& slot = !sources[0] || sources[0] == source ? sources[0] : sources[1];
      if (!source || (slot && slot != source)) return false;
      slot = source;
    }
    if (!sources[0]) return false;
    const auto vector_for = [&](Id source) {
      return source == kConstants ? known_lanes() : source;
    };
    IdList operands{vector_for(sources[0])};
    operands.push_back(sources[1] ? vector_for(sources[1]) : Id{operands[0]});
    // LLVM shuffles only vectors of one type.
    if (module_.is_kernel && module_.type_of(operands[0]) != module_.type_of(operands[1])) {
      return false;
    }
    for (uint32_t i = 0; i < size_; ++i) {
      const LaneSource& lane = lanes_[i];
      const bool is_second = (is_known(lane) ? kConstants : lane.vector) == sources[1];
      const uint32_t component =
          (is_second ? lanes_of(module_, operands[0]) : 0) + (is_known(lane) ? i : lane.index);
      // Drivers disagree about the component that means undefined, and any lane will do.
      operands.push_back(literal(is_undefined(lane) ? 0 : component));
    }
    return become(Op::VectorShuffle, operands, literals_from(2));
  }

  bool try_insert() {
    const auto odd = std::ranges::find_if(
        lanes(), [&](const LaneSource& lane) { return !lane.vector && !is_undefined(lane); });
    if (odd == lanes().end()) return false;
    const auto index = static_cast<uint32_t>(odd - lanes().begin());
    const Id base = lanes_[index == 0 ? 1 : 0].vector;
    if (!base || module_.type_of(base) != inst_.type) return false;
    for (uint32_t i = 0; i < size_; ++i) {
      const LaneSource& lane = lanes_[i];
      if (i != index && !is_undefined(lane) && (lane.vector != base || lane.index != i))
        return false;
    }
    return become(Op::CompositeInsert, {odd->scalar, base, literal(index)}, literals_from(2));
  }

  Module& module_;
  Inst& inst_;
  uint32_t size_;
  std::array<LaneSource, kMaxLanes> lanes_;
};

/// Whether a construct takes only values that were computed whole, and so is as simple as it gets.
bool is_plain_construct(const Module& module, const Inst& inst) {
  if (inst.op != Op::CompositeConstruct || inst.count < 2) return false;
  bool has_unknown_part = false;
  for (Id id : inst.args()) {
    const Inst& part = module[id];
    if (part.is_constant && lanes_of(module, id) == 1) continue;
    if (part.op != Op::Load && !is_lanewise(part.op)) return false;
    has_unknown_part = true;
  }
  return has_unknown_part;
}

/// The scalar that a construct repeats in all lanes.
Id repeated_scalar(const Module& module, Id vector) {
  const Inst& inst = module[vector];
  const bool repeats = inst.op == Op::CompositeConstruct &&
                       inst.count == lanes_of(module, vector) &&
                       std::ranges::count(inst.args(), inst.args().front()) == inst.count;
  return repeats || inst.op == Op::CompositeConstructReplicateEXT ? inst.args().front() : Id{};
}

}  // namespace

Id rebuild_vector(Builder& builder, Inst& inst) {
  if (is_plain_construct(builder.module, inst)) return {};
  return VectorBuilder(builder.module, inst).rebuild();
}

Id fix_dynamic_lane(Builder& builder, const Inst& inst) {
  const auto known_lane = [&](Id vector, Id index) {
    const std::optional<uint64_t> lane = integer_value(builder.module, index);
    return lane && *lane < lanes_of(builder.module, vector) ? lane : std::nullopt;
  };
  if (inst.op == Op::VectorExtractDynamic) {
    const DynamicExtract extract(inst);
    const auto lane = known_lane(extract.vector(), extract.index());
    return lane ? builder.extract(extract.vector(), {literal(*lane)}) : Id{};
  }
  const DynamicInsert insert(inst);
  const auto lane = known_lane(insert.vector(), insert.index());
  return lane ? builder.insert(insert.component(), insert.vector(), {literal(*lane)}) : Id{};
}

Id multiply_by_scalar(Builder& builder, const Inst& inst) {
  const Id left = Binary(inst).left();
  const Id right = Binary(inst).right();
  for (const auto& [splat, vector] : {std::pair(left, right), std::pair(right, left)}) {
    const Id scalar = repeated_scalar(builder.module, splat);
    if (scalar) return builder.emit(Op::VectorTimesScalar, inst.type, {vector, scalar});
  }
  return {};
}

Id dot_with_axis(Builder& builder, const Inst& inst) {
  Module& module = builder.module;
  const Id axis = Binary(inst).right();
  const Shape type = shape_of(module, axis);
  if (!module[axis].is_constant || !type.is_vector() ||
      !builder.context.floats.permits(inst, type.width, kAllFloatPermissions)) {
    return {};
  }
  std::optional<uint32_t> chosen;
  for (uint32_t lane = 0; lane < type.lanes; ++lane) {
    const double weight = decode_float(constant_lane(module, axis, lane), type.width);
    if (weight == 0) continue;
    if (weight != 1 || chosen) return {};
    chosen = lane;
  }
  return chosen ? builder.extract(Binary(inst).left(), {literal(*chosen)})
                : make_splat(module, inst.type, 0);
}

Id simplify_vector_select(Builder& builder, Inst& inst) {
  Module& module = builder.module;
  const uint32_t size = lanes_of(module, inst.condition());
  if (size <= 1) return {};
  if (module[inst.condition()].is_constant) {
    IdList operands{Select(inst).if_true(), Select(inst).if_false()};
    for (uint32_t lane = 0; lane < size; ++lane) {
      operands.push_back(
          literal(constant_lane(module, inst.condition(), lane) != 0 ? lane : size + lane));
    }
    return builder.emit(Op::VectorShuffle, inst.type, operands, literals_from(2));
  }
  const Id scalar = repeated_scalar(module, inst.condition());
  if (scalar && module.version >= kVersion14) module.set(inst.condition(), scalar);
  return {};
}

}  // namespace whittle::spirv
