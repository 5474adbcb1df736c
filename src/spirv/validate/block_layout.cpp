// Vulkan's "Offset and Stride Assignment", for memory with an explicit layout.
//
// Each struct and array is measured once for each set of rules, so a type that holds another many
// times costs no more than its declaration.

#include "spirv/binary/header.h"
#include "spirv/validate/rules.h"
#include "support/flat_map.h"

namespace whittle::spirv::validation {

struct LayoutMemo {
  struct Extent {
    uint64_t size = 0;
    uint32_t alignment = 1;
    /// A bit for each remainder modulo 16 of the type's own offset at which a vector in it would
    /// straddle.
    uint16_t straddling_offsets = 0;
  };
  FlatMap<uint64_t, Extent> extents;
};

namespace {

enum class Rules : uint8_t { kScalar, kBase, kExtended };

class LayoutCheck {
 public:
  using Extent = LayoutMemo::Extent;

  LayoutCheck(State& state, StorageClass storage, Rules rules)
      : s(state),
        storage_(storage),
        rules_(rules),
        is_relaxed_(rules != Rules::kScalar &&
                    (s.options.relax_block_layout || s.environment.api_version > 10)) {}

  /// `member` holds the decorations of the member that is or holds the type.
  Extent measure(const Type& type, const Decorations& member) {
    if (type.is(kMatrix)) return measure_matrix(type, member);
    if (type.is(kScalar | kVectors)) return measure_vector(type.scalar->largest_scalar, type.lanes);
    if (type.is(kPointer)) return {sizeof(uint64_t), sizeof(uint64_t)};
    if (!type.is_struct() && !type.is_array()) return measure_descriptor(type);
    // An array of matrices takes its layout from the member.
    if (type.innermost->is(kMatrix)) return measure_array(type, member);
    if (!s.layout_memo) s.layout_memo = std::make_shared<LayoutMemo>();
    const uint64_t key = uint64_t{type.id} << 2 | static_cast<uint8_t>(rules_);
    if (const Extent* known = s.layout_memo->extents.find(key)) return *known;
    const Extent extent = type.is_struct() ? measure_struct(type) : measure_array(type, member);
    s.layout_memo->extents.insert(key, extent);
    return extent;
  }

  void check_whole(const Type& type) {
    if ((measure(type, kNoDecorations).straddling_offsets & 1) != 0) refuse_straddle(type, 0);
  }

 private:
  static uint64_t round_up(uint64_t size, uint32_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
  }

  uint32_t aggregate_alignment(uint32_t of_parts) const {
    return rules_ == Rules::kExtended ? round_up(of_parts, 16) : of_parts;
  }

  template <typename... Parts>
  void require(bool holds, const char* message, const Parts&... parts) {
    if (holds) return;
    const char* rules =
        rules_ == Rules::kScalar ? "scalar layout"
        : rules_ == Rules::kBase
            ? "std430; see --scalar-block-layout"
            : "std140; see --uniform-buffer-standard-layout and --scalar-block-layout";
    s.refuse((std::string(message) + " ({} memory, by the rules of {})").c_str(), parts...,
             storage_, rules);
  }

  Extent measure_vector(uint32_t scalar, uint32_t lanes) {
    s.require(lanes != 0,
              "a vector whose size is a specialization constant cannot have an explicit layout",
              Vuid{"Function-12294"});
    const uint32_t factor = rules_ == Rules::kScalar ? 1 : lanes >= 3 ? 4 : lanes;
    return {uint64_t{scalar} * lanes, scalar * factor};
  }

  Extent measure_descriptor(const Type& type) const {
    const ValidationOptions& options = s.options;
    const DescriptorLayout& layout = type.op == Op::TypeSampler     ? options.sampler_descriptor
                                     : type.op == Op::TypeTensorARM ? options.tensor_descriptor
                                     : is_any(type.op, Op::TypeImage, Op::TypeSampledImage)
                                         ? options.image_descriptor
                                         : options.buffer_descriptor;
    constexpr uint32_t kLeastAlignment = 8;
    return {layout.size, layout.alignment != 0 ? layout.alignment : kLeastAlignment};
  }

