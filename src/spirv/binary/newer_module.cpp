#include "spirv/binary/newer_module.h"

#include <map>
#include <set>

#include "spirv/binary/decoder.h"
#include "spirv/grammar/enumerants.h"

namespace whittle::spirv {
namespace {

/// Goes through a binary by its word counts alone, since unknown instructions may define any id.
class NewerModuleScan {
 public:
  explicit NewerModuleScan(std::span<const uint32_t> words) : words_(words) {}

  void run() {
    const char* damage = nullptr;
    for (at_ = kHeaderWords; at_ < words_.size() && damage == nullptr;) damage = take_instruction();
    if (extensions_.empty() || unknown_.empty()) return;
    if (damage == nullptr) damage = missing_part();
    if (damage != nullptr) throw Error("word " + std::to_string(at_) + ": " + damage);

    std::string names;
    for (const std::string& name : extensions_) names += (names.empty() ? "" : ", ") + name;
    throw NewerModule("the module declares " + names + ", which whittle does not know, and uses " +
                      unknown_);
  }

 private:
  using Words = std::span<const uint32_t>;

  /// Returns what is wrong with its frame, or null.
  const char* take_instruction() {
    const uint32_t opcode = words_[at_] & spv::OpCodeMask;
    const uint32_t length = words_[at_] >> spv::WordCountShift;
    if (length > words_.size() - at_) return "the file is cut short inside this instruction";
    if (length == 0) return "the word count is too small";
    if (is_assigned_opcode(opcode)) {
      const OpInfo& op = kOpInfos[opcode];
      const uint32_t head = 1 + op.has_type + op.has_result;
      // An extension may add operands to an instruction, but takes none away.
      const bool has_fixed_start = op.fewest_operands <= op.most_operands;
      if (length < head + (has_fixed_start ? op.fewest_operands : 0)) {
        return "the word count is too small";
      }
      take_known(static_cast<Op>(opcode), op.has_result ? words_[at_ + head - 1] : 0,
                 words_.subspan(at_ + head, length - head));
    } else {
      may_have_entry_point_ = true;
      note_unknown("opcode " + std::to_string(opcode));
    }
    at_ += length;
    return nullptr;
  }

  void take_known(Op op, uint32_t result, Words operands) {
    note_unknown(find_unknown_enumerant(op, operands));
    may_have_entry_point_ |= has_interface(op);
    has_memory_model_ |= op == Op::MemoryModel;
    if (op == Op::Function || op == Op::FunctionEnd) in_function_ = op == Op::Function;
    if (operands.empty()) return;
    switch (op) {
      case Op::Capability:
        may_have_entry_point_ |= operands[0] == static_cast<uint32_t>(spv::Capability::Linkage);
        break;
      case Op::Extension: take_extension(text(operands)); break;
      case Op::ConditionalExtensionINTEL: take_extension(text(operands.subspan(1))); break;
      case Op::ExtInstImport: imports_[result] = text(operands); break;
      case Op::ExtInst:
      case Op::ExtInstWithForwardRefsKHR: take_extended(operands); break;
      case Op::Function: defined_functions_.insert(result); break;
      case Op::FunctionCall: used_functions_.insert(operands[0]); break;
      case Op::EntryPoint:
        if (operands.size() > 1) used_functions_.insert(operands[1]);
        break;
      default: break;
    }
  }

  /// The string, fit to stand in a message.
  static std::string text(Words words) {
    const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
    std::string text(bytes.substr(0, bytes.find('\0')));
    std::ranges::replace_if(text, [](char byte) { return byte < ' ' || byte > '~'; }, '?');
    return text;
  }

  void take_extension(const std::string& name) {
    if (!name.empty() && !is_known_extension(name)) extensions_.insert(name);
  }

  void take_extended(Words operands) {
    const auto import = imports_.find(operands[0]);
    if (import == imports_.end()) return;
    const InstructionSet set = instruction_set_named(import->second);
    if (set == InstructionSet::Unknown) note_unknown("instruction set " + import->second);
    note_unknown(find_unknown_enumerant(set, operands.subspan(1)));
  }

  void note_unknown(const std::optional<UnknownEnumerant>& enumerant) {
    if (enumerant) note_unknown(describe(*enumerant));
  }
  void note_unknown(const std::string& what) {
    if (unknown_.empty()) unknown_ = "the unknown " + what + " at word " + std::to_string(at_);
  }

  /// What shows that the file was cut between two instructions, or null.
  const char* missing_part() const {
    if (in_function_) return "the file is cut short inside a function";
    if (!has_memory_model_) return "the module has no OpMemoryModel";
    if (!std::ranges::includes(defined_functions_, used_functions_)) {
      return "a function that the module uses is never defined";
    }
    if (may_have_entry_point_) return nullptr;
    return "the module has neither an OpEntryPoint nor the Linkage capability";
  }

  Words words_;
  size_t at_ = 0;
  std::set<std::string> extensions_;  ///< The unknown ones.
  std::string unknown_;               ///< The first unknown opcode or enumerant, and its place.
  std::map<uint32_t, std::string> imports_;
  std::set<uint32_t> defined_functions_;
  std::set<uint32_t> used_functions_;
  bool in_function_ = false;
  bool has_memory_model_ = false;
  /// It has one, or needs none, or has an unknown instruction that could be one.
  bool may_have_entry_point_ = false;
};

bool only_describes_source(Op op) {
  return op == Op::Name || op == Op::MemberName || op == Op::Source || op == Op::SourceContinued ||
         op == Op::SourceExtension || op == Op::Line || op == Op::NoLine ||
         op == Op::ModuleProcessed;
}

}  // namespace

void check_for_newer_module(std::string_view bytes) {
  const Decoder decoder(bytes);
  NewerModuleScan(decoder.input()).run();
}

std::vector<uint32_t> strip_newer_module(std::span<const uint32_t> words) {
  const auto for_each_kept = [&](const auto& visit) {
    for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> spv::WordCountShift) {
      const auto op = static_cast<Op>(words[at] & spv::OpCodeMask);
      if (!only_describes_source(op))
        visit(op, words.subspan(at, words[at] >> spv::WordCountShift));
    }
  };
  std::set<uint32_t> possible_ids;
  for_each_kept([&](Op op, std::span<const uint32_t> inst) {
    if (op != Op::String) possible_ids.insert(inst.begin() + 1, inst.end());
  });
  std::vector<uint32_t> kept(words.begin(), words.begin() + kHeaderWords);
  for_each_kept([&](Op op, std::span<const uint32_t> inst) {
    if (op != Op::String || possible_ids.contains(inst[1]))
      kept.insert(kept.end(), inst.begin(), inst.end());
  });
  return kept;
}

}  // namespace whittle::spirv
