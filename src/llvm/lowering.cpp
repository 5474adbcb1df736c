#include "llvm/lowering.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstVisitor.h>

#include "llvm/bounds.h"
#include "llvm/linkage.h"

namespace whittle::plugin {
namespace {

using core::Opcode;
using FlowValue = core::FlowFunction::Value;
using FlowBlock = core::FlowFunction::Block;

constexpr uint32_t kMaxFields = 4;
constexpr int kMaxFusedSteps = 8;

/// How many flow values stand for a value of `type`.
uint32_t field_count(const llvm::Type* type) {
  if (type->isIntOrPtrTy()) return 1;
  const uint64_t count = type->isStructTy()  ? type->getStructNumElements()
                         : type->isArrayTy() ? type->getArrayNumElements()
                                             : 0;
  return count <= kMaxFields ? count : 0;
}

uint32_t width_of(const llvm::Value* value) { return value->getType()->getIntegerBitWidth(); }

std::optional<Opcode> binary_opcode(unsigned opcode) {
  switch (opcode) {
    case llvm::Instruction::Add: return Opcode::kAdd;
    case llvm::Instruction::Sub: return Opcode::kSub;
    case llvm::Instruction::Mul: return Opcode::kMul;
    case llvm::Instruction::UDiv: return Opcode::kUDiv;
    case llvm::Instruction::SDiv: return Opcode::kSDiv;
    case llvm::Instruction::URem: return Opcode::kURem;
    case llvm::Instruction::SRem: return Opcode::kSRem;
    case llvm::Instruction::And: return Opcode::kAnd;
    case llvm::Instruction::Or: return Opcode::kOr;
    case llvm::Instruction::Xor: return Opcode::kXor;
    case llvm::Instruction::Shl: return Opcode::kShl;
    case llvm::Instruction::LShr: return Opcode::kLShr;
    case llvm::Instruction::AShr: return Opcode::kAShr;
    default: return std::nullopt;
  }
}

std::optional<Opcode> update_opcode(llvm::AtomicRMWInst::BinOp operation) {
  switch (operation) {
    case llvm::AtomicRMWInst::Add: return Opcode::kAdd;
    case llvm::AtomicRMWInst::Sub: return Opcode::kSub;
    case llvm::AtomicRMWInst::And: return Opcode::kAnd;
    case llvm::AtomicRMWInst::Or: return Opcode::kOr;
    case llvm::AtomicRMWInst::Xor: return Opcode::kXor;
    default: return std::nullopt;
  }
}

/// For "greater", this is the opcode with swapped operands.
Opcode comparison_opcode(llvm::CmpInst::Predicate predicate) {
  if (llvm::ICmpInst::isEquality(predicate)) {
    return predicate == llvm::CmpInst::ICMP_EQ ? Opcode::kEqual : Opcode::kNotEqual;
  }
  const bool is_strict = llvm::CmpInst::isStrictPredicate(predicate);
  if (llvm::CmpInst::isSigned(predicate)) return is_strict ? Opcode::kSLess : Opcode::kSLessEqual;
  return is_strict ? Opcode::kULess : Opcode::kULessEqual;
}

Opcode overflow_opcode(const llvm::WithOverflowInst& call) {
  switch (call.getBinaryOp()) {
    case llvm::Instruction::Add:
      return call.isSigned() ? Opcode::kSAddOverflows : Opcode::kUAddOverflows;
    case llvm::Instruction::Sub:
      return call.isSigned() ? Opcode::kSSubOverflows : Opcode::kUSubOverflows;
    default: return call.isSigned() ? Opcode::kSMulOverflows : Opcode::kUMulOverflows;
  }
}

/// Visits blocks in reverse postorder. An instruction that no visitor defines is unknown.
class Lowering : public llvm::InstVisitor<Lowering> {
 public:
  Lowering(Domain& domain, const GlobalSlots& globals, const FunctionIndices& functions,
           core::FlowFunction& code)
      : domain_(domain), globals_(globals), functions_(functions), code_(code) {}

