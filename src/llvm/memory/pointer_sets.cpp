#include "llvm/memory/pointer_sets.h"

#include <llvm/ADT/STLExtras.h>

#include <limits>

namespace whittle::plugin {
namespace {

/// A set has at most this many addresses, unless the threshold allows more.
constexpr uint32_t kMaxAddresses = 48;

constexpr auto kPointerBit = static_cast<uint32_t>(PointerSets::kUndefined);

bool are_mergeable(const Address& a, const Address& b) {
  return a.object == b.object && a.array == b.array && a.may_be_twin == b.may_be_twin;
}

/// The offsets of `address` together with the `earlier` ones. The start of its array is a better
/// place for the lower bound to stop than any other.
Offsets widened(const Address& address, const Offsets& earlier) {
  const Offsets wide = earlier.widened(address.offsets);
  const int64_t floor = address.array.begin - wide.stride();
  const bool stops =
      address.is_in_array() && std::min(address.offsets.low(), earlier.low()) >= floor;
  return stops ? *wide.clipped(floor, kUnbounded) : wide;
}

}  // namespace

PointerSets::PointerSets(Objects& objects, uint32_t threshold)
    : objects_(objects),
      threshold_(threshold),
      sets_({.threshold = std::numeric_limits<uint32_t>::max()}) {
  address_members_.reset(0);
  null_ = single({ObjectId::kNull});
  outside_ = single({ObjectId::kOutside});
}

PointerSets::Member PointerSets::member(const Address& address) {
  const Offsets& offsets = address.offsets;
  uint32_t hash = static_cast<uint32_t>(address.object);
  for (int64_t part :
       {offsets.phase(), offsets.stride(), offsets.low(), offsets.high(), address.array.begin}) {
    hash = core::hash_word(hash, part);
  }
  uint32_t& entry = address_members_.leader(
      hash, [&](uint32_t other) { return addresses_[other - 1] == address; });
  if (entry == 0) {
    addresses_.push_back(address);
    entry = addresses_.size();
  }
  return entry - 1;
}

PointerSets::Members PointerSets::members(ValueSet set) const {
  if (!is_pointer_set(set)) return {};
  const auto found = sets_.members(static_cast<ValueSet>(static_cast<uint32_t>(set) ^ kPointerBit));
  return Members(found.begin(), found.end());
}

ValueSet PointerSets::single(const Address& address) {
  return is_lost(address) ? outside_ : bounded({member(address)});
}

ValueSet PointerSets::subset(const Members& members) {
  if (members.empty()) return ValueSet::kNothing;
  return static_cast<ValueSet>(static_cast<uint32_t>(sets_.make(members)) | kPointerBit);
}

ValueSet PointerSets::join(ValueSet earlier, ValueSet later) {
  if (earlier == ValueSet::kAnything || later == ValueSet::kAnything) {
    escape(earlier);
    escape(later);
    return ValueSet::kAnything;
  }
  const auto [entry, is_new] =
      joins_.try_emplace({static_cast<uint32_t>(earlier), static_cast<uint32_t>(later)});
  if (!is_new) return entry->second;
  Members all = members(earlier);
  const Members before = all;
  for (Member member : members(later)) add(all, address(member));
  if (all == before) return entry->second = earlier;
  // Escaped objects would only crowd out the others.
  const size_t count = all.size();
  llvm::erase_if(all, [&](Member member) { return is_lost(address(member)); });
  if (all.size() != count) add(all, {ObjectId::kOutside});
  return entry->second = bounded(all);
}

void PointerSets::escape(ValueSet set) {
  for (Member member : members(set)) objects_.escape(address(member).object);
}

bool PointerSets::is_lost(const Address& address) const {
  return objects_[address.object].is_writable() && objects_[address.object].has_escaped;
}

bool PointerSets::covers(const Members& members, const Address& address) const {
  return llvm::any_of(members, [&](Member member) {
    const Address& other = addresses_[member];
    return other.object == address.object && other.may_be_twin == address.may_be_twin &&
           (other.array == address.array || !other.is_in_array()) &&
           other.offsets.contains(address.offsets);
  });
}

/// Among mergeable addresses a set has either a few exact offsets or one interval.
void PointerSets::add(Members& members, Address address) {
  if (covers(members, address)) return;
  if (is_lost(address)) return add(members, {ObjectId::kOutside});
  llvm::SmallVector<Offsets, kMaxExactOffsets> kin;
  const auto is_kin = [&](Member member) { return are_mergeable(addresses_[member], address); };
  for (Member member : llvm::make_filter_range(members, is_kin)) {
    kin.push_back(addresses_[member].offsets);
  }
  const bool has_interval = !kin.empty() && !kin.front().is_exact();
  if (has_interval || !address.offsets.is_exact() || kin.size() == kMaxExactOffsets) {
    llvm::erase_if(members, is_kin);
    for (const Offsets& offsets : kin) {
      address.offsets = has_interval ? widened(address, offsets) : offsets.hull(address.offsets);
    }
  }
  members.push_back(member(address));
}

ValueSet PointerSets::bounded(const Members& members) {
  const auto is_function = [&](Member member) {
    return objects_[address(member).object].kind == Object::Kind::kFunction;
  };
  const ValueSet set = subset(members);
  if (members.size() <= std::max(kMaxAddresses, threshold_) &&
      llvm::count_if(members, is_function) < threshold_) {
    return set;
  }
  escape(set);
  return ValueSet::kAnything;
}

}  // namespace whittle::plugin
