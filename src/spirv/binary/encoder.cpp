#include "spirv/binary/encoder.h"

#include "spirv/ir/debug_info.h"
#include "spirv/ir/types.h"
#include "support/error.h"

namespace whittle::spirv {

Encoder::Encoder(const Module& module)
    : module_(module), numbers_(module.id_limit(), 0), bound_(module.first_free_number) {
  std::ranges::copy(module.chosen_numbers, numbers_.begin());
  numbers_[0] = ~0U;  // See `write_operands`.
  for (Id import : module.list(Section::Imports)) {
    if (module.instruction_set(import) == InstructionSet::Glsl) glsl_import_ = import;
    if (module.instruction_set(import) == InstructionSet::OpenCl) opencl_import_ = import;
  }
}

void Encoder::make_room(size_t length) {
  if (length > spv::OpCodeMask) throw Error("an instruction is longer than SPIR-V can encode");
  constexpr size_t kUsualWordsAnInstruction = 4;
  capacity_ = std::max(2 * (size_ + length), kUsualWordsAnInstruction * module_.id_limit());
  auto larger = std::make_unique_for_overwrite<uint32_t[]>(capacity_);
  std::copy_n(words_, size_, larger.get());
  words_ = larger.get();
  allocated_words_ = std::move(larger);
}

WHITTLE_ALWAYS_INLINE inline uint32_t* Encoder::write_operands(uint32_t* out, const Inst& inst) {
  int32_t literals = static_cast<int16_t>(inst.literals);
  for (Id operand : inst.args()) {
    // A branch on the kind of operand would often be mispredicted. So a literal looks up id zero,
    // which has a number, and the masks choose the word.
    const uint32_t if_literal = -static_cast<uint32_t>(literals & 1);
    *out++ = (operand.index & if_literal) | (number(Id{operand.index & ~if_literal}) & ~if_literal);
    literals >>= 1;
  }
  return out;
}

WHITTLE_ALWAYS_INLINE inline void Encoder::write_with_result(const Inst& inst, uint32_t result) {
  const OpInfo& op = info(inst.op);
  const bool is_extended = op.category >= Category::Glsl;
  uint32_t* out = begin(op.is_in_binaries ? inst.op : Op::ExtInst,
                        op.has_type + 1 + 2 * is_extended + inst.count);
  if (op.has_type) *out++ = number(inst.type);
  *out++ = result;
  if (is_extended) {
    const bool is_glsl = op.category == Category::Glsl;
    *out++ = number(is_glsl ? glsl_import_ : opencl_import_);
    *out++ = static_cast<uint32_t>(inst.op) - (is_glsl ? kGlslBase : kOpenClBase);
  }
  write_operands(out, inst);
}

WHITTLE_ALWAYS_INLINE inline void Encoder::write_inline(Id id, const Inst& inst) {
  const OpInfo& op = info(inst.op);
  if (op.has_result) {
    if (inst.names || inst.decorations) annotated_.push_back(id);
    if (op.has_type && op.is_in_binaries && inst.op != Op::Undef) [[likely]] {
      uint32_t* out = begin(inst.op, 2 + inst.count);
      out[1] = number(id);
      out[0] = number(inst.type);
      write_operands(out + 2, inst);
    } else if (inst.op == Op::Undef && is_variable_pointer(inst.type)) {
      // Nothing may be loaded through an undefined one, even in code that never runs.
      write(Op::ConstantNull, {number(inst.type), number(id)});
    } else {
      write_with_result(inst, number(id));
    }
  } else if (inst.op == Op::Switch) {
    write_switch(inst);
  } else if (has_interface(inst.op)) {
    const Inst& interface = module_[inst.link()];
    write_operands(write_operands(begin(inst.op, inst.count + interface.count), inst), interface);
  } else {
    write_operands(begin(inst.op, inst.count), inst);
  }
}

void Encoder::write(Id id) { write_inline(id, module_[id]); }

Id Encoder::write_run(Id first, bool in_code) {
  const Inst* inst = &module_[first];
  for (Id id = first; inst->op != Op::ListHead && effect(inst->op) < Effect::Terminator;) {
    // Fetching the next instruction first lets the processor do that while it writes this one.
    const Inst* next = &module_[inst->next];
    locate(inst->location, in_code);
    write_inline(id, *inst);
    id = inst->next;
    inst = next;
  }
  return inst->prev;
}

bool Encoder::is_variable_pointer(Id type) const {
  using enum spv::Capability;
  if (!is_pointer(module_, type)) return false;
  switch (storage_class(module_, type)) {
    case spv::StorageClass::StorageBuffer: return module_.declares(VariablePointersStorageBuffer);
    case spv::StorageClass::Workgroup: return module_.declares(VariablePointers);
    default: return false;
  }
}

void Encoder::write_switch(const Inst& inst) {
  const Inst& literals = module_[inst.link()];
  uint32_t* out = begin(Op::Switch, inst.count + literals.count);
  *out++ = number(inst.condition());
  *out++ = number(inst[1]);
  const Id* value = literals.operands;
  for (Id target : inst.args(2)) {
    for (uint32_t words = literals.count / (inst.count - 2); words > 0; --words) {
      *out++ = value++->index;
    }
    *out++ = number(target);
  }
}

WHITTLE_ALWAYS_INLINE inline void Encoder::write_annotation(const Inst& node, uint32_t target) {
  uint32_t* out = begin(node.op, node.count + 1);
  *out++ = target;
  if (node.literals == literals_from(0)) {
    for (Id word : node.args()) *out++ = word.index;
  } else {
    write_operands(out, node);
  }
}

void Encoder::write_annotations(Id Inst::* list) {
  SmallVector<const Inst*, 32> nodes;
  for (Id target : annotated_) {
    // The list has the newest first.
    for (Id node = module_[target].*list; node; node = module_[node].link()) {
      nodes.push_back(&module_[node]);
    }
    for (; !nodes.empty(); nodes.pop_back()) write_annotation(*nodes.back(), number(target));
  }
}

void Encoder::change_location(Id location, bool in_code) {
  Id line = line_of(module_, location);
  if (in_code) {
    change_part(scope_, scope_of(module_, location), static_cast<uint32_t>(DebugOp::NoScope));
  } else if (module_.op(line) != Op::Line) {
    line = {};
  }
  change_part(line_, line, static_cast<uint32_t>(DebugOp::NoLine));
  location_ =
      in_code || (line_ == line_of(module_, location) && scope_ == scope_of(module_, location))
          ? location
          : kPartialLocation;
}

void Encoder::change_part(Id& current, Id wanted, uint32_t debug_op_for_none) {
  if (current == wanted) return;
  const Inst& old = module_[std::exchange(current, wanted)];
  if (module_.op(wanted) == Op::Line) {
    write(wanted);
  } else if (wanted) {
    write_with_result(module_[wanted], fresh_id());
  } else if (old.op == Op::Line) {
    write(Op::NoLine, {});
  } else {
    write(Op::ExtInst,
          {number(old.type), fresh_id(), number(old[debug_operand::kSet]), debug_op_for_none});
  }
}

}  // namespace whittle::spirv
