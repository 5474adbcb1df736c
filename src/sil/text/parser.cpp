#include "sil/text/parser.h"

#include <algorithm>

#include <fmt/core.h>

#include "sil/ir/scan.h"
#include "sil/ownership/inference.h"
#include "sil/text/body_parser.h"
#include "sil/text/declarations.h"
#include "sil/text/instruction_syntax.h"
#include "sil/text/lines.h"
#include "sil/text/origins.h"
#include "support/error.h"

namespace whittle::sil {
namespace {

/// Only an addition does not keep the text between functions in its place.
enum class Reading : uint8_t { File, Survey, Addition };

class ModuleParser {
 public:
  ModuleParser(Module& module, std::string_view text, Reading reading)
      : module_(module),
        original_(text),
        text_(text.find("/*") == npos ? text : module.adopt(without_block_comments(text))),
        is_whole_file_(reading != Reading::Addition),
        is_survey_(reading == Reading::Survey),
        lines_(text_),
        declarations_(module.types),
        kept_until_(text_.data()) {}

  void parse() {
    try {
      while (lines_.advance()) parse_line();
      if (lines_.is_in_block_comment())
        throw SyntaxError(text_.data() + text_.rfind("/*"), "this comment has no closing '*/'");
      if (const char* open = declarations_.open_declaration()) {
        throw SyntaxError(open, "this declaration has no closing '}'");
      }
    } catch (const SyntaxError& error) {
      throw Error(fmt::format("{}: {}", place(error.where), error.what()));
    }
    keep_text_until(text_.data() + text_.size());
    if (is_survey_) return;
    if (is_whole_file_) read_origins(module_, text_);
    for (Function* function : functions_) learn_triviality(*function);
    for (Function* function : functions_) {
      infer_types_and_ownership(*function);
      if (is_whole_file_) function->mark_as_read();
    }
  }

 private:
  std::string place(const char* where) const {
    if (!where) where = lines_.code().data();
    const std::string_view before(text_.data(), where);
    return fmt::format("{}:{}:{}", is_whole_file_ ? module_.path : "<generated>",
                       std::ranges::count(before, '\n') + 1,
                       before.size() - (before.rfind('\n') + 1) + 1);
  }

  /// The text between two places, with its comments, unless one of them reaches past either place.
  std::string_view as_written(const char* start, const char* end) const {
    const std::string_view blanked(start, end);
    if (text_.data() == original_.data()) return blanked;
    const std::string_view written = original_.substr(start - text_.data(), end - start);
    return without_block_comments(written) == blanked ? written : blanked;
  }

  void keep_text_until(const char* end) {
    const std::string_view text = as_written(kept_until_, end);
    kept_until_ = end;
    auto position = module_.items.end();
    if (!is_whole_file_) {
      if (trim(text).empty()) return;
      position = std::ranges::find_if(module_.items,
                                      [](const auto& item) { return item.function != nullptr; });
    }
    module_.items.insert(position, {.text = text});
  }

  void parse_line() {
    std::string_view code = lines_.code();
    if (code.empty()) {
      note_comment(lines_.raw());
      return;
    }
    const std::string_view keyword = name_at(code, 0);
    if (declarations_.open_declaration() || !(keyword == "sil" || keyword.starts_with("sil_"))) {
      declarations_.read(code);
      return;
    }
    consume(code, keyword);
    if (keyword == "sil") {
      is_survey_ ? survey_function() : parse_function();
    } else if (keyword == "sil_stage") {
      parse_stage(code);
    } else if (keyword == "sil_global") {
      parse_global(code);
    } else {
      parse_table(keyword, code);
    }
    comment_ = {};
  }

  /// swiftc opens the comments above a function with its demangled name.
  void note_comment(std::string_view line) {
    if (!consume(line, "//")) {
      comment_ = {};
    } else if (comment_.empty()) {
      comment_ = line.substr(0, std::min(line.find(", loc "), line.find(", scope ")));
    }
  }

  void parse_stage(std::string_view stage) {
    if (stage == "raw") {
      module_.stage = Stage::Raw;
    } else if (stage == "canonical") {
      module_.stage = Stage::Canonical;
    } else if (stage == "lowered") {
      module_.stage = Stage::Lowered;
    } else {
      throw SyntaxError(stage.data(), "expected 'raw', 'canonical' or 'lowered'");
    }
  }

  /// What functions and globals start with: `hidden [a] [b] @name : $Type`.
  struct Header {
    std::string_view linkage;
    std::vector<std::string_view> attributes;
    std::string_view name;
    Type type;
  };

  Header parse_header(std::string_view code) {
    Header header;
    header.linkage = name_at(code, 0);
    consume(code, header.linkage);
    while (code.starts_with('[')) {
      if (skip_group(code, 0) == npos) throw SyntaxError(code.data(), "expected ']'");
      header.attributes.push_back(trim(take_group(code)));
    }
    if (!consume(code, "@")) throw SyntaxError(code.data(), "expected '@name'");
    header.name = code.substr(0, code.find_first_of(" \t\n:"));
    if (header.name.empty()) throw SyntaxError(code.data(), "expected '@name'");
    consume(code, header.name);
    if (!consume(code, ":")) throw SyntaxError(code.data(), "expected ':' and a type");
    header.type = read_type(code, module_.types);
    return header;
  }

