#include "check/module_editor.h"

#include <utility>

namespace whittle::check {

using spv::Op;

bool ends_annotations(const Instruction& instruction) {
  return instruction.op == Op::OpTypeForwardPointer || instruction.op == Op::OpLine ||
         (instruction.result != 0 && instruction.op != Op::OpExtInstImport &&
          instruction.op != Op::OpString && instruction.op != Op::OpDecorationGroup);
}

ModuleEditor::ModuleEditor(const Shader& shader)
    : shader_(shader), next_id_(shader.module.words()[kIdBoundWord]) {
  for (const Instruction& instruction : shader.module.instructions()) {
    const Op op = instruction.op;
    if (op != Op::OpTypeInt && op != Op::OpTypeFloat && op != Op::OpTypeVector) continue;
    types_[{op, {instruction.operands.begin(), instruction.operands.end()}}] = instruction.result;
  }
}

Id ModuleEditor::type(Op op, std::initializer_list<uint32_t> operands) {
  Id& known = types_[{op, operands}];
  if (known == 0) known = new_type(op, operands);
  return known;
}

Id ModuleEditor::new_type(Op op, std::initializer_list<uint32_t> operands) {
  append_instruction(globals_, op, {next_id_}, operands);
  return next_id_++;
}

Id ModuleEditor::pointer_type(spv::StorageClass storage, Id pointee) {
  return type(Op::OpTypePointer, {static_cast<uint32_t>(storage), pointee});
}

Id ModuleEditor::constant(Id type, uint32_t bits) {
  append_instruction(globals_, Op::OpConstant, {type, next_id_, bits});
  return next_id_++;
}

Id ModuleEditor::variable(spv::StorageClass storage, Id type, Id initializer) {
  constexpr size_t kVersionWord = 1;
  constexpr uint32_t kFirstVersionToListAllGlobals = 0x10400;
  const Id pointer = pointer_type(storage, type);
  append_instruction(globals_, Op::OpVariable, {pointer, next_id_, storage},
                     {&initializer, initializer == 0 ? 0U : 1U});
  if (storage == spv::StorageClass::Input ||
      shader_.module.words()[kVersionWord] >= kFirstVersionToListAllGlobals) {
    interface_.push_back(next_id_);
  }
  return next_id_++;
}

void ModuleEditor::annotate(Op op, std::initializer_list<Word> operands) {
  append_instruction(annotations_, op, operands);
}

Id ModuleEditor::emit(Op op, Id type, const Words& operands) {
  append_instruction(*code_, op, {type, next_id_}, operands);
  return next_id_++;
}

void ModuleEditor::store(Id pointer, Id value) {
  append_instruction(*code_, Op::OpStore, {pointer, value});
}

Words ModuleEditor::finish() const {
  const Module& module = shader_.module;
  Words out(module.words().begin(), module.words().begin() + kHeaderWords);
  out[kIdBoundWord] = next_id_;
  const auto append = [&](std::span<const uint32_t> words) {
    out.insert(out.end(), words.begin(), words.end());
  };
  Words annotations = annotations_;
  Words globals = globals_;
  for (const Instruction& instruction : module.instructions()) {
    if (ends_annotations(instruction)) append(std::exchange(annotations, {}));
    if (instruction.op == Op::OpFunction) append(std::exchange(globals, {}));
    if (const auto code = insertions_.find(&instruction); code != insertions_.end()) {
      append(code->second);
    }
    if (instruction.op == Op::OpEntryPoint && instruction.operand(1) == shader_.entry.function) {
      Words operands(instruction.operands.begin(), instruction.operands.end());
      operands.insert(operands.end(), interface_.begin(), interface_.end());
      append_instruction(out, Op::OpEntryPoint, {}, operands);
    } else {
      append(instruction.words);
    }
  }
  return out;
}

}  // namespace whittle::check
