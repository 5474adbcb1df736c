#include "llvm/memory/effects.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>

#include "llvm/linkage.h"

namespace whittle::plugin {
namespace {

/// Bounds the cost of one access with known indices.
constexpr size_t kMaxAccessedPlaces = 256;
constexpr unsigned kLengthArgument = 2;

class Performer {
 public:
  Performer(std::span<const ValueSet> operands, Lattice& lattice, Memory& memory,
            IndexRanges& ranges, Memory::Signals& watched)
      : operands_(operands),
        lattice_(lattice),
        pointers_(lattice.pointers()),
        objects_(lattice.objects()),
        memory_(memory),
        ranges_(ranges),
        watched_(watched) {}

  ValueSet operator()(effect::Move& move) {
    if (!PointerSets::is_pointer_set(operands_.front())) return operands_.front();
    ValueSet all = ValueSet::kNothing;
    for (const Address& place :
         move.displacement.apply(operands_.front(), operands_.subspan(1),
                                 PointerSets::kMaxExactOffsets, lattice_, ranges_)) {
      all = lattice_.join(all, pointers_.single(place));
    }
    return all;
  }

  ValueSet operator()(effect::Load& load) {
    if (operands_.front() == Lattice::kUndefined) return Lattice::kUndefined;
    ValueSet all = ValueSet::kNothing;
    for (const Address& place : places(load.displacement, operands_)) {
      all = lattice_.join(all, memory_.load(place, *load.type, watched_));
    }
    return all == ValueSet::kAnything ? load.otherwise : all;
  }

  ValueSet operator()(effect::Store& store) {
    for (const Address& place : places(store.displacement, operands_.first(operands_.size() - 1))) {
      memory_.store(place, *store.type, operands_.back());
    }
    return ValueSet::kNothing;
  }

  ValueSet operator()(effect::LoadBytes& load) {
    for (const Address& place : places(load.displacement, operands_))
      memory_.leak(place, load.size);
    return ValueSet::kNothing;
  }

  ValueSet operator()(effect::StoreBytes& store) {
    for (const Address& place : places(store.displacement, operands_)) {
      if (store.value != nullptr) {
        memory_.store(place, *store.value);
      } else {
        memory_.clobber(place, store.length);
      }
    }
    return ValueSet::kNothing;
  }

  ValueSet operator()(effect::Copy& copy) {
    const Addresses sources = usable_addresses(operands_[1], *copy.call, lattice_);
    const Addresses targets = usable_addresses(operands_[0], *copy.call, lattice_);
    for (const Length length : lengths(*copy.call)) {
      for (const Address& target : targets) {
        for (const Address& source : sources) memory_.copy(target, source, length);
      }
    }
    return ValueSet::kNothing;
  }

  ValueSet operator()(effect::Fill& fill) {
    const auto bytes = llvm::to_vector(lattice_.integers(operands_[1]));
    for (const Address& target : usable_addresses(operands_[0], *fill.call, lattice_)) {
      if (!objects_[target.object].has_known_contents()) continue;
      if (!fill.overwritten) fill.overwritten = overwritten_after_fill(*fill.call);
      for (const Length length : lengths(*fill.call)) {
        for (const auto& [place, rest] : pieces(target, length, *fill.overwritten)) {
          if (bytes.empty()) memory_.clobber(place, rest);
          for (Lattice::Member byte : bytes) memory_.fill(place, rest, static_cast<uint8_t>(byte));
        }
      }
    }
    return ValueSet::kNothing;
  }

  ValueSet operator()(effect::Lend& loan) {
    for (PointerSets::Member member : pointers_.members(operands_.front())) {
      const Address& lent = pointers_.address(member);
      const int64_t first = loan.goes_forward ? std::max<int64_t>(lent.offsets.low(), 0) : 0;
      const Address start{lent.object, Offsets::exactly(first)};
      if (objects_[lent.object].kind == Object::Kind::kFunction) objects_.escape(lent.object);
      memory_.leak(start, kUnbounded);
      if (loan.may_write) memory_.clobber(start, Length::unknown());
    }
    return ValueSet::kNothing;
  }

