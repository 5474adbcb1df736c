#include "llvm/memory/memory.h"

#include "llvm/linkage.h"
#include "llvm/memory/initializers.h"

namespace whittle::plugin {
namespace {

constexpr int64_t kMaxShortAccess = 16;
/// An object with more costly accesses escapes. That keeps the pairs of accesses linear in number.
constexpr uint32_t kMaxCostlyAccesses = 512;
/// A read is repeated along each chain of copies. Beyond this budget, a source escapes instead.
constexpr size_t kFreeSourceReads = 8192;
constexpr size_t kSourceReadsPerRead = 8;

Memory::Signal read_signal(uint32_t read) { return 2 * read; }
Memory::Signal escape_signal(ObjectId object) { return 2 * static_cast<uint32_t>(object) + 1; }

/// Where a read starts, counted from the start of a write, whenever the two overlap.
std::optional<Offsets> overlap(const Offsets& read, int64_t read_size, const Offsets& write,
                               int64_t write_size) {
  return (read - write).clipped(1 - read_size, write_size - 1);
}

std::optional<Offsets> without_overruns(const Address& address) {
  if (!address.is_in_array() || address.offsets.is_exact()) return address.offsets;
  return address.offsets.clipped(address.array.begin, address.array.end - 1);
}

bool is_short(const Offsets& offsets, Length length) {
  return offsets.is_exact() && length.most <= kMaxShortAccess;
}

/// The `size` bytes at `offset` in a stored integer.
ValueSet integer_part(ValueSet whole, llvm::Type& whole_type, int64_t offset, llvm::Type& type,
                      Lattice& lattice) {
  const llvm::DataLayout& layout = lattice.layout();
  if (whole == ValueSet::kAnything || !layout.typeSizeEqualsStoreSize(&whole_type) ||
      !layout.typeSizeEqualsStoreSize(&type)) {
    return ValueSet::kAnything;
  }
  const unsigned whole_width = whole_type.getIntegerBitWidth();
  const unsigned width = type.getIntegerBitWidth();
  const unsigned first_bit = layout.isBigEndian() ? whole_width - width - 8 * offset : 8 * offset;
  llvm::SmallVector<Lattice::Member> parts;
  for (Lattice::Member member : lattice.integers(whole)) {
    parts.push_back(
        lattice.member(lattice.integer(member, whole_width).extractBits(width, first_bit)));
  }
  return lattice.sets().make(parts);
}

/// What a read sees of a write that has no value of its type for it.
ValueSet garbled(llvm::Type& type, bool is_whole, bool is_overrun, Lattice& lattice) {
  if (is_whole || !type.isPointerTy()) return lattice.unknown(type);
  // A pointer that is partly overwritten may still lead into its old object, which must therefore
  // escape. An overrun in small pieces is trusted at most to clear it.
  return is_overrun ? lattice.pointers().null() : ValueSet::kAnything;
}

/// Part of a copy's source. It stays in an array only if the copy is of one element.
Address source_part(Address source, const Offsets& within, int64_t copied) {
  if (copied > source.offsets.stride()) source.array = {};
  source.offsets = source.offsets + within;
  return source;
}

}  // namespace

void Memory::Accesses::add(const Place& place, Index index) {
  if (is_short(place.address.offsets, place.length)) {
    short_ones.emplace(place.address.offsets.low(), index);
  } else {
    others.push_back(index);
  }
}

llvm::SmallVector<Memory::Index> Memory::Accesses::near(const Place& place) const {
  const Offsets& offsets = place.address.offsets;
  llvm::SmallVector<Index> found(others.begin(), others.end());
  const auto last = short_ones.lower_bound(offsets.high() + place.length.most);
  for (auto next = short_ones.upper_bound(offsets.low() - kMaxShortAccess); next != last; ++next) {
    found.push_back(next->second);
  }
  return found;
}

ValueSet Memory::load(const Address& address, llvm::Type& type, Signals& watched) {
  if (address.object == ObjectId::kNull) return ValueSet::kNothing;
  const int64_t size = lattice_.layout().getTypeStoreSize(&type);
  const std::optional<Index> index = read(address, size, &type);
  if (!index) return lattice_.unknown(type);
  propagate();
  if (lattice_.objects()[address.object].is_writable()) watched.push_back(read_signal(*index));
  return reads_[*index].value;
}

void Memory::leak(const Address& address, int64_t size) {
  if (!lattice_.objects().is_sealed()) read(address, size, nullptr);
}

bool Memory::has_escaped(ObjectId object, Signals& watched) const {
  if (lattice_.objects()[object].has_escaped) return true;
  watched.push_back(escape_signal(object));
  return false;
}

void Memory::store(const Address& address, llvm::Type& type, ValueSet value) {
  if (value == Lattice::kUndefined) return;
  const int64_t size = lattice_.layout().getTypeStoreSize(&type);
  write(address, {size}, reinterpret_cast<uintptr_t>(&type), Stored{&type, value});
}

void Memory::store(const Address& address, llvm::Constant& value) {
  const int64_t size = lattice_.layout().getTypeStoreSize(value.getType());
  write(address, {size}, reinterpret_cast<uintptr_t>(&value), &value);
}

void Memory::fill(const Address& address, Length length, uint8_t byte) {
  write(address, length, byte, Filled{byte});
}

void Memory::clobber(const Address& address, Length length) {
  write(address, length, 0, Clobbered{});
}

void Memory::copy(const Address& target, const Address& source, Length length) {
  if (!lattice_.objects()[source.object].has_known_contents()) return clobber(target, length);
  write(target, length, lattice_.pointers().member(source), Copied{source});
}

void Memory::settle(Signals& changed, std::vector<llvm::Function*>& exposed) {
  propagate();
  changed = std::exchange(changed_, {});
  exposed = std::exchange(exposed_, {});
}

std::vector<Memory::Field> Memory::fields() const {
  std::vector<Field> all;
  for (const Write& write : writes_) {
    const auto* stored = std::get_if<Stored>(&write.content);
    if (stored != nullptr && !lattice_.objects()[write.place.address.object].has_escaped) {
      all.push_back({write.place.address, stored->type});
    }
  }
  return all;
}

Memory::History& Memory::history(ObjectId object) {
  if (histories_.size() < lattice_.objects().size()) histories_.resize(lattice_.objects().size());
  return histories_[static_cast<uint32_t>(object)];
}

/// An access outside its object is undefined, so those offsets are left out.
std::optional<Memory::Place> Memory::locate(const Address& address, Length length) const {
  const int64_t size = lattice_.objects()[address.object].size;
  const int64_t least = length.unit != 0 || length.most == kUnbounded ? 1 : length.most;
  const std::optional<Offsets> offsets = address.offsets.clipped(0, size - least);
  if (!offsets || length.most == 0) return std::nullopt;
  return Place{{address.object, *offsets, address.array, address.may_be_twin}, length};
}

bool Memory::admit(const Place& place) {
  if (is_short(place.address.offsets, place.length)) return true;
  if (++history(place.address.object).costly_count <= kMaxCostlyAccesses) return true;
  lattice_.objects().escape(place.address.object);
  return false;
}

/// Returns nothing if the value is unknown, and all the addresses in it have escaped.
std::optional<Memory::Index> Memory::read(const Address& address, int64_t size, llvm::Type* type) {
  const Object object = lattice_.objects()[address.object];
  if (!object.has_known_contents()) return std::nullopt;
  const Key key{lattice_.pointers().member(address), size, 0, reinterpret_cast<uintptr_t>(type), 0};
  if (const auto found = read_indices_.find(key); found != read_indices_.end())
    return found->second;

  const std::optional<Place> place = locate(address, {size, type == nullptr ? 1 : 0});
  if (!place || (object.is_writable() && !admit(*place))) return std::nullopt;
  const Index index = read_indices_[key] = reads_.size();
  reads_.push_back({*place, type});
  if (llvm::isa<llvm::GlobalVariable>(object.origin)) read_initializer(index);
  if (!object.is_writable()) return index;
  History& accesses = history(address.object);
  accesses.reads.add(*place, index);
  for (Index write : accesses.writes.near(*place)) {
    meetings_.emplace_back(write, index);
    if (std::holds_alternative<Stored>(writes_[write].content))
      writes_[write].reads.push_back(index);
  }
  return index;
}

/// Reads what `copy` has brought to the offsets `within` it. A copy within one object, as by
/// `memmove`, could ask for one read after another, so each of those is costly.
std::optional<Memory::Index> Memory::read_source(const Write& copy, const Offsets& within,
                                                 int64_t size, llvm::Type* type) {
  const Address& source = std::get<Copied>(copy.content).source;
  const size_t own_reads = reads_.size() - source_read_count_;
  if (source_read_count_ > kFreeSourceReads + kSourceReadsPerRead * own_reads ||
      history(source.object).costly_count > kMaxCostlyAccesses) {
    lattice_.objects().escape(source.object);
    return std::nullopt;
  }
  const size_t count = reads_.size();
  const std::optional<Index> found =
      read(source_part(source, within, copy.place.length.most), size, type);
  if (reads_.size() == count) return found;
  ++source_read_count_;
  if (source.object == copy.place.address.object) ++history(source.object).costly_count;
  return found;
}

void Memory::read_initializer(Index index) {
  Read& read = reads_[index];
  const auto& [address, length] = read.place;
  auto& global = *llvm::cast<llvm::GlobalVariable>(lattice_.objects()[address.object].origin);
  llvm::Constant& initializer = *global.getInitializer();
  if (read.type == nullptr) return escape_from(initializer, address.offsets, length.most, lattice_);
  read.value = load_from(initializer, address.offsets, *read.type, lattice_);
  if (address.may_be_twin || may_be_another_copy(global)) {
    read.value = lattice_.allow_twins(read.value);
  }
}

/// Whether the write may put unknown bytes everywhere in its object. Most buffers have such a
/// write. Nothing more is to be learned of them, so they may as well escape, which saves much time.
bool Memory::hides_everything(const Address& address, Length length, const Content& content) const {
  const auto* stored = std::get_if<Stored>(&content);
  const bool is_unknown = stored != nullptr ? stored->value == ValueSet::kAnything
                                            : std::holds_alternative<Clobbered>(content);
  const Offsets& offsets = address.offsets;
  return is_unknown && !address.is_in_array() && offsets.low() <= 0 &&
         offsets.stride() <= length.most &&
         offsets.high() + length.most >= lattice_.objects()[address.object].size;
}

void Memory::write(const Address& address, Length length, uint64_t identity,
                   const Content& content) {
  const Object object = lattice_.objects()[address.object];
  if (object.kind == Object::Kind::kNull || lattice_.objects().is_sealed()) return;
  if (object.is_writable() && hides_everything(address, length, content)) {
    lattice_.objects().escape(address.object);
  }
  if (!object.is_writable() || lattice_.objects()[address.object].has_escaped)
    return escape_contents(content, length.most);

  const Key key{lattice_.pointers().member(address), length.most, length.unit, identity,
                content.index()};
  if (const auto found = write_indices_.find(key); found != write_indices_.end()) {
    Write& known = writes_[found->second];
    auto* stored = std::get_if<Stored>(&known.content);
    if (stored == nullptr) return;
    const ValueSet joined = lattice_.join(stored->value, std::get<Stored>(content).value);
    if (std::exchange(stored->value, joined) == joined) return;
    for (Index read : known.reads) meetings_.emplace_back(found->second, read);
    return;
  }

  const std::optional<Place> place = locate(address, length);
  if (!place || !admit(*place)) return escape_contents(content, length.most);
  const Index index = write_indices_[key] = writes_.size();
  writes_.push_back({*place, content});
  History& accesses = history(address.object);
  accesses.writes.add(*place, index);
  for (Index read : accesses.reads.near(*place)) {
    meetings_.emplace_back(index, read);
    if (std::holds_alternative<Stored>(content)) writes_[index].reads.push_back(read);
  }
}

void Memory::propagate() {
  while (true) {
    if (const std::optional<ObjectId> object = lattice_.objects().take_escaped()) {
      release(*object);
    } else if (!raised_.empty()) {
      const Read& source = reads_[raised_.back()];
      raised_.pop_back();
      for (Index copy : source.copies) raise(copy, source.value);
    } else if (!meetings_.empty()) {
      const auto [write, read] = meetings_.back();
      meetings_.pop_back();
      reach(write, read);
    } else {
      return;
    }
  }
}

/// Outside code can read all of an object that has escaped, and write to all of it.
void Memory::release(ObjectId object) {
  changed_.push_back(escape_signal(object));
  llvm::Value* origin = lattice_.objects()[object].origin;
  if (auto* function = llvm::dyn_cast<llvm::Function>(origin)) return exposed_.push_back(function);
  if (auto* global = llvm::dyn_cast<llvm::GlobalVariable>(origin);
      global && global->hasInitializer()) {
    lattice_.objects().escape_all_in(*global->getInitializer());
  }
  const History accesses = std::exchange(history(object), {});
  const Place all{{object}, Length::unknown()};
  for (Index write : accesses.writes.near(all)) {
    escape_contents(writes_[write].content, writes_[write].place.length.most);
  }
  for (Index read : accesses.reads.near(all)) {
    if (llvm::Type* type = reads_[read].type) raise(read, lattice_.unknown(*type));
  }
}

void Memory::escape_contents(const Content& content, int64_t size) {
  if (const auto* stored = std::get_if<Stored>(&content)) {
    lattice_.pointers().escape(stored->value);
  } else if (const auto* constant = std::get_if<llvm::Constant*>(&content)) {
    lattice_.objects().escape_all_in(**constant);
  } else if (const auto* copied = std::get_if<Copied>(&content)) {
    leak(source_part(copied->source, {}, size), size);
  }
}

void Memory::reach(Index write_index, Index read_index) {
  const Write& write = writes_[write_index];
  const Read& read = reads_[read_index];
  const int64_t size = read.place.length.most;
  const Length length = write.place.length;
  if (lattice_.objects()[read.place.address.object].has_escaped) return;
  const std::optional<Offsets> within =
      overlap(read.place.address.offsets, size, write.place.address.offsets, length.most);
  if (!within) return;

  const auto* copied = std::get_if<Copied>(&write.content);
  const bool is_whole =
      read.type != nullptr && within->low() >= 0 &&
      (length.most == kUnbounded || within->high() + size <= length.most) &&
      (length.unit == 0 || (length.unit % size == 0 && within->are_multiples_of(size)));
  if (is_whole && copied != nullptr) {
    const std::optional<Index> source = read_source(write, *within, size, read.type);
    if (source) reads_[*source].copies.push_back(read_index);
    return raise(read_index, source ? reads_[*source].value : lattice_.unknown(*read.type));
  }
  if (const auto value = is_whole ? seen_whole(write, *within, *read.type) : std::nullopt) {
    return raise(read_index, *value);
  }

  const std::optional<Offsets> meant_read = without_overruns(read.place.address);
  const std::optional<Offsets> meant_write = without_overruns(write.place.address);
  const bool is_overrun =
      !meant_read || !meant_write || !overlap(*meant_read, size, *meant_write, length.most);
  if (read.type != nullptr) raise(read_index, garbled(*read.type, is_whole, is_overrun, lattice_));
  if (is_overrun) return;
  if (copied == nullptr) return escape_contents(write.content, length.most);
  const int64_t first = std::max<int64_t>(within->low(), 0);
  const int64_t end = std::min(within->high() + size, length.most);
  read_source(write, Offsets::exactly(first), end > kFar ? kUnbounded : end - first, nullptr);
}

/// What a read of `type` sees of a write that covers it, unless it takes the written value apart.
std::optional<ValueSet> Memory::seen_whole(const Write& write, const Offsets& within,
                                           llvm::Type& type) {
  if (const auto* constant = std::get_if<llvm::Constant*>(&write.content)) {
    return load_from(**constant, within, type, lattice_);
  }
  if (const auto* filled = std::get_if<Filled>(&write.content)) {
    if (filled->byte == 0) return lattice_.set_of(*llvm::Constant::getNullValue(&type));
    if (!type.isIntegerTy() || !lattice_.layout().typeSizeEqualsStoreSize(&type))
      return std::nullopt;
    const auto bytes = llvm::APInt::getSplat(type.getIntegerBitWidth(), {8, filled->byte});
    return lattice_.sets().constant(lattice_.member(bytes));
  }
  const auto* stored = std::get_if<Stored>(&write.content);
  if (stored == nullptr) return std::nullopt;
  if (stored->type == &type) return stored->value;
  if (!stored->type->isIntegerTy()) return std::nullopt;
  if (type.isIntegerTy() && within.is_exact()) {
    return integer_part(stored->value, *stored->type, within.low(), type, lattice_);
  }
  // LLVM turns a short `memset` into a store of an integer.
  const bool is_zero =
      stored->value == lattice_.set_of(*llvm::Constant::getNullValue(stored->type));
  if (!is_zero || stored->value == ValueSet::kAnything) return std::nullopt;
  return lattice_.set_of(*llvm::Constant::getNullValue(&type));
}

void Memory::raise(Index index, ValueSet value) {
  Read& read = reads_[index];
  const ValueSet joined = lattice_.join(read.value, value);
  if (std::exchange(read.value, joined) == joined) return;
  changed_.push_back(read_signal(index));
  if (!read.copies.empty()) raised_.push_back(index);
}

}  // namespace whittle::plugin