  FlowNames run(llvm::Function& function) {
    uint32_t parameter_count = 0;
    for (const llvm::Argument& argument : function.args()) {
      names_.values[&argument] = parameter_count;
      parameter_count += field_count(argument.getType());
    }
    code_.reset(parameter_count, field_count(function.getReturnType()));
    for (llvm::Argument& argument : function.args()) adjust_parameter(argument);

    const llvm::ReversePostOrderTraversal<llvm::Function*> order(&function);
    for (llvm::BasicBlock* block : order) {
      names_.blocks[block] = block->isEntryBlock() ? core::Graph::kEntry : code_.add_block();
    }
    for (llvm::BasicBlock* block : order) {
      code_.set_block(names_.blocks[block]);
      visit(*block);
    }
    for (llvm::BasicBlock* block : order) {
      for (llvm::PHINode& phi : block->phis()) copy_incoming(phi);
    }
    return std::move(names_);
  }

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): InstVisitor dispatches this way.
  void visitPHINode(llvm::PHINode& phi) { define(phi); }

  void visitBinaryOperator(llvm::BinaryOperator& instruction) {
    if (!instruction.getType()->isIntegerTy()) return;
    if (const auto opcode = binary_opcode(instruction.getOpcode())) {
      compute_binary(define(instruction), *opcode, instruction);
    }
  }

  void visitICmpInst(llvm::ICmpInst& comparison) {
    llvm::Value* left = comparison.getOperand(0);
    llvm::Value* right = comparison.getOperand(1);
    const llvm::CmpInst::Predicate predicate = comparison.getPredicate();
    if (left->getType()->isIntegerTy()) {
      if (llvm::ICmpInst::isGT(predicate) || llvm::ICmpInst::isGE(predicate))
        std::swap(left, right);
      code_.compute(define(comparison), {comparison_opcode(predicate), width_of(left)},
                    {value(left), value(right)});
    } else if (left->getType()->isPointerTy() && comparison.isEquality() && !is_unknown(left) &&
               !is_unknown(right) && !comparison.getFunction()->nullPointerIsDefined()) {
      const Domain::ComparePointers operation{predicate == llvm::CmpInst::ICMP_EQ};
      code_.compute(define(comparison), domain_.custom(operation), {value(left), value(right)});
    }
  }

  void visitCastInst(llvm::CastInst& cast) {
    if (!cast.getSrcTy()->isIntegerTy() || !cast.getDestTy()->isIntegerTy()) return;
    llvm::Value* source = cast.getOperand(0);
    const Opcode opcode =
        llvm::isa<llvm::SExtInst>(cast) ? Opcode::kSignExtend : Opcode::kZeroExtend;
    code_.compute(define(cast), {opcode, width_of(source), width_of(&cast)}, {value(source)});
  }

  /// A frozen poison value can be anything, whatever the set of the operand says.
  void visitFreezeInst(llvm::FreezeInst& freeze) {
    llvm::Value* operand = freeze.getOperand(0);
    if (llvm::isGuaranteedNotToBeUndefOrPoison(operand)) alias(freeze, value(operand));
  }

  void visitSelectInst(llvm::SelectInst& select) {
    if (field_count(select.getType()) == 0) return;
    const FlowValue condition = value(select.getCondition());
    const FlowValue if_true = value(select.getTrueValue());
    const FlowValue if_false = value(select.getFalseValue());
    const FlowValue result = define(select);
    if (!has_refinable_arms(select)) {
      for (uint32_t field = 0; field < field_count(select.getType()); ++field) {
        code_.compute(result + field, {Opcode::kSelect},
                      {condition, if_true + field, if_false + field});
      }
      return;
    }
    const FlowBlock start = code_.block();
    const FlowBlock join = code_.add_block();
    for (const bool outcome : {true, false}) {
      code_.set_block(start);
      code_.set_block(code_.branch(condition, domain_.sets().keep_boolean(outcome)));
      code_.copy(result, outcome ? if_true : if_false);
      code_.jump(join);
    }
    code_.set_block(join);
  }

