#include "llvm/address_pattern.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ConstantFolding.h>

#include <numeric>

namespace whittle::plugin {
namespace {

/// Bounds the cost of one load from a table.
constexpr int64_t kMaxTableEntries = 4096;

bool is_small(const llvm::APInt& offset) { return offset.abs().ult(kMaxOffset); }

}  // namespace

OffsetPattern OffsetPattern::spread(int64_t step) const {
  const int64_t common = std::gcd(stride, step);
  return common == 0 ? *this : OffsetPattern{(offset % common + common) % common, common};
}

bool Displacement::add(const llvm::GEPOperator& step, const llvm::DataLayout& layout) {
  if (!step.getType()->isPointerTy()) return false;
  const unsigned width = layout.getIndexTypeSizeInBits(step.getType());
  llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> scales;
  llvm::APInt offset(width, 0);
  if (width < 32 || !step.collectOffset(layout, width, scales, offset) || !is_small(offset) ||
      std::abs(constant + offset.getSExtValue()) >= kMaxOffset ||
      !llvm::all_of(llvm::make_second_range(scales), is_small)) {
    return false;
  }
  constant += offset.getSExtValue();
  for (const auto& [index, bits] : scales) {
    const int64_t scale = bits.getSExtValue();
    terms.push_back({index, scale, step.hasNoUnsignedSignedWrap() ? scale : scale & -scale});
  }
  return true;
}

bool all_initial_values(llvm::GlobalVariable& global, OffsetPattern offsets, llvm::Type* type,
                        llvm::function_ref<bool(llvm::Constant&)> accept) {
  const llvm::DataLayout& layout = global.getDataLayout();
  llvm::Constant* initializer = global.getInitializer();
  if (auto* uniform = llvm::ConstantFoldLoadFromUniformValue(initializer, type, layout)) {
    return accept(*uniform);
  }
  const int64_t size = layout.getTypeAllocSize(initializer->getType()).getFixedValue();
  const int64_t last = size - layout.getTypeStoreSize(type).getFixedValue();
  if (offsets.offset < 0 || offsets.offset > last) return false;
  const int64_t count = offsets.stride == 0 ? 1 : (last - offsets.offset) / offsets.stride + 1;
  if (count > kMaxTableEntries) return false;
  const unsigned width = layout.getIndexTypeSizeInBits(global.getType());
  for (int64_t entry = 0; entry < count; ++entry) {
    const llvm::APInt offset(width, offsets.offset + entry * offsets.stride);
    llvm::Constant* value = llvm::ConstantFoldLoadFromConst(initializer, type, offset, layout);
    if (value == nullptr || !accept(*value)) return false;
  }
  return true;
}

}  // namespace whittle::plugin
