#include "sil/standalone/mend_classes.h"

#include <algorithm>
#include <vector>

#include "sil/ir/scan.h"
#include "sil/standalone/mangling.h"
#include "sil/text/lines.h"

namespace whittle::sil {
namespace {

/// `#C.run:(C) -> () -> ()`, from the spelling of a vtable or of a `class_method`.
std::string slot_key(std::string_view reference) {
  const size_t colon = std::min(find_outside(reference, ":"), reference.size());
  return std::string(trim(reference.substr(0, colon))) + ":" +
         std::string(trim(reference.substr(std::min(colon + 1, reference.size()))));
}

struct Vtable {
  std::string_view owner;  ///< With the enclosing types.
  std::string_view deallocator;
  std::map<std::string, std::string_view> slots;
  bool inherits = false;
  bool has_ambiguous_call = false;
  bool is_dropped = false;
  bool is_misread = false;
};

std::vector<Vtable> read_vtables(std::string_view code) {
  constexpr std::string_view kDeallocator = ".deinit!deallocator";
  std::vector<Vtable> tables;
  for (Lines lines(code); lines.advance();) {
    if (!lines.code().starts_with("sil_vtable ")) continue;
    Vtable& table = tables.emplace_back();
    while (lines.advance() && lines.code() != "}") {
      const std::string_view entry = lines.code();
      const size_t colon = entry.rfind(": @");
      if (colon == npos) continue;
      const std::string_view reference = entry.substr(0, colon);
      const std::string_view symbol = name_at(entry, colon + 3);
      const bool is_twin = !table.slots.emplace(slot_key(reference), symbol).second;
      table.has_ambiguous_call |= is_twin && is_dispatched(reference, code);
      table.inherits |=
          mentions(entry.substr(colon), "inherited") || mentions(entry.substr(colon), "override");
      if (reference.ends_with(kDeallocator)) {
        table.owner = reference.substr(1, reference.size() - kDeallocator.size() - 1);
        table.deallocator = symbol;
      }
    }
  }
  return tables;
}

class ClassMender {
 public:
  ClassMender(std::string_view code, const DeclaredNames& names, std::string_view module)
      : code_(code), names_(names), module_(module), tables_(read_vtables(code)) {
    std::map<std::string_view, int> sharers;
    for (const Vtable& table : tables_) {
      for (const auto& [key, symbol] : table.slots) ++sharers[key];
    }
    for (Vtable& table : tables_) {
      if (table.owner.empty()) continue;
      table.is_misread = may_be_file_bound(table.deallocator) && !rename_destructors(table);
      if (table.is_misread || table.owner.find('.') == npos) continue;
      table.is_dropped = !table.inherits && !table.has_ambiguous_call &&
                         !names.open_classes.contains(table.owner) &&
                         std::ranges::all_of(table.slots, [&](const auto& slot) {
                           return sharers[slot.first] == 1;
                         });
      table.is_misread = !table.is_dropped;
      if (!table.is_dropped) continue;
      direct_methods_.insert(table.slots.begin(), table.slots.end());
      unlisted_.insert({std::string(table.deallocator), ivar_destroyer(table.deallocator)});
    }
  }

  std::string run() const {
    std::string out;
    auto table = tables_.begin();
    for (Lines lines(code_); lines.advance();) {
      std::string line(lines.raw());
      if (lines.code().starts_with("sil_vtable ")) {
        const Vtable& current = *table++;
        if (current.is_dropped) {
          while (lines.advance() && lines.code() != "}") {
          }
          continue;
        }
        if (current.is_misread) line = "sil_vtable " + qualified(current.owner) + " {";
      }
      if (!lines.code().empty()) {
        call_directly(line);
        mend_symbol(line);
      }
      out.append(line) += '\n';
    }
    return out;
  }

 private:
  /// It frees the properties of an object whose initializer fails, and is found by name too.
  static std::string ivar_destroyer(std::string_view deallocator) {
    return std::string(deallocator.substr(0, deallocator.size() - 1)) + "E";
  }

  std::string qualified(std::string_view owner) const {
    return (owner.find('.') == npos ? std::string(module_) + "." : "") + std::string(owner);
  }

  bool rename_destructors(const Vtable& table) {
    std::vector<NamedContext> path = {{module_, {}}};
    for (size_t start = 0; start < table.owner.size();) {
      const size_t end = std::min(table.owner.find('.', start), table.owner.size());
      const auto declared = names_.type_keywords.find(table.owner.substr(0, end));
      if (declared == names_.type_keywords.end()) return false;
      path.push_back({table.owner.substr(start, end - start), declared->second});
      start = end + 1;
    }
    const std::string type = mangle_type(path);
    if (type.empty()) return false;
    new_symbols_.emplace(table.deallocator, type + "fD");
    new_symbols_.emplace(ivar_destroyer(table.deallocator), type + "fE");
    return true;
  }

  void call_directly(std::string& line) const {
    const size_t start = direct_methods_.empty() ? npos : find_outside(line, "= class_method ");
    const size_t member = start == npos ? npos : find_outside(line, "#", start);
    const size_t type = member == npos ? npos : find_outside(line, ", $", member);
    if (type == npos) return;
    const auto method = direct_methods_.find(slot_key(line.substr(member, type - member)));
    if (method == direct_methods_.end()) return;
    line.replace(start, type + 1 - start, "= function_ref @" + std::string(method->second) + " :");
  }

  void mend_symbol(std::string& line) const {
    const size_t at = new_symbols_.empty() && unlisted_.empty() ? npos : find_outside(line, "@$s");
    if (at == npos) return;
    const std::string symbol(name_at(line, at + 1));
    if (const auto renamed = new_symbols_.find(symbol); renamed != new_symbols_.end())
      line.replace(at + 1, symbol.size(), renamed->second);
    // Without the vtable, swiftc's optimizer would take it for dead.
    if (line.starts_with("sil ") && unlisted_.contains(symbol)) line.insert(at, "[used] ");
  }

  std::string_view code_;
  const DeclaredNames& names_;
  std::string_view module_;
  std::vector<Vtable> tables_;
  std::map<std::string, std::string> new_symbols_;
  std::map<std::string, std::string_view> direct_methods_;
  std::set<std::string> unlisted_;
};

}  // namespace

bool is_dispatched(std::string_view entry, std::string_view code) {
  // Only an instruction has a space before the colon.
  return code.find(std::string(entry.substr(0, find_outside(entry, ":"))) + " : ") != npos;
}

std::string mend_classes(std::string_view code, const DeclaredNames& names,
                         std::string_view module) {
  return ClassMender(code, names, module).run();
}

}  // namespace whittle::sil
