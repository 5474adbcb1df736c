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

/// Whether `move` takes no offset of the array out of it.
bool stays_in_array(const Address& base, const Offsets& move) {
  const auto [begin, end] = base.array;
  const std::optional<Offsets> inside = base.offsets.clipped(begin, end - 1);
  return inside && inside->low() + move.low() >= begin &&
         (end == kUnbounded || inside->high() + move.high() < end);
}

/// An array in an element of another one counts as part of that.
void enter_array(Address& address, ByteRange bytes) {
  if (bytes.size() == 0) address.array = {};
  if (bytes.size() == 0 || !address.offsets.is_exact()) return;
  const int64_t start = address.offsets.low();
  address.array = {start + bytes.begin, bytes.end == kUnbounded ? kUnbounded : start + bytes.end};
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
  distance_ += distance;
  is_opaque_ |= distance >= kFar || std::abs(distance_) >= kFar;
}

llvm::SmallVector<llvm::Value*, 2> Displacement::indices() const {
  return llvm::map_to_vector<2>(terms_, [](const Term& term) { return term.index; });
}

Addresses Displacement::apply(ValueSet pointers, std::span<const ValueSet> indices, size_t limit,
                              Lattice& lattice, IndexRanges& ranges) {
  const bool has_steps = is_opaque_ || distance_ != 0 || !terms_.empty();
  // A program may keep whole addresses as byte offsets from a base that is null.
  const bool may_leave_null =
      function_->nullPointerIsDefined() || is_opaque_ ||
      (!is_subscript_ && !llvm::all_of(terms_, std::mem_fn(&Term::selects_element)));
  Addresses all;
  for (PointerSets::Member member : lattice.pointers().members(pointers)) {
    const Address& base = lattice.pointers().address(member);
    const Object& object = lattice.objects()[base.object];
    if (object.kind == Object::Kind::kNull && !may_leave_null) {
      all.push_back(has_steps ? Address{ObjectId::kNull, Offsets::anywhere()} : base);
    } else if (object.kind == Object::Kind::kFunction && !has_steps) {
      all.push_back(base);
    } else if (!object.has_known_contents()) {
      lattice.objects().escape(base.object);
      all.push_back({ObjectId::kOutside});
    } else if (is_opaque_) {
      all.push_back({base.object, Offsets::anywhere(), {}, base.may_be_twin});
    } else {
      for (const Offsets& move : moves(base, indices, limit, lattice, ranges)) {
        Address place = moved(base, move);
        if (array_ && object.is_writable()) enter_array(place, *array_);
        all.push_back(place);
      }
    }
  }
  return all;
}

Displacement::Moves Displacement::moves(const Address& base, std::span<const ValueSet> indices,
                                        size_t limit, const Lattice& lattice, IndexRanges& ranges) {
  Moves all{Offsets::exactly(distance_)};
  for (auto [term, index] : llvm::zip_equal(terms_, indices)) {
    const std::span<const Lattice::Member> members = lattice.integers(index);
    const unsigned width = term.index->getType()->getIntegerBitWidth();
    Moves choices;
    for (Lattice::Member member : members) {
      if (const auto product = small_product(lattice.integer(member, width), term.scale)) {
        choices.push_back(Offsets::exactly(*product));
      }
    }
    if (choices.empty() || choices.size() != members.size() ||
        choices.size() * all.size() > limit) {
      choices = {products(term, base, ranges)};
    }
    for (const Offsets& move : std::exchange(all, {})) {
      for (const Offsets& choice : choices) all.push_back(move + choice);
    }
  }
  return all;
}

Offsets Displacement::products(Term& term, const Address& base, IndexRanges& ranges) {
  const auto find = [&](bool uses_loop_bounds) {
    term.products = ranges.products(*term.index, term.scale, term.flags, function_->getDataLayout(),
                                    uses_loop_bounds);
    term.has_loop_bounds = uses_loop_bounds;
    return *term.products;
  };
  const Offsets known = term.products ? *term.products : find(false);
  // Only in an array that has neighbors is there much to gain from the bounds of loops.
  const bool may_gain = base.is_in_array() && !term.has_loop_bounds && !stays_in_array(base, known);
  return may_gain ? find(true) : known;
}

/// C's promise is about the whole sum: LLVM splits `a[i + j + 1]` into steps that may each leave
/// the array.
Address Displacement::moved(const Address& base, const Offsets& move) const {
  Address result{base.object, base.offsets + move, {}, base.may_be_twin};
  if (!base.is_in_array()) return result;
  if (stays_in_array(base, move)) return {base.object, result.offsets, base.array};
  const std::optional<ByteRange> range = promised_range(base);
  if (!range || result.offsets.is_exact()) return result;
  const int64_t element = terms_.empty() ? 0 : terms_.back().scale;
  const std::optional<Offsets> confined =
      result.offsets.clipped(range->begin - element, kUnbounded);
  return confined ? Address{base.object, *confined, *range} : result;
}

/// Where the steps must lead from a pointer into an array, if they are its subscripts.
std::optional<ByteRange> Displacement::promised_range(const Address& base) const {
  // A step that is not in bounds may be half of a sum, whose other half is still to come.
  const auto is_in_bounds = [](const Term& term) { return term.flags.isInBounds(); };
  const bool is_whole_sum = is_accessed_ || (array_ && array_->size() != 0);
  if (!is_whole_sum && !llvm::all_of(terms_, is_in_bounds)) return std::nullopt;
  if (is_subscript_) return base.array;
  // Arithmetic on bytes is how C gets from a member to its owner.
  const auto is_subscript = [&](const Term& term) {
    return term.selects_element && term.scale <= base.array.size();
  };
  if (terms_.empty() || !llvm::all_of(terms_, is_subscript)) return std::nullopt;
  const auto [begin, end] = base.array;
  const int64_t element = terms_.back().scale;
  if (distance_ >= 0 && distance_ < element) return base.array;
  // The constant may be part of the subscript, or count bytes from the element. Both are covered.
  if (!is_accessed_ || distance_ < -element || base.offsets.low() + distance_ >= end)
    return std::nullopt;
  return distance_ < 0 ? ByteRange{begin + distance_, end}
                       : ByteRange{begin, std::min(end + distance_, kUnbounded)};
}

}  // namespace whittle::plugin
