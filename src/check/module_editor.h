#pragma once

#include "check/interface.h"

namespace whittle::check {

/// Whether the instruction can be the first one after the annotations.
bool ends_annotations(const Instruction& instruction);

/// Adds declarations and code to an entry point's module. All that the module had stays.
class ModuleEditor {
 public:
  explicit ModuleEditor(const Shader& shader);

  /// The module's own type with these operands, or else a new one.
  Id type(spv::Op op, std::initializer_list<uint32_t> operands);
  /// Always a new type, for one that gets decorations.
  Id new_type(spv::Op op, std::initializer_list<uint32_t> operands);
  Id pointer_type(spv::StorageClass storage, Id pointee);
  Id constant(Id type, uint32_t bits);
  /// A new global variable of the entry point.
  Id variable(spv::StorageClass storage, Id type, Id initializer = 0);
  void annotate(spv::Op op, std::initializer_list<Word> operands);

  /// The code that follows goes in front of this instruction.
  void move_before(const Instruction& instruction) { code_ = &insertions_[&instruction]; }
  Id emit(spv::Op op, Id type, const Words& operands);
  void store(Id pointer, Id value);

  Words finish() const;

 private:
  Shader shader_;
  Id next_id_;
  std::map<std::pair<spv::Op, Words>, Id> types_;
  Words interface_;
  Words annotations_;
  Words globals_;
  std::map<const Instruction*, Words> insertions_;
  Words* code_ = nullptr;
};

}  // namespace whittle::check
