#include "spirv/interface/pack_struct.h"

#include "spirv/ir/declarations.h"
#include "spirv/ir/side_table.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

using spv::Decoration;

constexpr uint64_t kVec4Bytes = 16;

uint64_t round_up(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

struct Extent {
  uint64_t alignment = 1;
  uint64_t size = 0;
};

class ExtentFinder {
 public:
  ExtentFinder(const Module& module, Packing packing)
      : module_(module), packing_(packing), structs_(module) {
    for (Id id : module.list(Section::Globals)) {
      if (module.op(id) != Op::TypeStruct) continue;
      const auto offsets = member_decorations(module, id, Decoration::Offset);
      const std::vector<Extent> members = members_of(id);
      Extent& whole = structs_[id];
      whole.alignment = padded(1);
      for (size_t i = 0; i < members.size(); ++i) {
        whole.alignment = std::max(whole.alignment, members[i].alignment);
        whole.size = std::max(whole.size, offsets[i].value_or(0) + members[i].size);
      }
      whole.size = round_up(whole.size, whole.alignment);
    }
  }

  std::vector<Extent> members_of(Id type) const {
    const auto strides = member_decorations(module_, type, Decoration::MatrixStride);
    const auto row_major = member_decorations(module_, type, Decoration::RowMajor);
    std::vector<Extent> extents;
    extents.reserve(module_[type].count);
    for (uint32_t i = 0; i < module_[type].count; ++i) {
      extents.push_back(of_member(member_type(module_, type, i), strides[i].value_or(0),
                                  row_major[i].has_value()));
    }
    return extents;
  }

 private:
  uint64_t padded(uint64_t alignment) const {
    const bool pads = packing_ == Packing::Std140 || packing_ == Packing::Hlsl;
    return pads ? std::max(alignment, kVec4Bytes) : alignment;
  }

  Extent of_vector(uint64_t lane_bytes, uint32_t lanes) const {
    return {packing_ == Packing::Scalar ? lane_bytes : lane_bytes * std::bit_ceil(lanes),
            lane_bytes * lanes};
  }

  /// HLSL lets the next member use the rest of the last element's stride.
  Extent repeated(Extent element, uint64_t stride, uint64_t count) const {
    const bool is_open = packing_ == Packing::Hlsl && count > 0;
    return {padded(element.alignment),
            is_open ? stride * (count - 1) + element.size : stride * count};
  }

  Extent of_element(Id type, uint32_t matrix_stride, bool is_row_major) const {
    constexpr uint64_t kPointerBytes = 8;
    if (module_.op(type) == Op::TypeStruct) return structs_.get(type);
    if (is_pointer(module_, type)) return {kPointerBytes, kPointerBytes};
    const bool is_matrix = module_.op(type) == Op::TypeMatrix;
    const Shape vector = shape(module_, is_matrix ? element_type(module_, type) : type);
    const uint64_t lane_bytes = std::max(vector.width / 8, 1);
    if (!is_matrix) return of_vector(lane_bytes, vector.lanes);
    const uint32_t columns = *member_count(module_, type);
    return repeated(of_vector(lane_bytes, is_row_major ? columns : vector.lanes), matrix_stride,
                    is_row_major ? vector.lanes : columns);
  }

  Extent of_member(Id type, uint32_t matrix_stride, bool is_row_major) const {
    IdList arrays;
    for (; is_array_type(module_, type); type = element_type(module_, type)) arrays.push_back(type);
    Extent extent = of_element(type, matrix_stride, is_row_major);
    for (size_t i = arrays.size(); i-- > 0;) {
      const auto stride = decoration_value(module_, arrays[i], Decoration::ArrayStride);
      extent = repeated(extent, stride.value_or(0), default_length(arrays[i]));
    }
    return extent;
  }

  uint32_t default_length(Id type) const {
    const ArrayType array(module_[type]);
    const bool is_specialized =
        array.has_length() && module_.op(array.length()) == Op::SpecConstant;
    return is_specialized ? module_[array.length()].word(0)
                          : member_count(module_, type).value_or(0);
  }

  const Module& module_;
  Packing packing_;
  SideTable<Extent> structs_;
};

Id struct_named(const Module& module, std::string_view name) {
  for (Id id : module.list(Section::Globals)) {
    if (module.op(id) == Op::TypeStruct && name_of(module, id) == name) return id;
  }
  throw Error("no struct is called '" + std::string(name) + "'");
}

}  // namespace

std::optional<Packing> packing_named(std::string_view name) {
  if (name == "std140" || name == "std140EnhancedLayout") return Packing::Std140;
  if (name == "std430" || name == "std430EnhancedLayout") return Packing::Std430;
  if (name == "hlslCbuffer" || name == "hlslCbufferPackOffset") return Packing::Hlsl;
  if (name == "scalar" || name == "scalarEnhancedLayout") return Packing::Scalar;
  return std::nullopt;
}

void pack_struct(Module& module, std::string_view name, Packing packing) {
  const Id type = struct_named(module, name);
  const std::vector<Extent> members = ExtentFinder(module, packing).members_of(type);
  const auto old_offsets = member_decorations(module, type, Decoration::Offset);
  remove_decoration(module, type, Decoration::Offset);
  uint64_t offset = 0;
  for (uint32_t i = 0; i < members.size(); ++i) {
    if (!old_offsets[i]) continue;
    offset = round_up(offset, members[i].alignment);
    if (offset > *old_offsets[i]) {
      throw Error("member " + std::to_string(i) + " of '" + std::string(name) +
                  "' is already packed more tightly than the rule allows");
    }
    decorate_member(module, type, i, Decoration::Offset, {literal(offset)});
    offset += members[i].size;
  }
}

}  // namespace whittle::spirv
