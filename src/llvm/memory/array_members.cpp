#include "llvm/memory/array_members.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

namespace whittle::plugin {
namespace {

// A tag is (struct, accessed type, offset). A type descriptor is a name and then, for each member,
// its descriptor and offset. A scalar has its parent as the only member. See "tbaa Metadata" in
// LLVM's language reference.
constexpr unsigned kTagStruct = 0;
constexpr unsigned kTagOffset = 2;
constexpr unsigned kOperandsOfAScalar = 3;

/// A pointer that is used as more structs than this tells nothing.
constexpr size_t kMaxStructs = 16;

int64_t integer_at(const llvm::MDNode& node, unsigned operand) {
  const auto* integer = llvm::mdconst::extract<llvm::ConstantInt>(node.getOperand(operand));
  return integer->getLimitedValue(kUnbounded);
}

bool is_struct(const llvm::MDNode& type) {
  return type.getNumOperands() > kOperandsOfAScalar &&
         llvm::isa<llvm::MDString>(type.getOperand(0));
}

bool is_char(const llvm::MDNode& type) { return type.getOperand(0).equalsStr("omnipotent char"); }

/// Clang derives every scalar type from `char`.
bool has_clang_tag(const llvm::Instruction& access) {
  const llvm::MDNode* type = access.getMetadata(llvm::LLVMContext::MD_tbaa);
  while (type != nullptr && type->getNumOperands() > 1 && !is_char(*type)) {
    type = llvm::dyn_cast<llvm::MDNode>(type->getOperand(1));
  }
  return type != nullptr && type->getNumOperands() > 1;
}

struct Leaf {
  /// Up to the next member. The last member of all has no known end.
  ByteRange bytes;
  bool is_char;
};

/// The innermost member that holds `offset`, in a struct that begins at `start`.
Leaf leaf_at(const llvm::MDNode* type, int64_t start, int64_t offset) {
  ByteRange bytes{start, kUnbounded};
  while (is_struct(*type)) {
    unsigned member = 1;
    const auto begin_of = [&](unsigned at) { return bytes.begin + integer_at(*type, at + 1); };
    while (member + 2 < type->getNumOperands() && begin_of(member + 2) <= offset) member += 2;
    const bool is_last = member + 2 >= type->getNumOperands();
    bytes = {begin_of(member), is_last ? bytes.end : begin_of(member + 2)};
    type = llvm::cast<llvm::MDNode>(type->getOperand(member));
  }
  return {bytes, is_char(*type) && bytes.begin <= offset};
}

}  // namespace

std::optional<ArrayMembers::Member> ArrayMembers::at(const llvm::Value& pointer, int64_t offset) {
  const Structs& structs = structs_at(pointer);
  if (structs.size() > kMaxStructs) return std::nullopt;
  std::optional<Member> found;
  for (const auto& [type, start] : structs) {
    if (offset <= start) continue;
    const Leaf leaf = leaf_at(type, start, offset);
    // Further into the last member may already be the next struct in an array of them.
    if (leaf.bytes.end == kUnbounded && leaf.bytes.begin != offset) continue;
    if (!leaf.is_char || leaf.bytes.size() <= ArrayMembers::kMaxScalarSize) return std::nullopt;
    if (found && found->bytes.begin != leaf.bytes.begin) return std::nullopt;
    if (found && found->bytes.end <= leaf.bytes.end) continue;
    found = {leaf.bytes, leaf.bytes};
    const Leaf before = leaf_at(type, start, offset - 1);
    if (before.is_char) found->indexed.begin = before.bytes.begin;
  }
  return found;
}

bool ArrayMembers::has_strict_rules(const llvm::Function& function) {
  const auto [entry, is_new] = strict_functions_.try_emplace(&function);
  if (is_new) {
    entry->second = llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& one) {
      return one.hasMetadata(llvm::LLVMContext::MD_tbaa) && has_clang_tag(one);
    });
  }
  return entry->second;
}

const ArrayMembers::Structs& ArrayMembers::structs_at(const llvm::Value& pointer) {
  const auto [entry, is_new] = structs_.try_emplace(&pointer);
  if (!is_new || !pointer.hasUseList()) return entry->second;
  llvm::SmallVector<std::pair<const llvm::Value*, int64_t>> pending{{&pointer, 0}};
  while (!pending.empty()) {
    const auto [address, offset] = pending.pop_back_val();
    for (const llvm::User* user : address->users()) {
      if (llvm::getLoadStorePointerOperand(user) == address) {
        const llvm::MDNode* tag =
            llvm::cast<llvm::Instruction>(user)->getMetadata(llvm::LLVMContext::MD_tbaa);
        const auto* type =
            tag ? llvm::dyn_cast<llvm::MDNode>(tag->getOperand(kTagStruct)) : nullptr;
        if (type != nullptr && is_struct(*type)) {
          entry->second.insert({type, offset - integer_at(*tag, kTagOffset)});
        }
      } else if (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(user)) {
        llvm::APInt distance(layout_.getIndexTypeSizeInBits(step->getType()), 0);
        if (step->getType()->isPointerTy() && step->accumulateConstantOffset(layout_, distance) &&
            distance.abs().ult(kFar) && std::abs(offset) < kFar) {
          pending.emplace_back(step, offset + distance.getSExtValue());
        }
      }
    }
  }
  return entry->second;
}

}  // namespace whittle::plugin