  /// What `realloc` returns goes by the name of the old object, since it has the same contents.
  ValueSet operator()(effect::Allocate& allocation) {
    llvm::CallBase& call = *allocation.call;
    const bool is_known = objects_.is_known(call);
    const Address start{objects_.of(call)};
    if (allocation.is_zeroed && !is_known) {
      for (const auto& [place, length] :
           pieces(start, {kUnbounded}, overwritten_after_allocation(call))) {
        memory_.fill(place, length, 0);
      }
    }
    ValueSet all = operands_.empty() ? ValueSet::kNothing : operands_.front();
    const auto is_null = [](const Address& old) { return old.object == ObjectId::kNull; };
    if (operands_.empty() || llvm::any_of(addresses(all), is_null)) {
      all = lattice_.join(all, pointers_.single(start));
    }
    return call.hasRetAttr(llvm::Attribute::NonNull) ? all : lattice_.join(all, pointers_.null());
  }

  ValueSet operator()(effect::Adopt& adoption) {
    const auto is_fresh = [&](const Address& address) {
      return objects_[address.object].kind == Object::Kind::kFresh;
    };
    const Addresses results = addresses(operands_.front());
    if (llvm::none_of(results, is_fresh)) return operands_.front();
    if (!adoption.overwritten) adoption.overwritten = overwritten_after_allocation(*adoption.call);
    ValueSet all = ValueSet::kNothing;
    for (Address result : results) {
      if (is_fresh(result)) result.object = adopt(adoption, result);
      all = lattice_.join(all, pointers_.single(result));
    }
    return all;
  }

  ValueSet operator()(effect::Choose&) {
    const std::span<const Lattice::Member> outcomes = lattice_.integers(operands_[0]);
    if (outcomes.size() != 1) return lattice_.join(operands_[1], operands_[2]);
    return operands_[outcomes.front() == 1 ? 1 : 2];
  }

  ValueSet operator()(effect::Escape&) {
    for (ValueSet operand : operands_) pointers_.escape(operand);
    return ValueSet::kNothing;
  }

  /// A distance within one object leads back to it only from an address that it has given away
  /// already. One between two objects leads from either to the other, as a relative pointer does,
  /// and one from null is the address itself.
  ValueSet operator()(effect::Subtract&) {
    llvm::SmallSetVector<ObjectId, 2> objects;
    for (ValueSet side : operands_) {
      for (const Address& address : addresses(side)) {
        // No run computes with a member of the struct at null.
        if (address.object != ObjectId::kNull || address == Address{})
          objects.insert(address.object);
      }
    }
    if (objects.size() > 1) {
      for (ObjectId object : objects) objects_.escape(object);
    }
    return ValueSet::kNothing;
  }

  /// Outside code that calls a wrapper gets an object of its own, with only the contents in common.
  ValueSet operator()(effect::Return& leave) {
    if (!memory_.has_escaped(objects_.of(*leave.function), watched_)) return ValueSet::kNothing;
    for (const Address& result : addresses(operands_.front())) {
      if (objects_[result.object].kind == Object::Kind::kFresh) {
        memory_.leak({result.object}, kUnbounded);
      } else {
        objects_.escape(result.object);
      }
    }
    return ValueSet::kNothing;
  }

  ValueSet operator()(effect::AllowTwins&) { return lattice_.allow_twins(operands_.front()); }

  ValueSet operator()(effect::Pass& pass) {
    const auto keeps_track = [&](const Address& callee) {
      const llvm::Function* target = entered_through(callee, *pass.call, objects_);
      return target != nullptr && !may_be_another_copy(*target);
    };
    if (!llvm::all_of(usable_addresses(operands_.front(), *pass.call, lattice_), keeps_track)) {
      for (ValueSet argument : operands_.subspan(1)) pointers_.escape(argument);
    }
    return ValueSet::kNothing;
  }

 private:
  struct Piece {
    Address start;
    Length length;
  };

  Addresses addresses(ValueSet set) const {
    if (set == ValueSet::kAnything) return {{ObjectId::kOutside}};
    return llvm::map_to_vector<4>(pointers_.members(set),
                                  [&](auto member) { return pointers_.address(member); });
  }

