#include "sil/autodiff/vectors.h"

#include <bit>
#include <charconv>
#include <optional>

#include <fmt/core.h>

#include "sil/ir/scan.h"

namespace whittle::sil::autodiff {
namespace {

struct VectorShape {
  enum class Layer : uint8_t { Builtin, Storage, Simd };

  Layer layer = Layer::Builtin;
  size_t lanes = 0;
  bool is_single = false;

  std::string_view scalar() const { return is_single ? "Float" : "Double"; }
  std::string_view element() const { return is_single ? "FPIEEE32" : "FPIEEE64"; }
  std::string builtin() const { return fmt::format("Vec{}x{}", std::bit_ceil(lanes), element()); }
  std::string storage() const {
    return fmt::format("{}.SIMD{}Storage", scalar(), std::bit_ceil(lanes));
  }
};

/// Takes `prefix` and a number off the text. Zero if they are not there.
size_t take_count(std::string_view& text, std::string_view prefix) {
  size_t count = 0;
  if (!consume(text, prefix)) return 0;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), count).ptr -
                     text.data());
  return count;
}

std::optional<VectorShape> shape_of(Type type) {
  using Layer = VectorShape::Layer;
  std::string_view text = type.object().text();
  if (const size_t lanes = take_count(text, "Builtin.Vec")) {
    if (text != "xFPIEEE32" && text != "xFPIEEE64") return std::nullopt;
    return VectorShape{Layer::Builtin, lanes, text == "xFPIEEE32"};
  }
  if (const size_t lanes = take_count(text, "SIMD")) {
    if (text != "<Float>" && text != "<Double>") return std::nullopt;
    return VectorShape{Layer::Simd, lanes, text == "<Float>"};
  }
  const bool is_single = consume(text, "Float.");
  const size_t lanes = is_single || consume(text, "Double.") ? take_count(text, "SIMD") : 0;
  if (lanes == 0 || text != "Storage") return std::nullopt;
  return VectorShape{Layer::Storage, lanes, is_single};
}

Value* lane_index(Builder& builder, size_t lane) {
  return builder.value(fmt::format("integer_literal $Builtin.Int32, {}", lane));
}

}  // namespace

bool is_simd(Type type) {
  std::string_view name = type.name();
  return take_count(name, "SIMD") > 0 && name.empty() && type.elements().size() == 1;
}

bool is_vector(Type type) { return shape_of(type).has_value(); }

Values extract_lanes(Builder& builder, Value* vector) {
  const VectorShape shape = shape_of(vector->type).value_or(VectorShape());
  if (shape.layer == VectorShape::Layer::Simd) {
    vector =
        builder.value(fmt::format("struct_extract %0, #SIMD{}._storage", shape.lanes), {vector});
  }
  if (shape.layer != VectorShape::Layer::Builtin)
    vector = builder.value(fmt::format("struct_extract %0, #{}._value", shape.storage()), {vector});
  Values lanes;
  for (size_t lane = 0; lane < shape.lanes; ++lane) {
    Value* bare =
        builder.value(fmt::format("builtin \"extractelement_{}_Int32\"(%0, %1) : $Builtin.{}",
                                  shape.builtin(), shape.element()),
                      {vector, lane_index(builder, lane)});
    lanes.push_back(builder.value(fmt::format("struct ${} (%0)", shape.scalar()), {bare}));
  }
  return lanes;
}

Value* make_vector(Builder& builder, Type type, const Values& lanes) {
  const VectorShape shape = shape_of(type).value_or(VectorShape());
  Value* vector =
      builder.value(fmt::format("builtin \"zeroInitializer\"() : $Builtin.{}", shape.builtin()));
  for (size_t lane = 0; lane < lanes.size(); ++lane) {
    Value* bare =
        builder.value(fmt::format("struct_extract %0, #{}._value", shape.scalar()), {lanes[lane]});
    vector = builder.value(
        fmt::format("builtin \"insertelement_{0}_{1}_Int32\"(%0, %1, %2) : $Builtin.{0}",
                    shape.builtin(), shape.element()),
        {vector, bare, lane_index(builder, lane)});
  }
  if (shape.layer == VectorShape::Layer::Builtin) return vector;
  vector = builder.value(fmt::format("struct ${} (%0)", shape.storage()), {vector});
  return shape.layer == VectorShape::Layer::Simd ? builder.structure(type.object(), {vector})
                                                 : vector;
}

}  // namespace whittle::sil::autodiff
