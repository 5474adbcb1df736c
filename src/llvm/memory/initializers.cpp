#include "llvm/memory/initializers.h"

#include <llvm/Analysis/ConstantFolding.h>

namespace whittle::plugin {
namespace {

/// Bounds the cost of one load from a table.
constexpr int64_t kMaxTableEntries = 4096;

}  // namespace

ValueSet load_from(llvm::Constant& constant, const Offsets& offsets, llvm::Type& type,
                   Lattice& lattice) {
  const llvm::DataLayout& layout = lattice.layout();
  if (auto* uniform = llvm::ConstantFoldLoadFromUniformValue(&constant, &type, layout)) {
    return lattice.set_of(*uniform);
  }
  const int64_t count =
      offsets.is_exact() ? 1 : (offsets.high() - offsets.low()) / offsets.stride() + 1;
  ValueSet all = count > kMaxTableEntries ? ValueSet::kAnything : ValueSet::kNothing;
  for (int64_t entry = 0; entry < count && all != ValueSet::kAnything; ++entry) {
    const llvm::APInt offset(core::kWordBits, offsets.low() + entry * offsets.stride());
    llvm::Constant* value = llvm::ConstantFoldLoadFromConst(&constant, &type, offset, layout);
    all = lattice.join(all, value != nullptr ? lattice.set_of(*value) : ValueSet::kAnything);
  }
  if (all == ValueSet::kAnything) {
    escape_from(constant, offsets, layout.getTypeStoreSize(&type), lattice);
  }
  return all;
}

void escape_from(llvm::Constant& constant, const Offsets& offsets, int64_t size, Lattice& lattice) {
  if (llvm::isa<llvm::ConstantData>(constant)) return;
  const llvm::DataLayout& layout = lattice.layout();
  const int64_t whole = layout.getTypeAllocSize(constant.getType()).getKnownMinValue();
  const std::optional<Offsets> touching = offsets.clipped(1 - size, whole - 1);
  if (!touching || whole == 0) return;
  const int64_t count = constant.getNumOperands();
  const bool is_long = count > kMaxTableEntries && (!touching->is_exact() || size > whole / count);
  if (!llvm::isa<llvm::ConstantStruct, llvm::ConstantArray>(constant) || whole >= kFar || is_long) {
    return lattice.objects().escape_all_in(constant);
  }
  auto* fields = llvm::dyn_cast<llvm::StructType>(constant.getType());
  const int64_t low = std::max<int64_t>(touching->low(), 0);
  int64_t part = fields != nullptr ? layout.getStructLayout(fields)->getElementContainingOffset(low)
                                   : low / (whole / count);
  for (; part < count; ++part) {
    const int64_t start = fields != nullptr ? layout.getStructLayout(fields)->getElementOffset(part)
                                            : part * (whole / count);
    if (start >= touching->high() + size) break;
    escape_from(*constant.getAggregateElement(part), *touching - Offsets::exactly(start), size,
                lattice);
  }
}

}  // namespace whittle::plugin