  Addresses places(Displacement& displacement, std::span<const ValueSet> pointer_and_indices) {
    if (pointer_and_indices.front() == ValueSet::kAnything) return {{ObjectId::kOutside}};
    return displacement.apply(pointer_and_indices.front(), pointer_and_indices.subspan(1),
                              kMaxAccessedPlaces, lattice_, ranges_);
  }

  llvm::SmallVector<Length> lengths(const llvm::CallBase& call) const {
    const llvm::Value& length = *call.getArgOperand(kLengthArgument);
    const std::span<const Lattice::Member> members = lattice_.integers(operands_[kLengthArgument]);
    const auto is_near = [](Lattice::Member member) { return member < kFar; };
    if (!members.empty() && llvm::all_of(members, is_near) &&
        length.getType()->getIntegerBitWidth() <= core::kWordBits) {
      return llvm::map_to_vector(members, [](int64_t member) { return Length{member}; });
    }
    const llvm::KnownBits bits = llvm::computeKnownBits(&length, lattice_.layout());
    const int64_t most = bits.getMaxValue().getLimitedValue(kFar);
    const unsigned zeros = std::min<unsigned>(bits.countMinTrailingZeros(), llvm::Log2_64(kFar));
    return {{most == kFar ? kUnbounded : most, int64_t{1} << zeros}};
  }

  /// The parts of `length` bytes from `start` that are not among `holes`.
  static llvm::SmallVector<Piece> pieces(const Address& start, Length length,
                                         const ByteRanges& holes) {
    if (length.unit != 0 || holes.empty()) return {{start, length}};
    return llvm::map_to_vector(without({0, length.most}, holes), [&](const ByteRange& bytes) {
      Piece piece{start, {bytes.end == kUnbounded ? kUnbounded : bytes.size()}};
      piece.start.offsets = start.offsets + Offsets::exactly(bytes.begin);
      return piece;
    });
  }

  ObjectId adopt(const effect::Adopt& adoption, const Address& fresh) {
    const ObjectId own = objects_.of(*adoption.call);
    ByteRanges holes;
    if (fresh.offsets.is_exact()) {
      const int64_t header = fresh.offsets.low();
      for (const auto& [begin, end] : *adoption.overwritten) {
        holes.push_back({header + begin, header + end});
      }
    }
    for (const auto& [place, length] : pieces({own}, {kUnbounded}, holes)) {
      memory_.copy(place, {fresh.object, place.offsets}, length);
    }
    return own;
  }

  std::span<const ValueSet> operands_;
  Lattice& lattice_;
  PointerSets& pointers_;
  Objects& objects_;
  Memory& memory_;
  IndexRanges& ranges_;
  Memory::Signals& watched_;
};

}  // namespace

Addresses usable_addresses(ValueSet pointers, const llvm::Instruction& user, Lattice& lattice) {
  if (pointers == ValueSet::kAnything) return {{ObjectId::kOutside}};
  Addresses all;
  for (PointerSets::Member member : lattice.pointers().members(pointers)) {
    const Address& address = lattice.pointers().address(member);
    if (address.object != ObjectId::kNull) {
      all.push_back(address);
    } else if (user.getFunction()->nullPointerIsDefined()) {
      all.push_back({ObjectId::kOutside});
    }
  }
  return all;
}

llvm::Function* entered_through(const Address& callee, const llvm::CallBase& call,
                                const Objects& objects) {
  auto* target = llvm::dyn_cast_if_present<llvm::Function>(objects[callee.object].origin);
  const bool is_entered =
      target != nullptr && !callee.may_be_twin && is_transparent(*target) && fits(call, *target);
  return is_entered ? target : nullptr;
}

ValueSet perform(Effect& effect, std::span<const ValueSet> operands, Lattice& lattice,
                 Memory& memory, IndexRanges& ranges, Memory::Signals& watched) {
  return std::visit(Performer(operands, lattice, memory, ranges, watched), effect);
}

}  // namespace whittle::plugin
