#include "sil/ir/standard_types.h"

#include <algorithm>
#include <utility>

#include "sil/ir/scan.h"

namespace whittle::sil {
namespace {

constexpr std::pair<std::string_view, std::string_view> kScalars[] = {
    {"Bool", "Builtin.Int1"},      {"Int", "Builtin.Int64"},       {"UInt", "Builtin.Int64"},
    {"Int8", "Builtin.Int8"},      {"UInt8", "Builtin.Int8"},      {"Int16", "Builtin.Int16"},
    {"UInt16", "Builtin.Int16"},   {"Int32", "Builtin.Int32"},     {"UInt32", "Builtin.Int32"},
    {"Int64", "Builtin.Int64"},    {"UInt64", "Builtin.Int64"},    {"Float16", "Builtin.FPIEEE16"},
    {"Float", "Builtin.FPIEEE32"}, {"Double", "Builtin.FPIEEE64"},
};

constexpr std::string_view kTrivial[] = {
    "Never",
    "StaticString",
    "ObjectIdentifier",
    "OpaquePointer",
    "Unmanaged",
    "UnsafePointer",
    "UnsafeMutablePointer",
    "UnsafeRawPointer",
    "UnsafeMutableRawPointer",
    "UnsafeBufferPointer",
    "UnsafeMutableBufferPointer",
    "UnsafeRawBufferPointer",
    "UnsafeMutableRawBufferPointer",
    "String.Index",
    "Unicode.Scalar",
    "Builtin.Word",
    "Builtin.RawPointer",
    "Builtin.PackIndex",
    "Builtin.SILToken",
    "Builtin.Executor",
    "Builtin.Job",
    "Builtin.RawUnsafeContinuation",
};

constexpr std::string_view kNonTrivial[] = {
    "String",
    "Substring",
    "Character",
    "Array",
    "ArraySlice",
    "ContiguousArray",
    "Dictionary",
    "Set",
    "DefaultStringInterpolation",
    "_ArrayBuffer",
    "_ContiguousArrayBuffer",
    "_StringGuts",
    "_StringObject",
    "Builtin.NativeObject",
    "Builtin.BridgeObject",
};

}  // namespace

Triviality standard_triviality(std::string_view name) {
  if (name.starts_with("Builtin.Int") || name.starts_with("Builtin.FPIEEE") ||
      name.starts_with("Builtin.Vec") || !standard_scalar_storage(name).empty() ||
      std::ranges::find(kTrivial, name) != std::end(kTrivial)) {
    return Triviality::Trivial;
  }
  const bool is_listed = std::ranges::find(kNonTrivial, name) != std::end(kNonTrivial);
  return is_listed ? Triviality::NonTrivial : Triviality::Unknown;
}

bool is_known_standard_type(std::string_view name) {
  return standard_triviality(name) != Triviality::Unknown || name == "Optional" ||
         name == "IndexingIterator" || name == "Range";
}

std::string_view standard_scalar_storage(std::string_view name) {
  for (const auto& [scalar, storage] : kScalars) {
    if (scalar == name) return storage;
  }
  return {};
}

}  // namespace whittle::sil