  void visitExtractValueInst(llvm::ExtractValueInst& extract) {
    llvm::Value* aggregate = extract.getAggregateOperand();
    if (field_count(aggregate->getType()) != 0 && extract.getNumIndices() == 1 &&
        extract.getType()->isIntOrPtrTy()) {
      alias(extract, value(aggregate) + extract.getIndices().front());
    }
  }

  void visitInsertValueInst(llvm::InsertValueInst& insert) {
    if (field_count(insert.getType()) == 0 || insert.getNumIndices() != 1) return;
    llvm::Value* inserted = insert.getInsertedValueOperand();
    const FlowValue old_fields = value(insert.getAggregateOperand());
    const FlowValue new_field =
        inserted->getType()->isIntOrPtrTy() ? value(inserted) : code_.add_unknown();
    const FlowValue result = define(insert);
    for (uint32_t field = 0; field < field_count(insert.getType()); ++field) {
      code_.copy(result + field,
                 field == insert.getIndices().front() ? new_field : old_fields + field);
    }
  }

  void visitGetElementPtrInst(llvm::GetElementPtrInst& step) {
    const bool is_only_accessed = llvm::all_of(step.users(), [&](const llvm::User* user) {
      return llvm::getPointerOperand(user) == &step;
    });
    if (!is_only_accessed && step.getType()->isPointerTy()) compute_index(step, &step, {});
  }

  void visitLoadInst(llvm::LoadInst& load) {
    if (!load.getType()->isIntOrPtrTy() || load.isVolatile()) return;
    if (const auto slot = globals_.slot_of(load)) return code_.load(define(load), *slot);
    Domain::Index operation{.loaded = load.getType()};
    if (const llvm::MDNode* range = load.getMetadata(llvm::LLVMContext::MD_range)) {
      operation.otherwise = domain_.set_of(llvm::getConstantRangeFromMetadata(*range));
    }
    compute_index(load, load.getPointerOperand(), operation);
  }

  void visitStoreInst(llvm::StoreInst& store) {
    if (const auto slot = globals_.slot_of(store))
      code_.store(*slot, value(store.getValueOperand()));
  }

  void visitAtomicRMWInst(llvm::AtomicRMWInst& update) {
    const auto slot = globals_.slot_of(update);
    if (!slot) return;
    const FlowValue before = define(update);
    const FlowValue operand = value(update.getValOperand());
    code_.load(before, *slot);
    if (update.getOperation() == llvm::AtomicRMWInst::Xchg) return code_.store(*slot, operand);
    const std::optional<Opcode> opcode = update_opcode(update.getOperation());
    if (!opcode) return code_.store(*slot, code_.add_unknown());
    const FlowValue after = code_.add_value();
    code_.compute(after, {*opcode, width_of(&update)}, {before, operand});
    code_.store(*slot, after);
  }

  /// The result is the old value and whether the exchange took place.
  void visitAtomicCmpXchgInst(llvm::AtomicCmpXchgInst& exchange) {
    const auto slot = globals_.slot_of(exchange);
    if (!slot) return;
    const FlowValue result = define(exchange);
    code_.load(result, *slot);
    code_.set_literal(result + 1, core::Literal::kAnything);
    code_.store(*slot, value(exchange.getNewValOperand()));
  }

