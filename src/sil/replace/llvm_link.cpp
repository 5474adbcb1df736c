#include "sil/replace/llvm_link.h"

#include <algorithm>
#include <charconv>

#include <unordered_set>

#include <fmt/format.h>

#include "sil/ir/scan.h"
#include "sil/replace/access_checks.h"

namespace whittle::sil {
namespace {

constexpr std::string_view kCompileUnits = "!llvm.dbg.cu = !{";

size_t number_in(std::string_view digits) {
  size_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

std::string_view defined_name(std::string_view line) { return llvm_tokens(line).front().name; }

/// LLVM prints attribute groups and metadata in the order of their numbers.
size_t first_free_number(const std::vector<std::string_view>& lines) {
  return lines.empty() ? 0 : number_in(defined_name(lines.back())) + 1;
}

/// Moves text from an added compilation into the names and numbers of the linked module.
struct Renaming {
  const LlvmModule* module = nullptr;
  std::string prefix;
  size_t first_attribute_group = 0;
  size_t first_metadata = 0;
  std::unordered_set<std::string_view> clashing_types = {};

  std::string apply(std::string_view text) const {
    std::string out;
    size_t copied = 0;
    for (const LlvmToken& token : llvm_tokens(text)) {
      const std::string spelling = spell(token);
      if (spelling.empty()) continue;
      out.append(text.substr(copied, token.start - copied)).append(spelling);
      copied = token.end;
    }
    return out.append(text.substr(copied));
  }

  /// Nothing for a token that stays as it is.
  std::string spell(const LlvmToken& token) const {
    if (token.sigil == '#')
      return fmt::format("#{}", first_attribute_group + number_in(token.name));
    if (token.sigil == '!') return fmt::format("!{}", first_metadata + number_in(token.name));
    const bool is_renamed = token.sigil == '%' ? clashing_types.contains(token.name)
                                               : !module->find(token.name)->has_identity();
    return is_renamed ? fmt::format("{}\"{}.{}\"", token.sigil, token.name, prefix) : "";
  }
};

class Linker {
 public:
  Linker(const Compilations& compilations, const Resolution& resolution)
      : sources_(*compilations[kSources]), resolution_(resolution), types_(types_of(sources_)) {
    size_t attribute_groups = first_free_number(sources_.attribute_groups);
    size_t metadata = first_free_number(sources_.metadata);
    for (const Origin origin : {kPatch, kReference}) {
      if (std::ranges::count(resolution.choices, origin, &Choice::origin) == 0) continue;
      const LlvmModule& module = *compilations[origin];
      added_[origin] = {&module, origin == kPatch ? "whittle" : "reference", attribute_groups,
                        metadata};
      attribute_groups += first_free_number(module.attribute_groups);
      metadata += first_free_number(module.metadata);
    }
  }

  std::string run() {
    write_all(sources_.preamble);
    write_all(sources_.types);

    for (auto& [origin, renaming] : added_) write_types(renaming);
    for (const Choice choice : resolution_.choices) write(choice);
    write_all(sources_.attribute_groups);
    write_named_metadata();
    write_all(sources_.metadata);
    for (const auto& [origin, renaming] : added_) {
      for (const std::string_view line : renaming.module->attribute_groups)
        write_line(renaming.apply(line));
      for (const std::string_view line : renaming.module->metadata)
        write_line(renaming.apply(line));
    }
    return std::move(out_);
  }

 private:
  void write_line(std::string_view line) { out_.append(line) += '\n'; }

  void write_all(const std::vector<std::string_view>& lines) {
    for (const std::string_view line : lines) write_line(line);
  }

  /// A type that is the same in both stays one, or LLVM would not inline a call that passes it.
  void write_types(Renaming& renaming) {
    renaming.clashing_types = find_clashing_types(types_, *renaming.module);
    for (const std::string_view line : renaming.module->types) {
      const std::string renamed = renaming.apply(line);
      if (renaming.clashing_types.contains(defined_name(line)) ||
          types_.emplace(defined_name(line), renamed).second) {
        write_line(renamed);
      }
    }
  }

  void write(Choice choice) {
    const LlvmSymbol& symbol = *choice.symbol;
    if (is_used_list(symbol)) {
      write_used_list(symbol);
    } else if (choice.origin == kSources) {
      write_line(symbol.text);
    } else if (resolution_.spent_initializers.contains(&symbol)) {
      write_line(
          fmt::format("define internal void @\"{}\"(ptr %0) {{\n  ret void\n}}", symbol.name));
    } else {
      const std::string text = added_.at(choice.origin).apply(with_final_linkage(symbol));
      const bool checks_needlessly = symbol.has_identity() &&
                                     text.find("@swift_beginAccess(") != npos &&
                                     is_free_of_access_checks(sources_, symbol.name);
      write_line(checks_needlessly ? without_access_checks(text) : text);
    }
  }

  std::string with_final_linkage(const LlvmSymbol& symbol) const {
    std::string text(symbol.text);
    if (!symbol.is_defined || symbol.linkage.starts_with("available_externally")) return text;
    const LlvmSymbol* old = symbol.has_identity() ? sources_.find(symbol.name) : nullptr;
    const std::string_view linkage = old && old->is_defined ? old->linkage
                                     : symbol.is_local()    ? symbol.linkage
                                                            : "internal ";
    // Only inline functions of C have a comdat, and a local copy needs none.
    const size_t comdat = text.substr(0, text.find('\n')).rfind(" comdat ");
    if (symbol.is_function && comdat != npos)
      text.erase(comdat, std::string_view(" comdat").size());
    return text.replace(symbol.linkage.data() - symbol.text.data(), symbol.linkage.size(), linkage);
  }

  void write_used_list(const LlvmSymbol& list) {
    std::unordered_set<std::string_view> present;
    for (const Choice choice : resolution_.choices) {
      if (choice.origin == kSources || choice.symbol->has_identity())
        present.insert(choice.symbol->name);
    }
    std::vector<std::string> entries;
    for (const LlvmToken& token : llvm_tokens(list.text)) {
      if (token.start == 0 || !present.contains(token.name)) continue;
      entries.push_back(
          fmt::format("ptr {}", list.text.substr(token.start, token.end - token.start)));
    }
    if (list.name == "llvm.used") {
      for (const Choice record : resolution_.records)
        entries.push_back(fmt::format("ptr @\"{}\"", record.symbol->name));
    }
    if (entries.empty()) return;
    write_line(fmt::format("@{} = appending global [{} x ptr] [{}], section \"llvm.metadata\"",
                           list.name, entries.size(), fmt::join(entries, ", ")));
  }

  /// LLVM adds a repeated name's nodes to those of the first.
  void write_named_metadata() {
    write_all(sources_.named_metadata);
    for (const auto& [origin, renaming] : added_) {
      for (const std::string_view line : renaming.module->named_metadata) {
        if (line.starts_with(kCompileUnits)) write_line(renaming.apply(line));
      }
    }
  }

  const LlvmModule& sources_;
  const Resolution& resolution_;
  std::map<Origin, Renaming> added_;
  LlvmTypes types_;
  std::string out_;
};

}  // namespace

std::string link_llvm(const Compilations& compilations, const Resolution& resolution) {
  return Linker(compilations, resolution).run();
}

}  // namespace whittle::sil
