#include "sil/opt/constant_propagation.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <unordered_map>

#include "core/branch_refiner.h"
#include "core/sparse_solver.h"
#include "core/value_sets.h"
#include "sil/ir/control_flow.h"
#include "sil/ir/scan.h"
#include "sil/ir/standard_types.h"
#include "sil/opt/cfg_cleanup.h"
#include "sil/ownership/inference.h"
#include "sil/text/builder.h"

namespace whittle::sil {
namespace {

using core::FlowFunction;
using core::Opcode;

constexpr uint32_t kMaxWidth = 64;
constexpr uint32_t kTagWidth = 32;

/// The N of `IntN`, or zero. `Word` has none, since the text does not name its target.
uint32_t width_of(std::string_view name) {
  uint32_t width = 0;
  if (!consume(name, "Int")) return 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), width);
  return end == name.data() + name.size() && width <= kMaxWidth ? width : 0;
}

uint32_t width_of(Type type) {
  std::string_view text = type.text();
  return consume(text, "Builtin.") ? width_of(text) : 0;
}

std::optional<uint64_t> literal_bits(const Instruction& literal) {
  const uint32_t width = width_of(literal.types.front());
  std::string_view digits = literal.literal();
  const bool is_negative = consume(digits, "-");
  uint64_t bits = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), bits);
  if (width == 0 || error != std::errc() || end != digits.data() + digits.size())
    return std::nullopt;
  return (is_negative ? -bits : bits) & (~uint64_t{0} >> (kMaxWidth - width));
}

/// What a branch shows of one field says nothing of its neighbours.
bool extracts_only_field(const Instruction& extract) {
  const std::string_view owner = extract.member().substr(0, extract.member().rfind('.'));
  return extract.operand()->defined_by(Op::struct_)
             ? extract.operand()->definition()->operands().size() == 1
             : !standard_scalar_storage(owner).empty() &&
                   !extract.function().module().types.declaration(owner);
}

struct Builtin {
  std::string_view stem;
  Opcode opcode;
  bool swaps_operands = false;
  std::optional<Opcode> overflow = std::nullopt;  ///< For those that give a value and a flag.
};

constexpr Builtin kBuiltins[] = {
    {"add", Opcode::kAdd},
    {"sub", Opcode::kSub},
    {"mul", Opcode::kMul},
    {"sdiv", Opcode::kSDiv},
    {"udiv", Opcode::kUDiv},
    {"srem", Opcode::kSRem},
    {"urem", Opcode::kURem},
    {"and", Opcode::kAnd},
    {"or", Opcode::kOr},
    {"xor", Opcode::kXor},
    {"shl", Opcode::kShl},
    {"lshr", Opcode::kLShr},
    {"ashr", Opcode::kAShr},
    {"cmp_eq", Opcode::kEqual},
    {"cmp_ne", Opcode::kNotEqual},
    {"cmp_slt", Opcode::kSLess},
    {"cmp_sle", Opcode::kSLessEqual},
    {"cmp_ult", Opcode::kULess},
    {"cmp_ule", Opcode::kULessEqual},
    {"cmp_sgt", Opcode::kSLess, true},
    {"cmp_sge", Opcode::kSLessEqual, true},
    {"cmp_ugt", Opcode::kULess, true},
    {"cmp_uge", Opcode::kULessEqual, true},
    {"sadd_with_overflow", Opcode::kAdd, false, Opcode::kSAddOverflows},
    {"uadd_with_overflow", Opcode::kAdd, false, Opcode::kUAddOverflows},
    {"ssub_with_overflow", Opcode::kSub, false, Opcode::kSSubOverflows},
    {"usub_with_overflow", Opcode::kSub, false, Opcode::kUSubOverflows},
    {"smul_with_overflow", Opcode::kMul, false, Opcode::kSMulOverflows},
    {"umul_with_overflow", Opcode::kMul, false, Opcode::kUMulOverflows},
    {"trunc", Opcode::kZeroExtend},
    {"truncOrBitCast", Opcode::kZeroExtend},
    {"zext", Opcode::kZeroExtend},
    {"zextOrBitCast", Opcode::kZeroExtend},
    {"sext", Opcode::kSignExtend},
    {"sextOrBitCast", Opcode::kSignExtend},
};

/// One function as the solver sees it. A struct with one field stands for that field, an enum for
/// its tag, and every other value is unknown.
struct Model {
  Function* function;
  std::vector<FlowFunction::Value> values;                     ///< By value.
  std::map<uint32_t, std::vector<FlowFunction::Block>> edges;  ///< By block, if it decides.
};

class Translator {
 public:
  using Indices = std::unordered_map<const Function*, uint32_t>;

  Translator(core::ValueSets& sets, const Indices& indices) : sets_(sets), indices_(indices) {}