  void visitIntrinsicInst(llvm::IntrinsicInst& call) {
    if (auto* checked = llvm::dyn_cast<llvm::WithOverflowInst>(&call)) {
      if (!checked->getLHS()->getType()->isIntegerTy()) return;
      const FlowValue result = define(call);
      compute_binary(result, *binary_opcode(checked->getBinaryOp()), call);
      return compute_binary(result + 1, overflow_opcode(*checked), call);
    }
    if (llvm::isa<llvm::AssumeInst>(call)) {
      const core::Operation holds = domain_.sets().keep_boolean(true);
      return code_.set_block(code_.branch(value(call.getArgOperand(0)), holds));
    }
    if (!call.getType()->isIntegerTy()) return;
    switch (call.getIntrinsicID()) {
      case llvm::Intrinsic::expect:
      case llvm::Intrinsic::expect_with_probability:
        return alias(call, value(call.getArgOperand(0)));
      case llvm::Intrinsic::umin: return compute_binary(define(call), Opcode::kUMin, call);
      case llvm::Intrinsic::umax: return compute_binary(define(call), Opcode::kUMax, call);
      case llvm::Intrinsic::smin: return compute_binary(define(call), Opcode::kSMin, call);
      case llvm::Intrinsic::smax: return compute_binary(define(call), Opcode::kSMax, call);
      case llvm::Intrinsic::abs:
      case llvm::Intrinsic::bitreverse:
      case llvm::Intrinsic::bswap:
      case llvm::Intrinsic::ctlz:
      case llvm::Intrinsic::ctpop:
      case llvm::Intrinsic::cttz:
      case llvm::Intrinsic::fshl:
      case llvm::Intrinsic::fshr:
      case llvm::Intrinsic::sadd_sat:
      case llvm::Intrinsic::scmp:
      case llvm::Intrinsic::ssub_sat:
      case llvm::Intrinsic::uadd_sat:
      case llvm::Intrinsic::ucmp:
      case llvm::Intrinsic::usub_sat: {
        Values operands;
        append_arguments(call, operands);
        return code_.compute(define(call), domain_.custom(Domain::FoldIntrinsic{&call}), operands);
      }
      default: return;
    }
  }

  void visitCallBase(llvm::CallBase& call) {
    const llvm::Function* named = call.getCalledFunction();
    const uint32_t result_count = field_count(call.getType());
    Values operands;
    if (const llvm::Function* callee = entered_function(call)) {
      append_arguments(call, operands);
      code_.call(functions_.at(callee), operands, define(call), result_count);
    } else if (!call.isInlineAsm() && (named == nullptr || is_transparent(*named))) {
      operands.push_back(value(call.getCalledOperand()));
      code_.copy(names_.callees[&call] = code_.add_value(), operands.front());
      append_arguments(call, operands);
      code_.call_indirect(domain_.custom(Domain::IndirectCall{&call}), operands, define(call),
                          result_count);
    } else if (const auto range = call.getRange(); range && call.getType()->isIntegerTy()) {
      const FlowValue members = code_.add_literal(domain_.set_of(*range));
      code_.copy(define(call), members);
    }
    if (call.isTerminator()) visitTerminator(call);
  }

  void visitReturnInst(llvm::ReturnInst& leave) {
    Values results;
    if (llvm::Value* returned = leave.getReturnValue()) {
      append_fields(returned, results);
      if (may_be_another_copy(*leave.getFunction())) allow_twins(returned->getType(), results);
    }
    code_.leave(results);
  }

  void visitBranchInst(llvm::BranchInst& branch) {
    if (branch.isUnconditional()) return visitTerminator(branch);
    const core::ValueSets& sets = domain_.sets();
    add_edges(branch, branch.getCondition(), {sets.keep_boolean(true), sets.keep_boolean(false)});
  }

  /// The default is successor 0, and each case has the next.
  void visitSwitchInst(llvm::SwitchInst& choice) {
    const uint32_t width = width_of(choice.getCondition());
    llvm::SmallVector<Domain::Member> cases;
    for (const auto& entry : choice.cases())
      cases.push_back(domain_.member(entry.getCaseValue()->getValue()));
    llvm::SmallVector<core::Operation> filters{domain_.sets().drop(width, cases)};
    for (const Domain::Member& member : cases)
      filters.push_back(domain_.sets().keep(width, {&member, 1}));
    add_edges(choice, choice.getCondition(), filters);
  }

  void visitTerminator(llvm::Instruction& terminator) {
    for (const llvm::BasicBlock* target : llvm::successors(&terminator)) {
      add_edge(*terminator.getParent(), *target);
    }
  }

  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

