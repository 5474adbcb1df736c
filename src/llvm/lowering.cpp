#include "llvm/lowering.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstVisitor.h>

#include "llvm/bounds.h"
#include "llvm/linkage.h"
#include "llvm/memory/allocation.h"
#include "llvm/memory_lowering.h"

namespace whittle::plugin {
namespace {

using core::Opcode;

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

/// Whether both operands are constants that break a promise such as `nuw`.
bool is_always_poison(const llvm::BinaryOperator& instruction) {
  const auto* left = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(0));
  const auto* right = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(1));
  const auto* promising = llvm::dyn_cast<llvm::OverflowingBinaryOperator>(&instruction);
  if (left == nullptr || right == nullptr || promising == nullptr) return false;
  const auto breaks = [&](unsigned promise) {
    return (promising->getNoWrapKind() & promise) != 0 &&
           !llvm::ConstantRange::makeExactNoWrapRegion(instruction.getOpcode(), right->getValue(),
                                                       promise)
                .contains(left->getValue());
  };
  return breaks(llvm::OverflowingBinaryOperator::NoUnsignedWrap) ||
         breaks(llvm::OverflowingBinaryOperator::NoSignedWrap);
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

/// Visits blocks in reverse postorder. An instruction that no visitor defines is unknown, and the
/// pointers that it uses escape.
class Lowering : public llvm::InstVisitor<Lowering> {
 public:
  Lowering(Domain& domain, const FunctionIndices& functions, core::FlowFunction& code)
      : domain_(domain),
        functions_(functions),
        code_(code),
        builder_(domain, code, names_),
        memory_(builder_) {}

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
      for (llvm::Instruction& instruction : *block) {
        escape_constants_without_sets(instruction);
        visit(instruction);
      }
    }
    for (llvm::BasicBlock* block : order) {
      for (llvm::PHINode& phi : block->phis()) copy_incoming(phi);
    }
    return std::move(names_);
  }

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): InstVisitor dispatches this way.
  void visitInstruction(llvm::Instruction& instruction) {
    for (llvm::Value* operand : instruction.operand_values()) builder_.escape(operand);
  }

  void visitPHINode(llvm::PHINode& phi) { define(phi); }

  void visitBinaryOperator(llvm::BinaryOperator& instruction) {
    if (!instruction.getType()->isIntegerTy()) return;
    if (is_pointer_distance(instruction)) return memory_.lower_distance(instruction);
    if (is_always_poison(instruction))
      return alias(instruction, code_.add_literal(Domain::kUndefined));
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
    } else if (left->getType()->isPointerTy() && comparison.isEquality() &&
               !builder_.is_unknown(left) && !builder_.is_unknown(right) &&
               !comparison.getFunction()->nullPointerIsDefined()) {
      const Domain::ComparePointers operation{predicate == llvm::CmpInst::ICMP_EQ};
      code_.compute(define(comparison), domain_.custom(operation), {value(left), value(right)});
    }
  }

  void visitCastInst(llvm::CastInst& cast) {
    if (!cast.getSrcTy()->isIntegerTy() || !cast.getDestTy()->isIntegerTy())
      return visitInstruction(cast);
    llvm::Value* source = cast.getOperand(0);
    const Opcode opcode =
        llvm::isa<llvm::SExtInst>(cast) ? Opcode::kSignExtend : Opcode::kZeroExtend;
    code_.compute(define(cast), {opcode, width_of(source), width_of(&cast)}, {value(source)});
  }

  /// A frozen poison value can be anything, whatever the set of the operand says.
  void visitFreezeInst(llvm::FreezeInst& freeze) {
    llvm::Value* operand = freeze.getOperand(0);
    if (llvm::isGuaranteedNotToBeUndefOrPoison(operand)) return alias(freeze, value(operand));
    if (!freeze.getType()->isPointerTy()) return visitInstruction(freeze);
    const FlowValues choice{code_.add_unknown(), value(operand),
                            builder_.add_unknown(*freeze.getType())};
    builder_.effect(effect::Choose{}, choice, define(freeze));
  }

  void visitSelectInst(llvm::SelectInst& select) {
    if (field_count(select.getType()) == 0) return;
    llvm::Value* tested = select.getCondition();
    const FlowValue condition =
        tested->getType()->isVectorTy() ? code_.add_unknown() : value(tested);
    const FlowValue if_true = value(select.getTrueValue());
    const FlowValue if_false = value(select.getFalseValue());
    const FlowValue result = define(select);
    if (!has_refinable_arms(select)) {
      for (uint32_t field = 0; field < field_count(select.getType()); ++field) {
        const FlowValues choice{condition, if_true + field, if_false + field};
        if (field_type(select.getType(), field)->isPointerTy()) {
          builder_.effect(effect::Choose{}, choice, result + field);
        } else {
          code_.compute(result + field, {Opcode::kSelect}, choice);
        }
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
    if (insert.getNumIndices() != 1) return visitInstruction(insert);
    insert_field(insert, insert.getIndices().front());
  }

  void visitInsertElementInst(llvm::InsertElementInst& insert) {
    const auto* lane = llvm::dyn_cast<llvm::ConstantInt>(insert.getOperand(2));
    if (lane == nullptr) return visitInstruction(insert);
    insert_field(insert, lane->getLimitedValue());
  }

  void visitExtractElementInst(llvm::ExtractElementInst& extract) {
    const auto* lane = llvm::dyn_cast<llvm::ConstantInt>(extract.getIndexOperand());
    if (lane == nullptr || lane->getValue().uge(field_count(extract.getVectorOperandType()))) {
      return visitInstruction(extract);
    }
    alias(extract, value(extract.getVectorOperand()) + lane->getZExtValue());
  }

  void visitShuffleVectorInst(llvm::ShuffleVectorInst& shuffle) {
    if (field_count(shuffle.getType()) == 0 || field_count(shuffle.getOperand(0)->getType()) == 0) {
      return visitInstruction(shuffle);
    }
    FlowValues lanes;
    for (llvm::Value* operand : shuffle.operand_values()) builder_.append_fields(operand, lanes);
    const FlowValue result = define(shuffle);
    for (auto [lane, source] : llvm::enumerate(shuffle.getShuffleMask())) {
      code_.copy(result + lane, source == llvm::PoisonMaskElem
                                    ? code_.add_literal(Domain::kUndefined)
                                    : lanes[source]);
    }
  }

  void visitAllocaInst(llvm::AllocaInst& slot) { memory_.lower(slot); }
  void visitPtrToIntInst(llvm::PtrToIntInst& cast) { memory_.lower(cast); }
  void visitLoadInst(llvm::LoadInst& load) { visit_access(load); }
  void visitStoreInst(llvm::StoreInst& store) { visit_access(store); }
  void visitAtomicRMWInst(llvm::AtomicRMWInst& update) { visit_access(update); }
  void visitAtomicCmpXchgInst(llvm::AtomicCmpXchgInst& exchange) { visit_access(exchange); }

  void visitGetElementPtrInst(llvm::GetElementPtrInst& step) {
    if (!step.getType()->isPointerTy()) return visitInstruction(step);
    memory_.lower(step);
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
    switch (call.getIntrinsicID()) {
      case llvm::Intrinsic::invariant_end:
      case llvm::Intrinsic::invariant_start:
      case llvm::Intrinsic::lifetime_end:
      case llvm::Intrinsic::lifetime_start:
      case llvm::Intrinsic::objectsize:
      case llvm::Intrinsic::prefetch: return;
      case llvm::Intrinsic::launder_invariant_group:
      case llvm::Intrinsic::strip_invariant_group:
      case llvm::Intrinsic::threadlocal_address: return memory_.lower_identity(call);
      default: break;
    }
    if (!call.getType()->isIntegerTy()) return memory_.lower_outside_call(call);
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
        FlowValues operands;
        for (llvm::Value* argument : call.args()) operands.push_back(value(argument));
        return code_.compute(define(call), domain_.custom(Domain::FoldIntrinsic{&call}), operands);
      }
      default: return memory_.lower_outside_call(call);
    }
  }

  void visitCallBase(llvm::CallBase& call) {
    const llvm::Function* named = call.getCalledFunction();
    if (const llvm::Function* callee = entered_function(call)) {
      call_directly(call, *callee);
    } else if (!call.isInlineAsm() && (named == nullptr || is_transparent(*named))) {
      call_indirectly(call);
    } else {
      memory_.lower_outside_call(call);
      if (const auto range = call.getRange(); range && call.getType()->isIntegerTy()) {
        const FlowValue members = code_.add_literal(domain_.set_of(*range));
        code_.copy(define(call), members);
      }
    }
    if (call.isTerminator()) add_all_edges(call);
  }

  void visitReturnInst(llvm::ReturnInst& leave) {
    llvm::Function& function = *leave.getFunction();
    FlowValues results;
    if (llvm::Value* returned = leave.getReturnValue()) builder_.append_fields(returned, results);
    for (auto [field, result] : llvm::enumerate(results)) {
      if (!field_type(function.getReturnType(), field)->isPointerTy()) continue;
      builder_.effect(effect::Return{&function}, result);
      if (!may_be_another_copy(function)) continue;
      const FlowValue exact = std::exchange(result, code_.add_value());
      builder_.effect(effect::AllowTwins{}, exact, result);
    }
    code_.leave(results);
  }

  void visitBranchInst(llvm::BranchInst& branch) {
    if (branch.isUnconditional()) return add_all_edges(branch);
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
    visitInstruction(terminator);
    add_all_edges(terminator);
  }

  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

 private:
  FlowValue define(const llvm::Instruction& instruction) { return builder_.define(instruction); }
  void alias(const llvm::Value& result, FlowValue name) { builder_.alias(result, name); }
  FlowValue value(llvm::Value* operand) { return builder_.value(operand); }

  /// A `byval` parameter points to a copy, not to what was passed.
  void adjust_parameter(llvm::Argument& argument) {
    if (argument.hasPassPointeeByValueCopyAttr())
      alias(argument, builder_.add_unknown(*argument.getType()));
  }

  /// An address may hide in a constant of any type, as in `ptrtoint (ptr @table to i64)`.
  void escape_constants_without_sets(llvm::Instruction& instruction) {
    for (llvm::Value* operand : instruction.operand_values()) {
      if (!llvm::isa<llvm::ConstantExpr, llvm::ConstantAggregate>(operand)) continue;
      if (field_count(operand->getType()) == 0) {
        domain_.objects().escape_all_in(*llvm::cast<llvm::Constant>(operand));
      } else if (!llvm::isa<llvm::GEPOperator>(operand)) {
        value(operand);
      }
    }
  }

  template <typename Access>
  void visit_access(Access& access) {
    if (access.isVolatile()) return memory_.lower_volatile(access);
    memory_.lower(access);
  }

  /// `insert` puts its second operand into its first.
  void insert_field(llvm::Instruction& insert, uint64_t position) {
    if (position >= field_count(insert.getType())) return visitInstruction(insert);
    llvm::Value* inserted = insert.getOperand(1);
    const bool has_set = inserted->getType()->isIntOrPtrTy();
    if (!has_set) builder_.escape(inserted);
    const FlowValue old_fields = value(insert.getOperand(0));
    const FlowValue new_field = has_set ? value(inserted) : code_.add_unknown();
    const FlowValue result = define(insert);
    for (uint32_t field = 0; field < field_count(insert.getType()); ++field) {
      code_.copy(result + field, field == position ? new_field : old_fields + field);
    }
  }

  /// Whether a parameter of the callee gets the set of `operand`. A variadic argument comes out
  /// of `va_arg` as unknown.
  static bool reaches_parameter(const llvm::CallBase& call, const llvm::Use& operand) {
    return operand.getOperandNo() < call.getFunctionType()->getNumParams() &&
           !call.isPassPointeeByValueArgument(operand.getOperandNo());
  }

  void append_arguments(llvm::CallBase& call, const llvm::Function* callee, FlowValues& values) {
    for (const llvm::Use& operand : call.data_ops()) {
      const unsigned position = operand.getOperandNo();
      if (!reaches_parameter(call, operand)) builder_.escape(operand);
      if (position >= call.getFunctionType()->getNumParams()) continue;
      // Otherwise all the objects that share a function that frees them would meet in one set.
      if (callee != nullptr && is_only_freed(*callee->getArg(position))) {
        values.push_back(code_.add_unknown());
      } else {
        builder_.append_fields(operand, values);
      }
    }
  }

  void call_directly(llvm::CallBase& call, const llvm::Function& callee) {
    if (may_be_another_copy(callee)) {
      for (llvm::Value* argument : call.args()) builder_.escape(argument);
    }
    FlowValues operands;
    append_arguments(call, &callee, operands);
    const FlowValue results = builder_.add_fields(call.getType(), core::Literal::kNothing);
    code_.call(functions_.at(&callee), operands, results, field_count(call.getType()));
    name_results(call, results);
  }

  void call_indirectly(llvm::CallBase& call) {
    const FlowValue callee = value(call.getCalledOperand());
    code_.copy(names_.callees[&call] = code_.add_value(), callee);
    FlowValues pointers{callee};
    for (llvm::Value* argument : call.args()) builder_.append_pointers(argument, pointers);
    if (pointers.size() > 1) builder_.effect(effect::Pass{&call}, pointers);
    FlowValues operands{callee};
    append_arguments(call, nullptr, operands);
    const FlowValue results = builder_.add_fields(call.getType(), core::Literal::kNothing);
    code_.call_indirect(domain_.custom(Domain::IndirectCall{&call}), operands, results,
                        field_count(call.getType()));
    name_results(call, results);
  }

  void name_results(llvm::CallBase& call, FlowValue results) {
    if (call.getType()->isPointerTy()) {
      builder_.effect(effect::Adopt{&call}, results, define(call));
    } else if (field_count(call.getType()) != 0) {
      alias(call, results);
    }
  }

  void compute_binary(FlowValue result, Opcode opcode, const llvm::Instruction& instruction) {
    llvm::Value* left = instruction.getOperand(0);
    code_.compute(result, {opcode, width_of(left)},
                  {value(left), value(instruction.getOperand(1))});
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
    return comparison != nullptr && !comparison->getType()->isVectorTy() &&
           llvm::any_of(arms, is_compared) && llvm::all_of(arms, is_defined);
  }

  void add_all_edges(const llvm::Instruction& terminator) {
    for (const llvm::BasicBlock* target : llvm::successors(&terminator)) {
      add_edge(*terminator.getParent(), *target);
    }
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
  const FunctionIndices& functions_;
  core::FlowFunction& code_;
  FlowNames names_;
  FlowBuilder builder_;
  MemoryLowering memory_;
  /// The flow blocks that end in each edge to a block with phis.
  llvm::DenseMap<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>,
                 llvm::SmallVector<FlowBlock, 1>>
      edges_;
};

}  // namespace

FlowNames lower(llvm::Function& function, Domain& domain, const FunctionIndices& functions,
                core::FlowFunction& code) {
  return Lowering(domain, functions, code).run(function);
}

}  // namespace whittle::plugin
