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
      if (terms_.empty()) declare_member(*fields, constant->getZExtValue());
    } else if (constant != nullptr) {
      add(small_product(constant->getValue(), size.getFixedValue()).value_or(kFar));
    } else if (!size.isZero()) {
      terms_.push_back({part.getOperand(), static_cast<int64_t>(size.getFixedValue()),
                        step.getNoWrapFlags(), selects_element});
    }
  }
}

/// The last member of a struct may be longer than its type says.
void Displacement::declare_member(llvm::StructType& fields, unsigned field) {
  llvm::Type* type = fields.getElementType(field);
  if (!type->isArrayTy() || fields.isLiteral()) return;
  const uint64_t size = function_->getDataLayout().getTypeAllocSize(type).getKnownMinValue();
  const bool is_open = field + 1 == fields.getNumElements() || size == 0 || size >= kFar;
  if (!is_open && size <= ArrayMembers::kMaxScalarSize) return;
  declared_array_ = {distance_, is_open ? kUnbounded : distance_ + static_cast<int64_t>(size)};
}

void Displacement::add(int64_t distance) {
  int64_t& sum = terms_.empty() ? distance_ : terms_.back().distance;
  sum += distance;
  is_opaque_ |= distance >= kFar || std::abs(sum) >= kFar;
}

void Displacement::set_access(const llvm::Instruction& access) {
  const llvm::TypeSize size = access.getDataLayout().getTypeStoreSize(access.getAccessType());
  access_size_ = std::min<int64_t>(size.getKnownMinValue(), kFar);
  access_ = &access;
}

llvm::SmallVector<llvm::Value*, 2> Displacement::indices() const {
  return llvm::map_to_vector<2>(terms_, [](const Term& term) { return term.index; });
}

Addresses Displacement::apply(ValueSet pointers, std::span<const ValueSet> indices, size_t limit,
                              Lattice& lattice, IndexFacts& facts) {
  const bool moves = is_opaque_ || distance_ != 0 || !terms_.empty();
  // A program may keep whole addresses as byte offsets from a base that is null.
  const bool may_leave_null =
      function_->nullPointerIsDefined() || is_opaque_ ||
      llvm::any_of(terms_, [](const Term& term) { return !term.selects_element; });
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
      if (object.is_writable() && !has_sought_array_) seek_array(facts);
      shift(base, distance_);
      enter_array(base);
      Addresses places{base};
      for (auto [term, index] : llvm::zip_equal(terms_, indices)) {
        add_term(term, index, limit, lattice, facts.ranges, places);
      }
      llvm::append_range(all, places);
    }
  }
  return all;
}

void Displacement::seek_array(IndexFacts& facts) {
  ArrayMembers& arrays = facts.arrays;
  is_marked_ = access_ != nullptr && facts.marks.has_mark(*access_);
  has_sought_array_ = true;
  const bool is_in_declared = declared_array_.size() != 0 && declared_array_.begin <= distance_ &&
                              distance_ < declared_array_.end;
  if (is_in_declared && arrays.has_strict_rules(*function_)) {
    array_ = {declared_array_, declared_array_};
    return;
  }
  if (distance_ > 0) array_ = arrays.at(*root_, distance_);
  if (array_ || terms_.size() != 1 || terms_.front().distance <= 0) return;
  // LLVM may write `s->a[i]` as `(s + i * scale) + offset`. So does C write `s[i].a`, but there
  // the scale is larger than the array.
  Term& term = terms_.front();
  const std::optional<ArrayMembers::Member> found = arrays.at(*root_, distance_ + term.distance);
  if (!found || found->bytes.end == kUnbounded || term.scale > found->bytes.size()) return;
  array_ = found;
  distance_ += std::exchange(term.distance, 0);
  term.is_reordered = true;
}

/// `address` is the root, moved by `distance_`.
void Displacement::enter_array(Address& address) const {
  if (!array_ || !address.offsets.is_exact()) return;
  const int64_t root = address.offsets.low() - distance_;
  const auto [begin, end] = array_->indexed;
  address.array = {root + begin, end == kUnbounded ? end : root + end};
}

/// Arithmetic on bytes is how C gets from a member to its owner. LLVM makes some subscripts look
/// like that, and those count only if the access has its mark.
bool Displacement::is_subscript(const Term& term) const {
  const int64_t element = std::max(term.scale, access_size_);
  const bool starts_at_array = array_ && distance_ - array_->bytes.begin < element;
  if (is_marked_ && (!array_ || starts_at_array)) return true;
  if (!term.selects_element) return false;
  if (term.is_reordered) return starts_at_array;
  // LLVM splits `a[i + 1]` into two steps, and cannot call the first one in bounds.
  return term.flags.isInBounds() || term.distance != 0;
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
      term.products->high() > address.array.size()) {
    find_products(true);
  }
  const Offsets moves = *term.products + Offsets::exactly(term.distance);
  const bool starts_inside = address.offsets.low() + term.distance < address.array.end;
  const bool stays_in_element = moves.low() >= 0 && moves.high() < address.offsets.stride();
  address.offsets = address.offsets + moves;
  if (stays_in_element) return;
  // A step back from an element may lead to its owner, unless it is the plain `a[i - 1]`.
  const int64_t element = std::max(term.scale, access_size_);
  const bool stays = starts_inside && term.distance >= (access_size_ != 0 ? -element : 0) &&
                     std::max(term.scale, term.distance) <= address.array.size();
  const int64_t slack =
      term.selects_element ? term.scale : std::min(element, ArrayMembers::kMaxScalarSize);
  const int64_t floor = address.array.begin - slack + std::min<int64_t>(term.distance, 0);
  const std::optional<Offsets> confined =
      stays && is_subscript(term) ? address.offsets.clipped(floor, kUnbounded) : std::nullopt;
  if (confined) {
    address.offsets = *confined;
  } else {
    address.array = {};
  }
}

}  // namespace whittle::plugin