  void translate(Model& model, FlowFunction& flow) {
    model_ = &model;
    flow_ = &flow;
    Function& function = *model.function;
    flow.reset(static_cast<uint32_t>(function.entry()->arguments().size()), 1);
    model.values.assign(function.value_id_limit(), core::kNone);
    for (const Value* argument : function.entry()->arguments())
      model.values[argument->id] = argument->index();
    // The flow blocks have the same numbers, and the edges get theirs after these.
    for (size_t id = 1; id < function.block_id_limit(); ++id) flow.add_block();
    for (Instruction* instruction : function.instructions()) {
      flow.set_block(instruction->block()->id);
      instruction->is_terminator() ? translate_terminator(*instruction) : translate(*instruction);
    }
    refiner_.finish(flow);
  }

 private:
  FlowFunction::Value read(const Value* value) {
    FlowFunction::Value& slot = model_->values[value->id];
    if (slot == core::kNone) slot = value->is_phi() ? flow_->add_value() : flow_->add_unknown();
    return slot;
  }

  FlowFunction::Value define(const Value* value) {
    return model_->values[value->id] = flow_->add_value();
  }

  void set_constant(const Value* value, uint64_t bits) {
    model_->values[value->id] = flow_->add_literal(sets_.constant(bits));
  }

  uint64_t tag_of(std::string_view name) { return tags_.emplace(name, tags_.size()).first->second; }

  void translate(const Instruction& instruction) {
    const Value* result = instruction.result();
    switch (instruction.op) {
      case Op::integer_literal:
        if (const auto bits = literal_bits(instruction)) set_constant(result, *bits);
        break;
      case Op::enum_: set_constant(result, tag_of(instruction.field())); break;
      case Op::struct_extract:
        if (extracts_only_field(instruction))
          model_->values[result->id] = read(instruction.operand());
        break;
      case Op::struct_:
      case Op::destructure_struct:
      case Op::copy_value:
      case Op::move_value:
      case Op::begin_borrow:
        if (instruction.operands().size() == 1 && instruction.results().size() == 1) {
          model_->values[result->id] = read(instruction.operand());
        }
        break;
      case Op::builtin: translate_builtin(instruction, result, std::nullopt); break;
      case Op::tuple_extract:
      case Op::destructure_tuple:
        if (const Instruction* builtin = instruction.operand()->defined_by(Op::builtin)) {
          for (const Value* part : instruction.results()) {
            translate_builtin(*builtin, part,
                              instruction.is(Op::tuple_extract) ? instruction.literal() == "1"
                                                                : part->index() == 1);
          }
        }
        break;
      case Op::apply: translate_call(instruction); break;
      default: break;
    }
  }

  /// `is_flag` says which part of a value with an overflow flag `result` is.
  void translate_builtin(const Instruction& call, const Value* result,
                         std::optional<bool> is_flag) {
    const std::string_view name = call.quoted();
    const size_t split = name.find("_Int");
    if (split == npos || call.operands().empty()) return;
    const std::string_view types = name.substr(split + 1);
    const uint32_t width = width_of(types.substr(0, types.find('_')));
    if (name.starts_with("int_expect_") && !is_flag)
      model_->values[result->id] = read(call.operand());
    const Builtin* builtin = std::ranges::find(kBuiltins, name.substr(0, split), &Builtin::stem);
    if (builtin == std::end(kBuiltins) || width == 0 ||
        builtin->overflow.has_value() != is_flag.has_value()) {
      return;
    }
    FlowFunction::Value left = read(call.operand());
    if (core::is_cast(builtin->opcode)) {
      const uint32_t to = width_of(types.substr(types.find('_') + 1));
      if (to != 0) flow_->compute(define(result), {builtin->opcode, width, to}, {left});
    } else if (call.operands().size() > 1) {
      FlowFunction::Value right = read(call.operand(1));
      if (builtin->swaps_operands) std::swap(left, right);
      const Opcode opcode = is_flag == true ? *builtin->overflow : builtin->opcode;
      flow_->compute(define(result), {opcode, width}, {left, right});
    }
  }

  void translate_call(const Instruction& call) {
    const Function* callee = call.direct_callee();
    const auto index = indices_.find(callee);
    // A generic callee may see its arguments in another form than the caller does.
    if (index == indices_.end() || !callee->signature().generic_names.empty() ||
        callee->signature().arguments.size() != call.arguments().size()) {
      return;
    }
    std::vector<FlowFunction::Value> arguments;
    for (const Value* argument : call.arguments()) arguments.push_back(read(argument));
    flow_->call(index->second, arguments, define(call.result()), 1);
  }