  Extent measure_matrix(const Type& type, const Decorations& member) {
    const bool is_by_rows = member.has<Decoration::RowMajor>();
    const Extent vector =
        measure_vector(type.scalar->largest_scalar, is_by_rows ? type.count : type.lanes);
    const uint32_t count = is_by_rows ? type.lanes : type.count;
    const uint32_t alignment = aggregate_alignment(vector.alignment);
    require(member.stride != 0 && member.stride % alignment == 0,
            "the MatrixStride of {} is {}, but must be a multiple of {} above zero", type,
            member.stride, alignment);
    require(member.stride >= vector.size, "the MatrixStride of {} is {}, but a {} takes {} bytes",
            type, member.stride, is_by_rows ? "row" : "column", vector.size);
    // DXC packs the next member into the padding of a last row, as HLSL does.
    return {uint64_t{member.stride} * (count - 1) + (is_by_rows ? vector.size : member.stride),
            alignment};
  }

  Extent measure_array(const Type& type, const Decorations& member) {
    const Decorations& own = s.decorations_of(type.id);
    require(own.has<Decoration::ArrayStride, Decoration::ArrayStrideIdEXT>(),
            "{} needs an ArrayStride", type);
    const Extent element = measure(*type.element, member);
    Extent extent{0, aggregate_alignment(element.alignment), element.straddling_offsets};
    const std::optional<uint64_t> stride =
        own.has<Decoration::ArrayStride>() ? own.stride : value_of(own.stride, type);
    if (!stride) return extent;
    require(*stride != 0 && *stride % extent.alignment == 0,
            "the ArrayStride of {} is {}, but must be a multiple of {} above zero", type, *stride,
            extent.alignment);
    require(*stride >= element.size, "the ArrayStride of {} is {}, but an element takes {} bytes",
            type, *stride, element.size);
    for (uint32_t i = 1; i < std::min(type.count, 16U) && element.straddling_offsets != 0; ++i) {
      extent.straddling_offsets |= std::rotr(element.straddling_offsets, i * *stride % 16);
    }
    if (type.count != 0) extent.size = *stride * (type.count - 1) + element.size;
    return extent;
  }

  /// The stride or offset of a descriptor, where it is an id, depends on the device, so it counts
  /// only once an option describes that.
  std::optional<uint64_t> value_of(uint32_t id, const Type& of) {
    const ValidationOptions& options = s.options;
    const bool knows_device =
        (options.buffer_descriptor.size | options.image_descriptor.size |
         options.sampler_descriptor.size | options.tensor_descriptor.size) != 0;
    if ((!knows_device && of.holds(kHasDescriptor)) || s.find(id) == nullptr) return std::nullopt;
    if (s.op_of(id) != Op::ConstantSizeOfEXT) return s.integer(id);
    const Extent descriptor = measure_descriptor(s.type_of(s.definition_of(id)[0]));
    return descriptor.size != 0 ? std::optional(round_up(descriptor.size, descriptor.alignment))
                                : std::nullopt;
  }

  static uint16_t straddling_offsets(uint64_t size) {
    return size > 16 ? 0xFFFE : static_cast<uint16_t>(0x1FFFF << (17 - size));
  }

  struct Placed {
    uint64_t offset;
    uint32_t index;
    Extent extent;
  };

  Extent measure_struct(const Type& type) {
    Extent extent;
    SmallVector<Placed, 16> placed;
    for (uint32_t i = 0; i < type.count; ++i) {
      const Decorations& member = type.of_member(i);
      const Type& part = *type.members[i];
      require(member.has<Decoration::Offset, Decoration::OffsetIdEXT>(),
              "member {} of {} needs an Offset", i, type);
      require(
          !part.innermost->is(kMatrix) ||
              (member.has<Decoration::MatrixStride>() &&
               member.has<Decoration::RowMajor, Decoration::ColMajor>()),
          "member {} of {} holds a matrix, so it needs a MatrixStride, and RowMajor or ColMajor", i,
          type);
      Extent own = measure(part, member);
      if (is_relaxed_ && part.is(kVectors))
        own = {own.size, part.largest_scalar, straddling_offsets(own.size)};
      // Vulkan would count a relaxed vector's full alignment here, but DXC and spirv-val do not.
      extent.alignment = std::max(extent.alignment, own.alignment);
      const std::optional<uint64_t> offset =
          member.has<Decoration::Offset>() ? member.offset : value_of(member.offset, part);
      if (!offset) continue;
      require(*offset % own.alignment == 0,
              "member {} of {} has the Offset {}, but must have a multiple of {}", i, type, *offset,
              own.alignment);
      extent.straddling_offsets |= std::rotr(own.straddling_offsets, *offset % 16);
      placed.push_back({*offset, i, own});
    }
    const auto by_offset = [](const Placed& each) { return std::pair(each.offset, each.index); };
    if (!std::ranges::is_sorted(placed, {}, by_offset)) std::ranges::sort(placed, {}, by_offset);
    uint64_t free = 0;
    for (const Placed& each : placed) {
      const Type& part = *type.members[each.index];
      require(each.offset >= free,
              "member {} of {} has the Offset {}, but the one before it takes the bytes up to {}",
              each.index, type, each.offset, free);
      s.require(part.op != Op::TypeRuntimeArray || &each == &placed.back(),
                "the runtime array in {} must have the largest Offset", type,
                Vuid{"OpTypeRuntimeArray-04680"});
      free = extent.size = each.offset + each.extent.size;
      if (rules_ != Rules::kScalar && (part.is_struct() || part.is_array()))
        free = round_up(free, each.extent.alignment);
    }
    extent.alignment = aggregate_alignment(extent.alignment);
    return extent;
  }

