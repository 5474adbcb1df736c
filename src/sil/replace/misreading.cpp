#include "sil/replace/misreading.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "sil/ir/scan.h"
#include "sil/text/lines.h"

namespace whittle::sil {
namespace {

/// Dispatch thunks, and descriptors of methods and of properties.
constexpr std::string_view kMemberEndings[] = {"Tj", "TjTu", "Tq", "MV"};
/// A type's metadata, and the ways to fetch it.
constexpr std::string_view kTypeEndings[] = {"N", "Mf", "Ma", "MD", "Md"};

/// The types of a function's parameters, without their attributes and names.
std::vector<std::string_view> parameter_types(const LlvmSymbol& function) {
  std::string_view header = function.text.substr(0, function.text.find('\n'));
  const std::vector<LlvmToken> tokens = llvm_tokens(header);
  header.remove_prefix(std::ranges::find(tokens, '@', &LlvmToken::sigil)->end);
  std::vector<std::string_view> types = split_list(take_group(header));
  for (std::string_view& type : types) type = type.substr(0, find_outside(type, " "));
  return types;
}

/// What a function's code says of the declarations that its SIL was taken to name.
class Footprint {
 public:
  Footprint(const LlvmModule& module, const LlvmSymbol& function) : module_(module) {
    read_layouts(function.text);
    read_slots(function.text);
    read_symbols(function);
  }

  std::set<std::string_view> layouts;  ///< LLVM's names of the Swift types that it keeps in memory.
  size_t value_witnesses = 0;          ///< How often it looks one up, to copy or destroy a value.
  std::set<std::string_view> members;
  std::set<std::string_view> types;
  /// The sources' code also fetches associated types for the debugger, so it may name more.
  std::set<std::string_view> protocols;
  /// The places in vtables and witness tables that it takes methods from.
  std::multiset<std::string_view> slots;

 private:
  void read_layouts(std::string_view body) {
    for (const LlvmToken& token : llvm_tokens(body)) {
      const bool is_allocated = body.substr(0, token.start).ends_with("= alloca ");
      if (is_allocated && token.name.starts_with('T'))
        layouts.insert(token.name.substr(0, token.name.find('.')));
    }
  }

  void read_symbols(const LlvmSymbol& user) {
    for (const std::string_view name : user.references()) {
      const LlvmSymbol& symbol = *module_.find(name);
      if (!symbol.has_identity()) {
        if (!symbol.is_function && visited_.insert(name).second) read_symbols(symbol);
        continue;
      }
      if (!name.starts_with("$s")) continue;
      const auto ends_it = [&](std::string_view ending) { return name.ends_with(ending); };
      if (name.ends_with("Mp")) protocols.insert(name);
      if (std::ranges::any_of(kMemberEndings, ends_it)) members.insert(name);
      if (const auto* ending = std::ranges::find_if(kTypeEndings, ends_it);
          ending != std::end(kTypeEndings)) {
        types.insert(name.substr(0, name.size() - ending->size()));
      }
    }
  }

  /// Follows each indirect call back to the constant that chose its callee. Other tables are read
  /// for the debugger too, so they differ anyway.
  void read_slots(std::string_view body) {
    std::unordered_map<std::string_view, std::string_view> slot_behind;
    for (Lines lines(body); lines.advance();) {
      std::string_view line = trim(lines.raw());
      line = line.substr(0, line.find(", !"));
      const std::vector<LlvmToken> tokens = llvm_tokens(line);
      const size_t equals = line.find(" = ");
      const bool has_result = line.starts_with('%') && equals != npos;
      const std::string_view operation = has_result ? line.substr(equals + 3) : line;
      const std::string_view last = line.substr(line.rfind(' ') + 1);
      std::string_view slot;
      for (const LlvmToken& token : std::span(tokens).subspan(has_result ? 1 : 0)) {
        const auto known = slot_behind.find(token.name);
        if (token.sigil != '%' || known == slot_behind.end()) continue;
        slot = known->second;
        if (is_callee(line, token)) slots.insert(slot);
      }
      if (!has_result || mentions(operation, "call")) continue;
      const bool has_index = operation.starts_with("getelementptr inbounds ptr, ") ||
                             operation.starts_with("add i64 ");
      if (has_index && operation.find("valueWitnesses") != npos) {
        ++value_witnesses;
      } else if (has_index && is_digit(last.front())) {
        slot = last;
      }
      if (!slot.empty()) slot_behind.emplace(tokens.front().name, slot);
    }
  }

  /// An async function is an argument of the intrinsic that suspends its caller.
  static bool is_callee(std::string_view line, const LlvmToken& token) {
    if (line.substr(token.end).starts_with('(')) return true;
    const size_t suspension = line.find("@llvm.coro.suspend.async");
    if (suspension == npos || token.start < suspension) return false;
    // It comes right after the helper that makes the call.
    const size_t helper = line.rfind('@', token.start);
    return helper > suspension && line.find('%', helper) == token.start;
  }

  const LlvmModule& module_;
  std::set<std::string_view> visited_;
};

}  // namespace

Misreadings::Misreadings(const LlvmModule& of_sources, const LlvmModule& of_text)
    : of_sources_(of_sources),
      of_text_(of_text),
      clashing_types_(find_clashing_types(types_of(of_sources), of_text)) {}

std::string Misreadings::explain(std::string_view function) const {
  const LlvmSymbol* read = of_text_.find(function);
  if (!read || !read->is_defined) return "swiftc makes no code of its SIL";
  const Footprint wanted(of_sources_, *of_sources_.find(function));
  const Footprint found(of_text_, *read);
  if (wanted.slots != found.slots || wanted.members != found.members)
    return "swiftc takes a method in its SIL for another, such as an overload with other labels";
  const auto has_other_parameters = [&](std::string_view name) {
    const LlvmSymbol* ours = of_text_.find(name);
    const LlvmSymbol* theirs = of_sources_.find(name);
    return theirs && ours->is_function && ours->has_identity() &&
           parameter_types(*ours) != parameter_types(*theirs);
  };
  if (has_other_parameters(function) ||
      std::ranges::any_of(read->references(), has_other_parameters))
    return std::string(kOtherParameters);

  if (wanted.value_witnesses < found.value_witnesses)
    return "swiftc would reach the deinit of a noncopyable type in it only through metadata";
  if (wanted.types != found.types || !std::ranges::includes(wanted.protocols, found.protocols) ||
      !std::ranges::includes(wanted.layouts, found.layouts))
    return "it uses a type that another of its name hides";
  for (const LlvmToken& token : llvm_tokens(read->text)) {
    if (token.sigil == '%' && clashing_types_.contains(token.name)) {
      return "swiftc gives a type in its SIL another layout";
    }
  }
  return {};
}

}  // namespace whittle::sil
