// The source text that a module carries, and the line that an instruction came from.

#include "spirv/binary/header.h"
#include "spirv/validate/debug_info.h"

namespace whittle::spirv::validation {
namespace {

std::string_view string_of(State& s, uint32_t id) {
  return s.find(id) != nullptr && s.op_of(id) == Op::String ? s.definition_of(id).text(0) : "";
}

/// glslang puts comments and "#line 1" before the text, so that its numbers still hold.
std::string_view line_in(std::string_view text, uint32_t line) {
  constexpr std::string_view kRestart = "\n#line 1\n";
  if (text.starts_with("// OpModuleProcessed") && text.find(kRestart) != std::string_view::npos) {
    text.remove_prefix(text.find(kRestart) + kRestart.size());
  }
  for (; line > 1 && !text.empty(); --line)
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  text = text.substr(0, text.find_first_of("\r\n"));
  return line == 1 ? text.substr(std::min(text.find_first_not_of(" \t"), text.size())) : "";
}

}  // namespace

std::string source_text_at(State& s, uint32_t word) {
  constexpr uint32_t kText = 3;
  const Instruction source = s.instruction_at(word);
  if (source.count <= kText) return {};
  const bool is_core = source.op == Op::Source;
  std::string text(is_core ? source.text(kText) : string_of(s, source[kText]));
  for (word = s.word_after(word); word < s.at; word = s.word_after(word)) {
    if (is_core ? s.opcode_at(word) != Op::SourceContinued
                : debug_at(s, word) != Debug::SourceContinued)
      break;
    text += is_core ? s.instruction_at(word).text(0) : string_of(s, s.instruction_at(word)[2]);
  }
  return text;
}

void locate_in_source(State& s, Violation& violation) {
  uint32_t marker = 0;
  for (uint32_t word = kHeaderWords; word < violation.word; word = s.word_after(word)) {
    const Op op = s.opcode_at(word);
    const Debug debug = debug_at(s, word);
    if (op == Op::Line || debug == Debug::Line) marker = word;
    if (op == Op::NoLine || debug == Debug::NoLine || is_terminator(op)) marker = 0;
  }
  if (marker == 0) return;
  const Instruction line = s.instruction_at(marker);
  uint32_t source = 0;
  if (line.op == Op::Line) {
    violation.file = printable(string_of(s, line[0]));
    violation.line = line[1];
    for (uint32_t word = kHeaderWords; word < marker; word = s.word_after(word)) {
      if (s.opcode_at(word) != Op::Source) continue;
      if (const Instruction each = s.instruction_at(word); each.count > 2 && each[2] == line[0])
        source = word;
    }
  } else if (s.find(line[2]) != nullptr && debug_at(s, s[line[2]].word) == Debug::Source) {
    source = s[line[2]].word;
    violation.file = printable(string_of(s, s.instruction_at(source)[2]));
    violation.line = s.integer(line[3]).value_or(0);
  }
  if (source != 0) violation.source = printable(line_in(source_text_at(s, source), violation.line));
}

}  // namespace whittle::spirv::validation
