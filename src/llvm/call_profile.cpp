#include "llvm/call_profile.h"

#include <llvm/IR/Function.h>
#include <llvm/Support/MD5.h>

namespace whittle::plugin {
namespace {

/// A profile knows a function by the hash of a name. For a local one, that name holds its file's,
/// in one way for Clang's counters and in another for LLVM's. After a link, metadata has the name.
auto is_entry_of(const llvm::Function& target) {
  const std::array hashes = {llvm::MD5Hash(llvm::getIRPGOFuncName(target, /*InLTO=*/true)),
                             llvm::MD5Hash(llvm::getIRPGOFuncName(target)),
                             llvm::MD5Hash(llvm::getPGOFuncName(target))};
  return
      [hashes](const InstrProfValueData& entry) { return llvm::is_contained(hashes, entry.Value); };
}

/// A sample profile marks the targets that LLVM has already taken out of the call.
uint64_t calls_of(const InstrProfValueData& entry) {
  return entry.Count == llvm::NOMORE_ICP_MAGICNUM ? 0 : entry.Count;
}

}  // namespace

CallProfile::CallProfile(const llvm::CallBase& call) {
  entries_ = llvm::getValueProfDataFromInst(call, llvm::IPVK_IndirectCallTarget,
                                            std::numeric_limits<uint32_t>::max(), total_,
                                            /*GetNoICPValue=*/true);
}

llvm::SmallVector<uint64_t> CallProfile::counts(llvm::ArrayRef<llvm::Function*> targets) const {
  llvm::SmallVector<uint64_t> counts(targets.size());
  if (total_ == 0) return counts;
  llvm::SmallVector<uint64_t*> unlisted;
  uint64_t rest = total_;
  for (auto [target, count] : llvm::zip(targets, counts)) {
    const auto* entry = llvm::find_if(entries_, is_entry_of(*target));
    if (entry == entries_.end()) {
      unlisted.push_back(&count);
    } else {
      count = std::min(calls_of(*entry), rest);
      rest -= count;
    }
  }
  for (uint64_t* count : unlisted) *count = rest / unlisted.size();
  return counts;
}

void CallProfile::remove(const llvm::Function& target, uint64_t count) {
  llvm::erase_if(entries_, is_entry_of(target));
  total_ -= count;
}

void CallProfile::attach(llvm::CallBase& call) const {
  call.setMetadata(llvm::LLVMContext::MD_prof, nullptr);
  if (total_ == 0) return;
  llvm::annotateValueSite(*call.getModule(), call, entries_, total_, llvm::IPVK_IndirectCallTarget,
                          entries_.size());
}

}  // namespace whittle::plugin
