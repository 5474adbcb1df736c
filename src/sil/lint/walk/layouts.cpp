#include "sil/lint/walk/layouts.h"

#include <algorithm>

#include "sil/ir/scan.h"
#include "sil/lint/walk/tables.h"

namespace whittle::sil::lint {
namespace {

/// The wrappers that the models of the library rely on, whether or not a module builds one.
constexpr std::string_view kLibraryWrappers =
    "Int, UInt, Bool, Array, ContiguousArray, ArraySlice, _ContiguousArrayBuffer, _ArrayBody, "
    "Dictionary, Dictionary._Variant, _NativeDictionary, Set, Set._Variant, _NativeSet, "
    "_BridgeStorage, _HashTable.Bucket, String, String.UTF8View, String.UnicodeScalarView, "
    "_StringGuts, Substring, DefaultStringInterpolation, Data, UnsafeMutablePointer, "
    "UnsafeMutableRawPointer";

/// The library's structs that the models look into, or that have two fields of one type.
constexpr Named<std::string_view> kLibraryFields[] = {
    {"_StringObject", "_countAndFlagsBits, _object"},
    {"_SwiftArrayBodyStorage", "count, _capacityAndFlags"},
    {"_SliceBuffer", "owner, subscriptBaseAddress, startIndex, endIndexAndFlags"},
    {"Slice", "_startIndex, _endIndex, _base"},
    {"Range", "lowerBound, upperBound"},
    {"ClosedRange", "lowerBound, upperBound"},
    {"IndexingIterator", "_elements, _position"},
    {"Data.InlineSlice", "slice, storage"},
    {"Data.LargeSlice", "slice, storage"},
};

}  // namespace

Layouts::Layouts(const Module& module) : module_(module) {
  for (const std::string_view name : split_list(kLibraryWrappers)) {
    if (!module.types.is_declared(name)) wrappers_.insert(name);
  }
  for (Function* function : module.functions()) {
    for (const Block* block : function->blocks()) {
      for (const Instruction* instruction : *block) note(*instruction);
    }
  }
}

std::string_view Layouts::struct_of(const Instruction& projection) {
  const std::string_view member = projection.member();
  return member.substr(0, member.rfind('.'));
}

void Layouts::note(const Instruction& instruction) {
  if (instruction.is(Op::struct_) && instruction.operands().size() == 1) {
    const std::string_view name = instruction.types.front().name();
    if (!wrappers_.contains(name) && !module_.types.is_declared(name)) wrappers_.insert(name);
  } else if (instruction.is(Op::struct_extract) || instruction.is(Op::struct_element_addr)) {
    if (is_wrapper(struct_of(instruction)) || !instruction.result()->type) return;
    std::vector<SeenField>& seen = seen_fields_[instruction.operand()->type.object().text()];
    if (std::ranges::count(seen, instruction.field(), &SeenField::name) == 0)
      seen.push_back({instruction.field(), instruction.result()->type.object()});
  }
}

std::vector<Key> Layouts::name_fields(Type type, std::span<Value* const> values) const {
  std::vector<Key> keys;
  if (const Declaration* declared = module_.types.declaration(type.name())) {
    for (const Field& field : declared->fields) keys.push_back(Key::field(field.name));
  } else if (const std::string_view* known = look_up(kLibraryFields, type.name())) {
    for (const std::string_view name : split_list(*known)) keys.push_back(Key::field(name));
  }
  if (keys.size() == values.size()) return keys;

  keys.clear();
  const auto seen = seen_fields_.find(type.text());
  for (const Value* value : values) {
    keys.push_back(Key::position(keys.size()));
    if (seen == seen_fields_.end() || std::ranges::count(values, value->type, &Value::type) > 1)
      continue;
    const auto field = std::ranges::find(seen->second, value->type, &SeenField::type);
    if (field != seen->second.end()) keys.back() = Key::field(field->name);
  }
  return keys;
}

std::span<const Key> Layouts::fields(const Instruction& instruction) {
  const auto [entry, is_new] = fields_.try_emplace(&instruction);
  if (is_new) {
    entry->second = instruction.is(Op::struct_)
                        ? name_fields(instruction.types.front(), instruction.operands())
                        : name_fields(instruction.operand()->type, instruction.results());
  }
  return entry->second;
}

}  // namespace whittle::sil::lint