 private:
  using Values = llvm::SmallVector<FlowValue, 8>;

  /// A `byval` parameter points to a copy, not to what was passed.
  void adjust_parameter(llvm::Argument& argument) {
    if (argument.hasPassPointeeByValueCopyAttr()) alias(argument, code_.add_unknown());
  }

  FlowValue add_fields(const llvm::Type* type, core::Literal literal) {
    const FlowValue first = code_.literals().size();
    for (uint32_t field = 0; field < field_count(type); ++field) code_.add_literal(literal);
    return first;
  }

  void alias(const llvm::Value& result, FlowValue name) { names_.values[&result] = name; }

  FlowValue define(const llvm::Instruction& instruction) {
    const FlowValue result = add_fields(instruction.getType(), core::Literal::kNothing);
    if (field_count(instruction.getType()) != 0) alias(instruction, result);
    return result;
  }

  FlowValue value(llvm::Value* operand) {
    if (const auto found = names_.values.find(operand); found != names_.values.end()) {
      return found->second;
    }
    const FlowValue first = add_fields(operand->getType(), core::Literal::kAnything);
    auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
    for (uint32_t field = 0; constant != nullptr && field < field_count(operand->getType());
         ++field) {
      llvm::Constant* part =
          constant->getType()->isAggregateType() ? constant->getAggregateElement(field) : constant;
      if (part != nullptr) code_.set_literal(first + field, domain_.set_of(*part));
    }
    // What a branch shows of one `undef` says nothing of the next.
    if (constant == nullptr || llvm::isa<llvm::ConstantInt>(constant)) alias(*operand, first);
    return first;
  }

  bool is_unknown(llvm::Value* pointer) {
    if (auto* constant = llvm::dyn_cast<llvm::Constant>(pointer)) {
      return domain_.set_of(*constant) == ValueSet::kAnything;
    }
    const auto found = names_.values.find(pointer);
    return found == names_.values.end() ||
           code_.literals()[found->second] == core::Literal::kAnything;
  }

  void append_fields(llvm::Value* operand, Values& values) {
    const uint32_t count = field_count(operand->getType());
    if (count == 0) return;
    const FlowValue first = value(operand);
    llvm::append_range(values, llvm::seq(first, first + count));
  }

  /// Replaces the pointers among the fields of a value of `type`.
  void allow_twins(llvm::Type* type, Values& fields) {
    for (auto [index, field] : llvm::enumerate(fields)) {
      const llvm::Type* field_type =
          type->isAggregateType() ? llvm::ExtractValueInst::getIndexedType(type, index) : type;
      if (!field_type->isPointerTy()) continue;
      const FlowValue exact = std::exchange(field, code_.add_value());
      code_.compute(field, domain_.custom(Domain::AllowTwins{}), {exact});
    }
  }

  /// Leaves out variadic arguments: `va_arg` is unknown.
  void append_arguments(const llvm::CallBase& call, Values& values) {
    for (unsigned i = 0; i < call.getFunctionType()->getNumParams(); ++i) {
      append_fields(call.getArgOperand(i), values);
    }
  }

  void compute_binary(FlowValue result, Opcode opcode, const llvm::Instruction& instruction) {
    llvm::Value* left = instruction.getOperand(0);
    code_.compute(result, {opcode, width_of(left)},
                  {value(left), value(instruction.getOperand(1))});
  }

  /// Joins the `getelementptr` that lead to `pointer`, so that the addresses between need no set.
  void compute_index(llvm::Instruction& result, llvm::Value* pointer, Domain::Index operation) {
    llvm::SmallVector<const llvm::GEPOperator*, kMaxFusedSteps> steps;
    while (llvm::isa<llvm::GEPOperator>(pointer) && steps.size() < kMaxFusedSteps) {
      steps.push_back(llvm::cast<llvm::GEPOperator>(pointer));
      pointer = llvm::cast<llvm::GEPOperator>(pointer)->getPointerOperand();
    }
    if (operation.otherwise == ValueSet::kAnything && is_unknown(pointer)) return;
    for (const llvm::GEPOperator* step : steps) {
      if (!operation.displacement.add(*step, result.getDataLayout())) return;
    }
    Values operands{value(pointer)};
    for (const Displacement::Term& term : operation.displacement.terms)
      operands.push_back(value(term.index));
    code_.compute(define(result), domain_.custom(std::move(operation)), operands);
  }