  /// Descends to the vector that `straddling_offsets` has promised.
  void refuse_straddle(const Type& type, uint64_t start) {
    const auto straddles = [&](const Type& part, const Decorations& member, uint64_t offset) {
      return (measure(part, member).straddling_offsets >> offset % 16 & 1) != 0;
    };
    for (uint32_t i = 0; type.is_array() && i < 16; ++i) {
      const uint64_t offset = start + uint64_t{i} * s.decorations_of(type.id).stride;
      if (straddles(*type.element, kNoDecorations, offset))
        return refuse_straddle(*type.element, offset);
    }
    for (uint32_t i = 0; type.is_struct() && i < type.count; ++i) {
      const Type& part = *type.members[i];
      const uint64_t offset = start + type.of_member(i).offset;
      require(!part.is(kVectors) ||
                  (straddling_offsets(uint64_t{part.largest_scalar} * part.lanes) >> offset % 16 &
                   1) == 0,
              "member {} of {} is a vector at byte {}, and must not straddle a multiple of 16", i,
              type, offset);
      if (straddles(part, type.of_member(i), offset)) return refuse_straddle(part, offset);
    }
    require(false, "a vector in {} straddles a multiple of 16 bytes", type);
  }

  State& s;
  const StorageClass storage_;
  const Rules rules_;
  const bool is_relaxed_;
};

/// Old compilers share a type between a buffer and a local copy of it.
bool tolerates_layout(const State& s, StorageClass storage) {
  using enum StorageClass;
  if (is_any(storage, Function, Private)) return s.minor_version <= 4;
  return !is_any(storage, UniformConstant, Workgroup);
}

}  // namespace

void check_explicit_layout(State& s, const Type& type, StorageClass storage, uint32_t variable) {
  using enum StorageClass;
  const bool is_heap = storage == UniformConstant &&
                       (variable == 0 || s.decorations_of(variable).has<Decoration::BuiltIn>());
  const bool is_explicit =
      is_heap ||
      is_any(storage, Uniform, StorageBuffer, PushConstant, PhysicalStorageBuffer,
             ShaderRecordBufferKHR) ||
      (storage == Workgroup && s.has(Capability::WorkgroupMemoryExplicitLayoutKHR) &&
       (variable == 0 || is_block(s, *type.innermost)));
  if (!is_explicit) {
    s.require(!type.holds(kHasLayout) || tolerates_layout(s, storage),
              "{} has offsets, strides or a Block decoration, but {} memory has no explicit layout",
              type, storage, Vuid{"None-10684"});
    return;
  }
  if (s.options.skip_block_layout) return;
  // The blocks of an array of descriptors each lie in a buffer of their own.
  const Type& laid_out = is_block(s, *type.innermost) ? *type.innermost : type;
  if (!laid_out.is_struct() && (!laid_out.is_array() || laid_out.innermost->is(kMatrix))) return;
  const bool is_scalar = storage == Workgroup
                             ? s.options.workgroup_scalar_block_layout
                             : s.options.scalar_block_layout || storage == ShaderRecordBufferKHR;
  const bool is_extended = storage == Uniform && !s.options.uniform_buffer_standard_layout &&
                           !s.decorations_of(laid_out.id).has<Decoration::BufferBlock>();
  LayoutCheck(s, storage,
              is_scalar     ? Rules::kScalar
              : is_extended ? Rules::kExtended
                            : Rules::kBase)
      .check_whole(laid_out);
}

void check_addressed_layouts(State& s) {
  for (uint32_t word = kHeaderWords; word < s.words.size(); word = s.word_after(word)) {
    if (!core_form(static_cast<uint32_t>(s.opcode_at(word)))->has_type) continue;
    const Type& type = s.type_of(s.words[word + 1]);
    if (type.storage != StorageClass::PhysicalStorageBuffer) continue;
    s.at = word;
    check_explicit_layout(s, *type.element, type.storage, 0);
  }
}

}  // namespace whittle::spirv::validation