  void translate_terminator(const Instruction& terminator) {
    if (terminator.is(Op::return_)) {
      const FlowFunction::Value result = read(terminator.operand());
      flow_->leave({&result, 1});
    } else if (terminator.is(Op::br)) {
      for (const Value* phi : terminator.successors().front()->arguments()) {
        flow_->copy(read(phi), read(terminator.operand(phi->index())));
      }
    }
    const std::vector<core::Operation> filters = filters_of(terminator);
    for (size_t index = 0; index < terminator.successors().size(); ++index) {
      if (!filters.empty()) {
        flow_->set_block(terminator.block()->id);
        flow_->set_block(flow_->branch(read(terminator.operand()), filters[index]));
        model_->edges[terminator.block()->id].push_back(flow_->block());
      }
      flow_->jump(terminator.successors()[index]->id);
    }
  }

  /// For each successor, the values of the operand that lead to it. Empty if that is not known.
  std::vector<core::Operation> filters_of(const Instruction& terminator) {
    if (terminator.is(Op::cond_br)) return {sets_.keep_boolean(true), sets_.keep_boolean(false)};
    std::vector<uint64_t> cases;
    uint32_t width = kTagWidth;
    if (terminator.is(Op::switch_enum)) {
      for (const std::string_view name : terminator.case_names()) {
        if (!name.empty()) cases.push_back(tag_of(name));
      }
    } else if (terminator.is(Op::switch_value)) {
      for (const Value* operand : terminator.operands().subspan(1)) {
        const Instruction* literal = operand->defined_by(Op::integer_literal);
        if (!literal || !literal_bits(*literal)) return {};
        cases.push_back(*literal_bits(*literal));
        width = width_of(operand->type);
      }
    }
    if (cases.empty()) return {};
    std::vector<core::Operation> filters;
    filters.reserve(cases.size() + 1);
    for (const uint64_t& value : cases) filters.push_back(sets_.keep(width, {&value, 1}));
    filters.resize(terminator.successors().size(), sets_.drop(width, cases));
    return filters;
  }

  core::ValueSets& sets_;
  const Indices& indices_;
  core::BranchRefiner refiner_;
  std::map<std::string_view, uint64_t> tags_;
  Model* model_ = nullptr;
  FlowFunction* flow_ = nullptr;
};

using Solver = core::SparseSolver<core::ValueSets>;

void fold_values(const Model& model, uint32_t index, Solver& solver, const core::ValueSets& sets) {
  for (Value* value : model.function->values()) {
    const uint32_t width = width_of(value->type);
    const FlowFunction::Value modelled = model.values[value->id];
    if (width == 0 || modelled == core::kNone || value->uses().empty() ||
        value->defined_by(Op::integer_literal) ||
        !solver.is_executable(index, value->block()->id)) {
      continue;
    }
    const auto bits = sets.sole_member(solver.value(index, modelled));
    if (!bits) continue;
    const uint32_t unused = kMaxWidth - width;
    Builder builder = value->definition() ? Builder::after(value->definition())
                                          : Builder::at_start(value->block());
    value->replace_all_uses_with(
        builder.integer_literal(value->type, static_cast<int64_t>(*bits << unused) >> unused));
  }
  for (Instruction* instruction : model.function->instructions()) {
    if (!instruction->is(Op::cond_fail)) continue;
    const Instruction* condition = instruction->operand()->defined_by(Op::integer_literal);
    if (condition && literal_bits(*condition) == 0U) instruction->erase();
  }
}

void fold_branches(const Model& model, uint32_t index, const Solver& solver) {
  for (const auto& [block, edges] : model.edges) {
    const auto is_taken = [&](FlowFunction::Block edge) {
      return solver.is_executable(index, edge);
    };
    if (std::ranges::count_if(edges, is_taken) != 1) continue;
    fold_terminator(*model.function->block(block)->terminator(),
                    std::ranges::find_if(edges, is_taken) - edges.begin());
  }
  remove_unreachable_blocks(*model.function);
}

}  // namespace

void propagate_constants(Module& module, const PassOptions& /*options*/) {
  std::vector<Model> models;
  Translator::Indices indices;
  for (Function* function : module.functions()) {
    if (!function->has_body()) continue;
    indices.emplace(function, models.size());
    models.push_back({function});
  }
  core::ValueSets sets({.division_traps = false});
  core::FlowProgram program;
  program.functions.resize(models.size());
  Translator translator(sets, indices);
  for (size_t index = 0; index < models.size(); ++index) {
    translator.translate(models[index], program.functions[index]);
  }

  Solver solver(sets);
  solver.reset(program);
  for (uint32_t index = 0; index < models.size(); ++index) solver.expose(index);
  solver.solve();

  for (uint32_t index = 0; index < models.size(); ++index) {
    Function& function = *models[index].function;
    if (!is_optimizable(function)) continue;
    fold_values(models[index], index, solver, sets);
    fold_branches(models[index], index, solver);
    infer_types_and_ownership(function);
  }
}

}  // namespace whittle::sil
