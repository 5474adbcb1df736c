#include "sil/lint/sources.h"

#include <algorithm>

#include <fmt/core.h>

#include "platform/files.h"
#include "platform/paths.h"
#include "sil/ir/scan.h"

namespace whittle::sil::lint {
namespace {

/// The place after the string literal that opens at `at`, raw or not.
size_t skip_literal(std::string_view line, size_t at) {
  const size_t quote = line.find_first_not_of('#', at);
  if (quote == at) return skip_quoted(line, at);
  const std::string closer = '"' + std::string(quote - at, '#');
  const size_t end = line.find(closer, quote + 1);
  return end == npos ? npos : end + closer.size();
}

/// One line of Swift, taken by itself.
struct SplitLine {
  std::string code;
  std::string comments;

  explicit SplitLine(std::string_view line) {
    while (!line.empty()) {
      const bool is_comment = line.starts_with("//") || line.starts_with("/*");
      size_t end = 1;
      if (is_comment) {
        end = line.starts_with("/*") ? line.find("*/", 2) : npos;
        if (end != npos) end += 2;
      } else if (line.substr(std::min(line.find_first_not_of('#'), line.size())).starts_with('"')) {
        end = skip_literal(line, 0);
      }
      (is_comment ? comments : code) += line.substr(0, end);
      line.remove_prefix(std::min(end, line.size()));
    }
  }
};

bool silences(std::string_view comment, Rule rule) {
  constexpr std::string_view kMark = "whittle-lint";
  const size_t mark = comment.find(kMark);
  if (mark == npos) return false;
  comment = trim(comment.substr(mark + kMark.size()));
  if (!consume(comment, ":") || name_at(comment, 0) != "ignore") return false;
  // A misspelt rule must not silence all the others.
  const bool names_a_rule = comment.find("-in-") != npos || comment.find("-loop") != npos;
  return !names_a_rule || comment.find(name_of(rule)) != npos;
}

/// FNV-1a, which is the same in every build. Spaces do not count.
uint64_t hash_of(std::initializer_list<std::string_view> texts) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const std::string_view text : texts) {
    for (const unsigned char c : text) {
      if (c != ' ' && c != '\t') hash = (hash ^ c) * 0x100000001b3;
    }
  }
  return hash;
}

}  // namespace

Sources::File& Sources::file(const std::string& path) {
  const auto [entry, is_new] = files_.try_emplace(path);
  File& read = entry->second;
  if (!is_new) return read;
  read.text = read_file(path);
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (read.text.starts_with(kByteOrderMark)) read.mark_size = kByteOrderMark.size();
  for (std::string_view rest = std::string_view(read.text).substr(read.mark_size); !rest.empty();) {
    std::string_view text = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(text.size() + 1, rest.size()));
    if (text.ends_with('\r')) text.remove_suffix(1);
    read.lines.push_back(text);
  }
  return read;
}

std::string_view Sources::line(const Location& location) {
  const std::vector<std::string_view>& lines = file(location.file).lines;
  return location.line - 1 < lines.size() ? lines[location.line - 1] : std::string_view();
}

std::string_view Sources::before(const Location& location) {
  const size_t skipped = 1 + (location.line == 1 ? file(location.file).mark_size : 0);
  return line(location).substr(0, std::max<size_t>(location.column, skipped) - skipped);
}

bool Sources::is_silenced_at(Location location, Rule rule) {
  const SplitLine own(line(location));
  --location.line;
  const SplitLine above(line(location));
  return silences(own.comments, rule) ||
         (trim(above.code).empty() && silences(above.comments, rule));
}

bool Sources::is_silenced(const Finding& finding) {
  return is_silenced_at(finding.location, finding.rule) ||
         (finding.in_callee && is_silenced_at(finding.in_callee->location, finding.rule));
}

std::string Sources::fingerprint(const Finding& finding) {
  const auto code = [&](const Location& location) { return SplitLine(line(location)).code; };
  return fmt::format(
      "{:016x}-{:016x}",
      hash_of({name_of(finding.rule), file_name(finding.location.file), code(finding.location)}),
      hash_of({code(finding.loop)}));
}

}  // namespace whittle::sil::lint
