// NonSemantic.Shader.DebugInfo and OpenCL.DebugInfo.100: what each operand names, and where each
// instruction stands.

#include "spirv/validate/debug_info.h"

#include <map>

namespace whittle::spirv::validation {

struct SourceTexts {
  /// For each DebugSource with text, the length of each line.
  std::map<uint32_t, std::vector<uint32_t>> line_lengths;
};

namespace {

constexpr const char* kRoleNames[] = {
    "anything",
    "an OpString",
    "a constant",
    "a constant 32-bit unsigned integer",
    "a DebugSource",
    "a debug type",
    "a debug type or void",
    "a lexical scope",
    "a DebugTypeBasic",
    "a DebugTypeVector",
    "a DebugTypeFunction",
    "a DebugFunction",
    "a DebugInlinedAt",
    "a DebugLocalVariable",
    "a DebugExpression",
    "a DebugOperation",
    "a DebugTypeComposite or DebugFunction",
    "a template parameter",
    "an integer constant, or a debug variable that is an unsigned integer",
    "a member, function or inheritance",
    "a constant or DebugInfoNone",
    "a variable or parameter",
    "a DebugCompilationUnit"};

Debug debug_of(State& s, uint32_t id) { return debug_at(s, s[id].word); }

/// The operands after an extended instruction's number.
Instruction operands_of(State& s, uint32_t id) {
  Instruction inst = s.definition_of(id);
  inst.operands += 2;
  inst.count -= 2;
  return inst;
}

bool is_type(Debug kind) {
  return (kind >= Debug::TypeBasic && kind <= Debug::TypeTemplateParameterPack) ||
         (kind >= Debug::TypeMatrix && kind <= Debug::TypeCooperativeMatrix);
}

bool is_array_length(State& s, uint32_t id, bool is_shader_set) {
  if (s[id].is(kIsConstant))
    return s.type_of(id).is(kInteger, kScalar) && (is_shader_set || s.integer(id).value_or(0) != 0);
  if (!is_any(debug_of(s, id), Debug::LocalVariable, Debug::GlobalVariable)) return false;
  const uint32_t type = operands_of(s, id)[1];
  if (s.find(type) == nullptr) return true;
  if (debug_of(s, type) != Debug::TypeBasic) return false;
  constexpr uint64_t kUnsignedEncoding = 6;
  const Instruction basic = operands_of(s, type);
  return (is_shader_set ? s.integer(basic[2]) : basic[2]) == kUnsignedEncoding;
}

bool is_in_shader_set(State& s) {
  return static_cast<InstructionSet>(s[s.instruction_at(s.at)[0]].origin) ==
         InstructionSet::ShaderDebug;
}

bool has_role(State& s, uint32_t id, DebugRole role) {
  using enum Debug;
  const Definition& definition = s[id];
  if (role == DebugRole::kUint32)
    return definition.is(kIsConstant) && definition.type->is(kUnsigned, kScalar, kWidth32);
  const Debug kind = debug_of(s, id);
  switch (role) {
    case DebugRole::kString: return s.op_of(id) == Op::String;
    case DebugRole::kConstant: return definition.is(kIsConstant);
    case DebugRole::kSource: return kind == Source;
    case DebugRole::kType: return is_type(kind) || kind == InfoNone;
    case DebugRole::kTypeOrVoid:
      return is_type(kind) || kind == InfoNone || s.op_of(id) == Op::TypeVoid;
    case DebugRole::kScope:
      return is_any(kind, CompilationUnit, Function, LexicalBlock, LexicalBlockDiscriminator,
                    TypeComposite, ModuleIntel);
    case DebugRole::kBasicType: return kind == TypeBasic;
    case DebugRole::kVectorType: return kind == TypeVector;
    case DebugRole::kFunctionType: return kind == TypeFunction;
    case DebugRole::kFunction: return kind == Function;
    case DebugRole::kInlinedAt: return kind == InlinedAt;
    case DebugRole::kLocalVariable: return kind == LocalVariable;
    case DebugRole::kExpression: return kind == Expression;
    case DebugRole::kOperation: return kind == Operation;
    case DebugRole::kTemplateTarget: return is_any(kind, TypeComposite, Function);
    case DebugRole::kTemplateParameter:
      return kind >= TypeTemplateParameter && kind <= TypeTemplateParameterPack;
    case DebugRole::kArrayLength: return is_array_length(s, id, is_in_shader_set(s));
    case DebugRole::kMember:
      return is_any(kind, TypeMember, TypeInheritance, Function, FunctionDeclaration);
    case DebugRole::kSize: return definition.is(kIsConstant) || kind == InfoNone;
    case DebugRole::kVariable:
      return is_any(s.op_of(id), Op::Variable, Op::UntypedVariableKHR, Op::FunctionParameter) ||
             kind == InfoNone;
    case DebugRole::kCompilationUnit: return kind == CompilationUnit;
    default: return true;
  }
}

void place_debug_instruction(State& s, const Instruction& inst, Debug kind) {
  using enum Debug;
  if (!is_any(kind, Scope, NoScope, Declare, Value, FunctionDefinition, Line, NoLine)) {
    s.require(s.section == Place::kGlobals && !s.in_function(),
              "it belongs among the types, constants and global variables");
    return;
  }
  s.require(s.in_function(), "it stands outside a function");
  if (s.phase == Phase::kAfterMerge) enter_code(s, inst.op);
  if (kind != FunctionDefinition) return;
  s.require(s.block == s.entry_block && inst[1] == s.functions.back().id,
            "it must stand in the first block of the function that it names");
}

const std::vector<uint32_t>& line_lengths(State& s, uint32_t source) {
  if (!s.source_texts) s.source_texts = std::make_shared<SourceTexts>();
  const auto [known, is_new] = s.source_texts->line_lengths.try_emplace(source);
  if (is_new) {
    const std::string text = source_text_at(s, s[source].word);
    for (size_t start = 0; start < text.size(); start += known->second.back() + 1) {
      known->second.push_back(std::min(text.find('\n', start), text.size()) - start);
    }
  }
  return known->second;
}

void check_position(State& s, uint32_t source, uint32_t line_id, uint32_t column_id) {
  if (s.find(source) == nullptr) return;
  const std::vector<uint32_t>& lengths = line_lengths(s, source);
  const uint64_t line = s.integer(line_id).value_or(0);
  if (lengths.empty() || line == 0) return;
  s.require(line <= lengths.size(), "it names line {}, but the source has {}", line,
            lengths.size());
  const uint64_t column = s.integer(column_id).value_or(0);
  s.require(column <= lengths[line - 1] + 1, "it names column {}, but line {} has {} bytes", column,
            line, lengths[line - 1]);
}

void check_debug_line(State& s, const Instruction& inst) {
  enum { kSource, kFirstLine, kLastLine, kFirstColumn, kLastColumn };
  const auto place = [&](uint32_t line, uint32_t column) {
    return std::pair(s.integer(inst[line]), s.integer(inst[column]));
  };
  s.require(s.integer(inst[kFirstLine]).value_or(0) != 0,
            "the first line must be an OpConstant, counted from 1");
  s.require(place(kFirstLine, kFirstColumn) <= place(kLastLine, kLastColumn),
            "the range ends before it starts");
  check_position(s, inst[kSource], inst[kFirstLine], inst[kFirstColumn]);
  check_position(s, inst[kSource], inst[kLastLine], inst[kLastColumn]);
}

/// Where the operands Source, Line and Column begin.
std::optional<uint32_t> source_operand(Debug kind) {
  using enum Debug;
  if (kind == LexicalBlock) return 0;
  if (kind == TypeTemplateParameter) return 3;
  if (is_any(kind, Typedef, TypeEnum, TypeComposite, TypeMember, GlobalVariable,
             FunctionDeclaration, Function, LocalVariable))
    return 2;
  return std::nullopt;
}

}  // namespace

Debug debug_at(State& s, uint32_t word) {
  constexpr uint32_t kSetWord = 3;
  if (!is_any(s.opcode_at(word), Op::ExtInst, Op::ExtInstWithForwardRefsKHR)) return Debug::kNone;
  const bool is_debug = is_any(static_cast<InstructionSet>(s[s.words[word + kSetWord]].origin),
                               InstructionSet::ShaderDebug, InstructionSet::OpenClDebug);
  return is_debug ? static_cast<Debug>(s.words[word + kSetWord + 1]) : Debug::kNone;
}

void check_debug_operand(State& s, uint32_t id, DebugRole role, const char* name) {
  use_id(s, id);
  s.require(!s[id].is(kIsDefined) || has_role(s, id, role), "{} {} must be {}", name, Named{id},
            kRoleNames[static_cast<uint8_t>(role)]);
}

void check_debug_instruction(State& s, const Instruction& inst) {
  const auto kind = static_cast<Debug>(inst.number);
  place_debug_instruction(s, inst, kind);
  const bool is_shader_set = is_in_shader_set(s);
  if (is_any(kind, Debug::TypeVector, Debug::TypeMatrix)) {
    const uint64_t count = is_shader_set ? s.integer(inst[1]).value_or(1) : inst[1];
    s.require(count >= 1 && (count <= 4 || s.has(Capability::Vector16)),
              "the count is {}, but must be 1 to 4", count);
  }
  if (!is_shader_set) return;
  if (is_any(kind, Debug::TypeVectorId, Debug::TypeCooperativeMatrix)) {
    const uint32_t import = s.instruction_at(s.at)[0];
    s.require(version_of_set(s.definition_of(import).text(0)) > 100,
              "it needs version 101 of the instruction set");
  }
  if (kind == Debug::Line) check_debug_line(s, inst);
  if (const std::optional<uint32_t> at = source_operand(kind))
    check_position(s, inst[*at], inst[*at + 1], inst[*at + 2]);
}

}  // namespace whittle::spirv::validation
