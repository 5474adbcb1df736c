#include "llvm/memory/displacement.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

namespace whittle::plugin {
namespace {

std::optional<int64_t> small_product(const llvm::APInt& index, int64_t scale) {
  if (!index.abs().ult(kFar) || std::abs(index.getSExtValue() * scale) >= kFar) return std::nullopt;
  return index.getSExtValue() * scale;
}

/// LLVM may write arithmetic on bytes, with a scaled index, as steps over `[N x i8]`.
bool is_bytes(const llvm::Type& type) {
  return (type.isArrayTy() ? type.getArrayElementType() : &type)->isIntegerTy(8);
}

/// A pointer that a constant takes out of its array no longer indexes that array.
void shift(Address& address, int64_t distance) {
  if (distance == 0) return;
  address.offsets = address.offsets + Offsets::exactly(distance);
  const int64_t low = address.offsets.low();
  if (distance < 0 ? low < address.array.begin : low >= address.array.end) address.array = {};
}

/// An array in an element of another one counts as part of that.
void enter_array(Address& address, int64_t size) {
  const int64_t begin = address.offsets.low();
  if (address.offsets.is_exact()) address.array = {begin, size == kUnbounded ? size : begin + size};
}

}  // namespace

void Displacement::add(const llvm::GEPOperator& step) {
  const llvm::DataLayout& layout = function_->getDataLayout();
  bool is_first = true;
  for (auto part = llvm::gep_type_begin(step); part != llvm::gep_type_end(step); ++part) {
    const bool selects_element =
        !std::exchange(is_first, false) || !is_bytes(*part.getIndexedType());
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(part.getOperand());
    llvm::StructType* fields = part.getStructTypeOrNull();
    const llvm::TypeSize size =
        fields != nullptr
            ? layout.getStructLayout(fields)->getElementOffset(constant->getZExtValue())
            : part.getSequentialElementStride(layout);
    if (size.isScalable() || size.getFixedValue() >= kFar || layout.getIndexSizeInBits(0) < 32) {
      is_opaque_ = true;
    } else if (fields != nullptr) {
      add(size.getFixedValue());

    } else if (constant != nullptr) {
      add(small_product(constant->getValue(), size.getFixedValue()).value_or(kFar));
    } else if (!size.isZero()) {
      terms_.push_back({part.getOperand(), static_cast<int64_t>(size.getFixedValue()),
                        step.getNoWrapFlags(), selects_element});
    }
  }
}

void Displacement::add(int64_t distance) {
  int64_t& sum = terms_.empty() ? distance_ : terms_.back().distance;
  sum += distance;
  is_opaque_ |= distance >= kFar || std::abs(sum) >= kFar;
}

llvm::SmallVector<llvm::Value*, 2> Displacement::indices() const {
  return llvm::map_to_vector<2>(terms_, [](const Term& term) { return term.index; });
}

Addresses Displacement::apply(ValueSet pointers, std::span<const ValueSet> indices, size_t limit,
                              Lattice& lattice, IndexRanges& ranges) {
  const bool moves = is_opaque_ || distance_ != 0 || !terms_.empty();
  // A program may keep whole addresses as byte offsets from a base that is null.
  const bool may_leave_null =
      function_->nullPointerIsDefined() || is_opaque_ ||
      (!is_subscript_ && !llvm::all_of(terms_, std::mem_fn(&Term::selects_element)));
  Addresses all;
  for (PointerSets::Member member : lattice.pointers().members(pointers)) {
    Address base = lattice.pointers().address(member);
    const Object& object = lattice.objects()[base.object];
    if (object.kind == Object::Kind::kNull && !may_leave_null) {
      all.push_back(moves ? Address{ObjectId::kNull, Offsets::anywhere()} : base);
    } else if (object.kind == Object::Kind::kFunction && !moves) {
      all.push_back(base);
    } else if (!object.has_known_contents()) {
      lattice.objects().escape(base.object);
      all.push_back({ObjectId::kOutside});
    } else if (is_opaque_) {
      all.push_back({base.object, Offsets::anywhere(), {}, base.may_be_twin});
    } else {
      shift(base, distance_);
      Addresses places{base};
      for (auto [term, index] : llvm::zip_equal(terms_, indices)) {
        add_term(term, index, limit, lattice, ranges, places);
      }
      for (Address& place : places) {
        if (array_size_ != 0 && object.is_writable()) enter_array(place, array_size_);
        all.push_back(place);
      }
    }
  }
  return all;
}

/// Whether `term` is a subscript of the array that `start` is in. Arithmetic on bytes is not, and
/// neither is a step out of an element: that is how C gets from a member to its owner.
bool Displacement::stays_in_array(const Term& term, const Address& start) const {
  if (!start.is_in_array() || is_subscript_) return start.is_in_array();
  // LLVM splits `a[i + 1]` and `a[i - 1]` into two steps, and cannot call the first one in bounds.
  return term.selects_element && (term.flags.isInBounds() || term.distance != 0) &&
         term.scale <= start.array.size() && term.distance >= (is_accessed_ ? -term.scale : 0) &&
         start.offsets.low() + term.distance < start.array.end;
}

void Displacement::add_term(Term& term, ValueSet index, size_t limit, const Lattice& lattice,
                            IndexRanges& ranges, Addresses& places) {
  const std::span<const Lattice::Member> members = lattice.integers(index);
  const unsigned width = term.index->getType()->getIntegerBitWidth();
  llvm::SmallVector<int64_t> products;
  for (Lattice::Member member : members) {
    if (const auto product = small_product(lattice.integer(member, width), term.scale)) {
      products.push_back(*product);
    }
  }
  if (products.empty() || products.size() != members.size() ||
      products.size() * places.size() > limit) {
    for (Address& place : places) spread(term, ranges, place);
  } else {
    for (const Address& place : std::exchange(places, {})) {
      for (int64_t product : products) shift(places.emplace_back(place), product + term.distance);
    }
  }
}

void Displacement::spread(Term& term, IndexRanges& ranges, Address& address) {
  const auto find_products = [&](bool uses_loop_bounds) {
    term.products = ranges.products(*term.index, term.scale, term.flags, function_->getDataLayout(),
                                    uses_loop_bounds);
    term.has_loop_bounds = uses_loop_bounds;
  };
  if (!term.products) find_products(false);
  // Only in an array that has neighbors is there much to gain from them.
  if (address.is_in_array() && !term.has_loop_bounds &&
      term.products->high() >= address.array.size()) {
    find_products(true);
  }
  const Offsets moves = *term.products + Offsets::exactly(term.distance);
  const Address start = address;
  address.offsets = start.offsets + moves;
  const bool stays_in_element = moves.low() >= 0 && moves.high() < start.offsets.stride();
  if (stays_in_element) return;
  const int64_t floor =
      start.array.begin - term.scale + (is_subscript_ ? 0 : std::min<int64_t>(term.distance, 0));
  const std::optional<Offsets> confined =
      stays_in_array(term, start) ? address.offsets.clipped(floor, kUnbounded) : std::nullopt;
  if (confined) {
    address.offsets = *confined;
  } else {
    address.array = {};
  }
}

}  // namespace whittle::plugin
