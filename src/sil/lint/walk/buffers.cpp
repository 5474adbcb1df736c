#include "sil/lint/walk/buffers.h"

#include <algorithm>

#include "sil/lint/walk/tables.h"

namespace whittle::sil::lint {
namespace {

using Layout = Container::Layout;

/// Copying this many elements costs about as much as the allocation does.
constexpr int64_t kLargestSmallCount = 64;

constexpr Named<Container> kContainers[] = {
    {"Array", {"Array", Layout::Array}},
    {"ContiguousArray", {"ContiguousArray", Layout::Array}},
    {"_ContiguousArrayBuffer", {"Array", Layout::Array}},
    {"ArraySlice", {"ArraySlice", Layout::ArraySlice}},
    {"_SliceBuffer", {"ArraySlice", Layout::ArraySlice}},
    {"Dictionary", {"Dictionary", Layout::Hashed}},
    {"Dictionary._Variant", {"Dictionary", Layout::Hashed}},
    {"_NativeDictionary", {"Dictionary", Layout::Hashed}},
    {"Set", {"Set", Layout::Hashed}},
    {"Set._Variant", {"Set", Layout::Hashed}},
    {"_NativeSet", {"Set", Layout::Hashed}},
    {"String", {"String", Layout::String}},
    {"String.UnicodeScalarView", {"String", Layout::String}},
    {"_StringGuts", {"String", Layout::String}},
    {"DefaultStringInterpolation", {"String", Layout::String}},
    {"Substring", {"Substring", Layout::Substring}},
    {"Data", {"Data", Layout::Data}},
    {"Data._Representation", {"Data", Layout::Data}},
    {"Data.InlineSlice", {"Data", Layout::DataSlice}},
    {"Data.LargeSlice", {"Data", Layout::DataSlice}},
};

constexpr Named<std::string_view> kSymbolPrefixes[] = {
    {"$sSa", "Array"},
    {"$ss15ContiguousArrayV", "ContiguousArray"},
    {"$ss10ArraySliceV", "ArraySlice"},
    {"$ss12_SliceBufferV", "ArraySlice"},
    {"$sSD", "Dictionary"},
    {"$sSh", "Set"},
    {"$sSS", "String"},
    {"$ss11_StringGutsV", "String"},
    {"$s20FoundationEssentials4DataV", "Data"},
};

constexpr Key kArrayHeader = Key::field("countAndCapacity");
constexpr Key kArrayCount = Key::field(kArrayCountField);
constexpr Key kHashedCount = Key::field(kHashedCountField);

/// Data keeps up to 14 bytes inline. A walk is about buffers, so it takes each Data to have one.
Term* data_buffer_address(Heap& heap, Term* address) {
  Term* data = heap.load(address);
  if (data->tag.empty()) data->tag = "slice";
  if (data->tag != "slice" && data->tag != "large") {
    Term* buffer = heap.unknown();
    buffer->lineage.size = Size::Small;
    Term* slice = heap.aggregate({{Key::field("storage"), buffer}});
    heap.store(address, data = heap.aggregate({{Key::of_case("slice"), slice}}, "slice"));
  }
  return heap.project(heap.project(address, Key::of_case(data->tag)), Key::field("storage"));
}

}  // namespace

const Container* container_named(std::string_view type_name) {
  return look_up(kContainers, type_name);
}

const Container* container_on(const Stack& stack) {
  for (auto place = stack.rbegin(); place != stack.rend() && !place->is_in_sources(); ++place) {
    for (const auto& [prefix, name] : kSymbolPrefixes) {
      if (place->function.starts_with(prefix)) return container_named(name);
    }
  }
  return nullptr;
}

Term* buffer_address(Heap& heap, const Container& container, Term* address) {
  const auto field = [&](Term* of, std::string_view name) {
    return heap.project(of, Key::field(name));
  };
  switch (container.layout) {
    case Layout::ArraySlice: return field(address, "owner");
    case Layout::String: return field(address, "_object");
    case Layout::Substring: return field(field(address, "_base"), "_object");
    case Layout::Data: return data_buffer_address(heap, address);
    case Layout::DataSlice: return field(address, "storage");
    default: return address;
  }
}

Term* count_address(Heap& heap, Layout layout, Term* buffer) {
  return layout == Layout::Hashed ? heap.address(buffer, kHashedCount)
                                  : heap.project(heap.address(buffer, kArrayHeader), kArrayCount);
}

Term* count_of(const Term* buffer) {
  const Term* header = buffer->cell(kArrayHeader);
  if (!header) return buffer->cell(kHashedCount);
  const auto count = std::ranges::find(header->parts, kArrayCount, &Part::key);
  return count == header->parts.end() ? nullptr : count->term;
}

void forget_count(Term* buffer) {
  std::erase_if(buffer->cells, [](const Part& cell) {
    return cell.key == kArrayHeader || cell.key == kHashedCount;
  });
}

Size size_of_count(const Term* count) {
  if (count->is_constant()) return count->offset <= kLargestSmallCount ? Size::Small : Size::Large;
  const Term* base = count->kind == Term::Kind::Integer ? count->base : count;
  // Any number but another buffer's count is a size that was chosen at run time.
  return base->is_count && !base->is_moving ? Size::Unknown : Size::Large;
}

Size size_of(const Term* buffer) {
  const Term* count = count_of(buffer);
  const Size size = count ? size_of_count(count) : Size::Unknown;
  if (size != Size::Unknown) return size;
  // A count that was only read says nothing new.
  return !count || count->is_counted ? buffer->lineage.size : std::max(size, buffer->lineage.size);
}

}  // namespace whittle::sil::lint