  void parse_function() {
    const char* start = lines_.raw().data();
    const uint32_t line = lines_.number();
    keep_text_until(start);
    // A header that stops short is reported by what it lacks.
    if (!lines_.code().ends_with('{')) lines_.join_continuations();
    std::string_view code = lines_.code();
    consume(code, "sil");
    const bool has_body = code.ends_with('{');
    Header header = parse_header(has_body ? code.substr(0, code.size() - 1) : code);
    if (!header.type.function()) throw SyntaxError(header.name.data(), "expected a function type");

    Function* function = module_.find_function(header.name);
    if (function && (is_whole_file_ || (has_body && function->has_body()))) {
      throw SyntaxError(header.name.data(),
                        "function @" + std::string(header.name) + " appears twice");
    }
    if (!function || has_body) {
      if (!function) function = module_.add_function(header.name, header.type);
      function->type = header.type;
      function->linkage = header.linkage;
      function->attributes = std::move(header.attributes);
      function->display_name = comment_;
      function->line = line;
      if (has_body) parse_body(lines_, *function);
      function->text = as_written(start, lines_.raw().data() + lines_.raw().size());
      functions_.push_back(function);
    }
    kept_until_ = lines_.raw().data() + lines_.raw().size();
  }

  void survey_function() {
    const Lines header = lines_;
    const size_t items = module_.items.size();
    try {
      parse_function();
    } catch (const SyntaxError& error) {
      // If even the header was not read, a declaration stands for the function.
      const bool was_added = module_.items.size() > items && module_.items.back().function;
      Function* function = was_added
                               ? module_.items.back().function.get()
                               : module_.add_function(module_.save(module_.unused_name("unread")),
                                                      module_.types.get("() -> ()"));
      function->display_name = comment_;
      function->opaque_reason = error.what();
      function->clear_body();
      lines_ = header;
      while (header.code().ends_with('{') && !lines_.code().starts_with('}') && lines_.advance()) {
      }
      kept_until_ = lines_.raw().data() + lines_.raw().size();
    }
  }

  void parse_global(std::string_view code) {
    const Header header = parse_header(code.substr(0, find_outside(code, " = ")));
    const bool is_let = std::ranges::find(header.attributes, "let") != header.attributes.end();
    module_.globals[header.name] = {header.type, is_let, comment_};
    if (!code.ends_with('{')) return;
    parse_entries(nullptr);
    std::string_view initializer(code.data(), lines_.code().data());
    const size_t tail = initializer.rfind("[tail_elems]");
    if (tail == npos) return;
    initializer = initializer.substr(tail, initializer.find('\n', tail) - tail);
    module_.globals[header.name].tail_elements = std::ranges::count(initializer, '%');
  }

  void parse_table(std::string_view keyword, std::string_view code) {
    if (!code.ends_with('{')) return;
    code = trim(code.substr(0, code.size() - 1));
    const auto last_word = [](std::string_view text) { return text.substr(text.rfind(' ') + 1); };
    MethodTable* table = nullptr;
    if (keyword == "sil_vtable") {
      table = &module_.vtables.emplace(last_word(code), MethodTable())->second;
    } else if (keyword == "sil_witness_table" && code.find('<') == npos) {
      const size_t colon = code.find(": ");
      const size_t module = code.rfind(" module ");
      if (colon < module && module != npos) {
        const auto [entry, is_new] = module_.witness_tables.try_emplace(
            {last_word(code.substr(0, colon)), last_word(code.substr(0, module))});
        entry->second.clear();
        if (is_new) table = &entry->second;
      }
    }
    parse_entries(table);
  }

  /// Goes to the closing brace. Overloads share a name, so an overloaded method maps to nothing.
  void parse_entries(MethodTable* table) {
    const char* start = lines_.code().data();
    while (lines_.advance() && !lines_.code().starts_with("sil")) {
      std::string_view entry = lines_.code();
      if (entry.starts_with('}')) return;
      consume(entry, "method ");
      const size_t symbol = entry.rfind(": @");
      if (!table || !consume(entry, "#") || symbol == npos) continue;
      const std::string_view method = trim(entry.substr(0, find_outside(entry, ":")));
      const auto [slot, is_new] = table->emplace(method, name_at(entry, symbol + 2));
      if (!is_new) slot->second = {};
    }
    throw SyntaxError(start, "this table has no closing '}'");
  }

  Module& module_;
  std::string_view original_;
  std::string_view text_;  ///< The same, with block comments blanked.
  bool is_whole_file_;
  bool is_survey_;
  Lines lines_;
  DeclarationReader declarations_;
  const char* kept_until_;
  std::string_view comment_;
  std::vector<Function*> functions_;
};

std::unique_ptr<Module> read_module(std::string text, std::string path, Reading reading) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  replace_all(text, "\r\n", "\n");
  auto module = std::make_unique<Module>();
  module->path = std::move(path);
  ModuleParser(*module, module->adopt(std::move(text)), reading).parse();
  return module;
}

}  // namespace

std::unique_ptr<Module> parse_module(std::string text, std::string path) {
  return read_module(std::move(text), std::move(path), Reading::File);
}

std::unique_ptr<Module> survey_module(std::string text, std::string path) {
  return read_module(std::move(text), std::move(path), Reading::Survey);
}

void parse_into(Module& module, std::string text) {
  ModuleParser(module, module.adopt(std::move(text) + "\n"), Reading::Addition).parse();
}

}  // namespace whittle::sil
