#include "sil/ir/opcode.h"

#include <boost/unordered/unordered_flat_map.hpp>

namespace whittle::sil {
namespace {

constexpr std::string_view sil_name(std::string_view enumerator) {
  return enumerator.ends_with('_') ? enumerator.substr(0, enumerator.size() - 1) : enumerator;
}

constexpr OpInfo kTable[] = {
#define SIL_OPCODE(name, first, others, result, type, effect, form) \
  {sil_name(#name),                                                 \
   OperandUse::first,                                               \
   OperandUse::others,                                              \
   ResultRule::result,                                              \
   TypeRule::type,                                                  \
   Effect::effect,                                                  \
   form},
#include "sil/ir/opcodes.def"
#undef SIL_OPCODE
};

}  // namespace

const OpInfo& info(Op op) { return kTable[static_cast<size_t>(op)]; }

std::optional<Op> find_op(std::string_view name) {
  static const auto by_name = [] {
    boost::unordered_flat_map<std::string_view, Op> map;
    for (const OpInfo& row : kTable) map.emplace(row.name, static_cast<Op>(&row - kTable));
    return map;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace whittle::sil
