#include "sil/replace/patch.h"

#include <algorithm>

#include <fmt/core.h>

#include "sil/driver/mend_code.h"
#include "sil/ir/scan.h"
#include "sil/ir/symbols.h"
#include "sil/text/declarations.h"
#include "sil/text/lines.h"
#include "sil/text/printer.h"

namespace whittle::sil {
namespace {

std::string text_of(Function& function) {
  return function.revision() == 0 ? std::string(function.text) : print(function);
}

/// Attributes that ask for more code, or that say how other modules see the function.
bool is_for_the_original(std::string_view attribute) {
  constexpr std::string_view kPrefixes[] = {"serialized", "_specialize", "clang ", "used",
                                            "section "};
  return std::ranges::any_of(kPrefixes, [&](auto prefix) { return attribute.starts_with(prefix); });
}

std::string header_of(const Function& function, std::string_view linkage, std::string_view type,
                      std::string_view unwanted) {
  std::string header = fmt::format("sil {} ", linkage);
  for (const std::string_view attribute : function.attributes) {
    if (!is_for_the_original(attribute) && attribute != unwanted)
      header += fmt::format("[{}] ", attribute);
  }
  return header + fmt::format("@{} : ${}", function.name, type);
}

/// `loc "a.swift":1:2` of the first instruction that has a place.
std::string place_of(Function& function) {
  for (const Instruction* instruction : function.instructions()) {
    if (const SourceLocation& at = instruction->location)
      return fmt::format("loc \"{}\":{}:{}", at.file, at.line, at.column);
  }
  return R"(loc "<compiler-generated>":0:0)";
}

}  // namespace

Patch::Patch(const Module& module, const PatchContents& contents)
    : hidden_(contents.mistyped_callees) {
  const auto defines = [&](std::string_view name) {
    return contents.exported.contains(name) || contents.carried.contains(name);
  };
  std::vector<Function*> functions = module.functions();
  std::erase_if(functions, [&](const Function* function) { return !defines(function->name); });
  // A function that returns `some P` is called with the type behind that.
  std::map<std::string_view, std::string_view> called_as;
  for (Function* function : functions) {
    for (const std::string& symbol : symbols_named_by(*function)) {
      if (!defines(symbol)) users_[symbol].emplace(function->name);
    }
    for (const Instruction* instruction : function->instructions()) {
      if (instruction->is(Op::function_ref))
        called_as.emplace(instruction->symbol(), instruction->types.back().text());
    }
  }

  write_imports(module, contents);
  write_globals(module, contents.new_globals);
  for (const auto& [symbol, users] : users_) {
    const Function* callee = module.find_function(symbol);
    if (!callee) continue;
    const auto type = called_as.find(symbol);
    write_declaration(*callee, type == called_as.end() ? callee->type.text() : type->second);
  }
  // swiftc lets another module's table name only public functions.
  for (Function* function : functions) {
    const bool is_witness = function->type.text().starts_with("@convention(witness_method");
    write_definition(*function, is_witness || contents.exported.contains(function->name));
  }
  for (const auto& [conformance, table] : contents.witness_tables) {
    const auto is_defined = [&](std::string_view entry) {
      return function_of_entry(entry).empty() || defines(function_of_entry(entry));
    };
    if (std::ranges::all_of(table.entries, is_defined)) write_table(table);
  }
}

Names Patch::items_needing(uint32_t line) const {
  const auto next = item_at_line_.upper_bound(line);
  if (next == item_at_line_.begin()) return {};
  const std::string& symbol = std::prev(next)->second;
  const auto users = users_.find(symbol);
  return users == users_.end() ? Names{symbol} : users->second;
}

void Patch::write_imports(const Module& module, const PatchContents& contents) {
  write_line("sil_stage canonical");
  // swiftc adds these three to sources, and prints none of them. The second has internal types of
  // common names, which would be taken for the module's local ones.
  write_line("import _Concurrency");
  const auto uses_regex = [](const Function* function) {
    return function->name.find("17_StringProcessing") != npos;
  };
  if (std::ranges::any_of(module.functions(), uses_regex)) write_line("import _StringProcessing");
  if (contents.has_prespecializations) write_line("import SwiftOnoneSupport");
  for (Lines lines(module.items.front().text); lines.advance();) {
    const DeclarationLine line(lines.code());
    if (line.keyword != "import") continue;
    // `import struct A.B` would hide the rest of A.
    const std::string_view path = line.rest.substr(line.rest.rfind(' ') + 1);
    write_line(fmt::format("import {}", path == line.rest ? path : name_at(path, 0)));
  }
  write_line(formal_alias_declaration());
  for (const auto& [type, home] : contents.type_modules)
    write_line(fmt::format("import {1}; typealias {0} = {1}.{0}", type, home));
}

void Patch::write_globals(const Module& module, const Names& new_globals) {
  for (const Module::Item& item : module.items) {
    for (Lines lines(item.text); lines.advance();) {
      std::string_view code = lines.code();
      if (!lines.raw().starts_with("sil_global ")) continue;
      const size_t at = find_outside(code, "@") + 1;
      const std::string_view name = code.substr(at, code.find(' ', at) - at);
      if (!users_.contains(name)) continue;
      start_item(name);
      // A pass adds each global as an item of its own.
      if (new_globals.contains(name)) {
        for (Lines all(trim(item.text)); all.advance();) write_line(all.code());
        break;
      }
      consume(code, "sil_global");
      consume(code, name_at(code, 0));
      std::string declaration = "sil_global public_external ";
      while (code.starts_with('[')) {
        const std::string_view attribute = take_group(code);
        if (!is_for_the_original(attribute)) declaration += fmt::format("[{}] ", attribute);
      }
      if (name.starts_with("$s")) hidden_.emplace(name);
      write_line(with_hidden_names(declaration.append(code.substr(0, find_outside(code, " = ")))));
    }
  }
}

void Patch::write_declaration(const Function& function, std::string_view type) {
  // swiftc looks for the body of a hidden function in the modules that it imports. Its verifier
  // rejects that linkage for one that the standard library exports too.
  const bool is_public =
      function.linkage.empty() || function.linkage.starts_with("public") ||
      function.linkage.starts_with("package") ||
      (function.linkage == "shared" && defining_module(function.name) == kStandardModule);
  start_item(function.name);
  // Of an inline function of C, each module compiles its own copy.
  const bool is_inline_c = function.text.starts_with("sil shared ") &&
                           find_outside(function.text, "[clang ") != npos && !function.has_body();
  const std::string_view linkage = is_public ? "public_external" : "hidden_external";
  write_line(is_inline_c ? std::string(function.text)
                         : with_hidden_names(header_of(function, linkage, type, "ossa")));
}

void Patch::write_definition(Function& function, bool is_exported) {
  start_item(function.name);
  const uint32_t scope = lines_ + 1;
  write_line(fmt::format("sil_scope {} {{ {} parent @{} : ${} }}", scope, place_of(function),
                         function.name, function.type.text()));
  write_line(header_of(function, is_exported ? "public" : "private", function.type.text(),
                       is_exported ? "transparent" : "") +
             " {");
  const std::string text = text_of(function);
  Lines lines(text);
  for (lines.advance(); lines.advance();) {
    const std::string_view code = lines.code();
    if (code.empty() || code.starts_with('[') || code.starts_with("debug_value ")) continue;
    const bool has_place = find_outside(code, ", loc ") != npos;
    write_line(with_hidden_names(code) + (has_place ? fmt::format(", scope {}", scope) : ""));
  }
}

void Patch::write_table(const TableText& table) {
  start_item(table.conformance());
  write_line(fmt::format("sil_witness_table public_external {}", table.conformance()));
  for (const std::string_view entry : table.entries) write_line(entry);
  write_line("}");
}

std::string Patch::with_hidden_names(std::string_view line) const {
  std::string prefixed(line);
  const size_t at = find_outside(line, "@$s");
  if (at != npos && hidden_.contains(name_at(line, at + 1))) prefixed.insert(at + 1, kHidingPrefix);
  return prefixed;
}

void Patch::start_item(std::string_view symbol) { item_at_line_.emplace(lines_ + 1, symbol); }

void Patch::write_line(std::string_view line) {
  text_.append(line) += '\n';
  ++lines_;
}

}  // namespace whittle::sil