  /// Whether the select is worth treating as a branch, as in `x == 0 ? 1 : x`. An `undef` may have
  /// one value in the condition and another in the arm; only a real branch rules that out.
  static bool has_refinable_arms(const llvm::SelectInst& select) {
    const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(select.getCondition());
    const auto arms = llvm::drop_begin(select.operand_values());
    const auto is_compared = [&](const llvm::Value* arm) {
      return !llvm::isa<llvm::Constant>(arm) &&
             llvm::is_contained(comparison->operand_values(), arm);
    };
    const auto is_defined = [](const llvm::Value* arm) {
      return llvm::isGuaranteedNotToBeUndef(arm);
    };
    return comparison != nullptr && llvm::any_of(arms, is_compared) &&
           llvm::all_of(arms, is_defined);
  }

  void add_edges(llvm::Instruction& terminator, llvm::Value* tested,
                 llvm::ArrayRef<core::Operation> filters) {
    const FlowValue subject = value(tested);
    const FlowBlock first = code_.block_count();
    names_.first_edges[&terminator] = first;
    for (const core::Operation& filter : filters) code_.branch(subject, filter);
    for (unsigned edge = 0; edge < filters.size(); ++edge) {
      code_.set_block(first + edge);
      refine_by_bounds(*terminator.getParent(), *terminator.getSuccessor(edge));
      add_edge(*terminator.getParent(), *terminator.getSuccessor(edge));
    }
  }

  void refine_by_bounds(const llvm::BasicBlock& source, const llvm::BasicBlock& target) {
    const std::optional<Bound> bound = bound_with_earlier_edges(source, target);
    const ValueSet allowed = bound ? domain_.set_of(bound->range) : ValueSet::kAnything;
    if (allowed == ValueSet::kAnything) return;
    const core::Operation filter =
        domain_.sets().keep(width_of(bound->value), domain_.sets().members(allowed));
    code_.set_block(code_.branch(value(bound->value), filter));
  }

  void add_edge(const llvm::BasicBlock& source, const llvm::BasicBlock& target) {
    if (llvm::isa<llvm::PHINode>(target.front()))
      edges_[{&source, &target}].push_back(code_.block());
    code_.jump(names_.blocks[&target]);
  }

  /// A phi lists a predecessor once for each edge from it, so each entry takes one of them.
  void copy_incoming(llvm::PHINode& phi) {
    const uint32_t count = field_count(phi.getType());
    if (count == 0) return;
    const FlowValue result = value(&phi);
    llvm::SmallDenseMap<const llvm::BasicBlock*, unsigned> taken;
    for (const llvm::Use& incoming : phi.incoming_values()) {
      const llvm::BasicBlock* source = phi.getIncomingBlock(incoming);
      const auto found = edges_.find({source, phi.getParent()});
      if (found == edges_.end()) continue;
      code_.set_block(found->second[taken[source]++]);
      const FlowValue first = value(incoming.get());
      for (uint32_t field = 0; field < count; ++field) code_.copy(result + field, first + field);
    }
  }

  Domain& domain_;
  const GlobalSlots& globals_;
  const FunctionIndices& functions_;
  core::FlowFunction& code_;
  FlowNames names_;
  /// The flow blocks that end in each edge to a block with phis.
  llvm::DenseMap<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>,
                 llvm::SmallVector<FlowBlock, 1>>
      edges_;
};

}  // namespace

FlowNames lower(llvm::Function& function, Domain& domain, const GlobalSlots& globals,
                const FunctionIndices& functions, core::FlowFunction& code) {
  return Lowering(domain, globals, functions, code).run(function);
}

}  // namespace whittle::plugin
