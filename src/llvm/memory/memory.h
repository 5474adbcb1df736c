#pragma once

#include <llvm/ADT/DenseMap.h>

#include <deque>
#include <map>
#include <variant>
#include <vector>

#include "llvm/lattice.h"

namespace whittle::plugin {

/// How many bytes an access covers.
struct Length {
  int64_t most;
  /// If it is not 0, the length may be any multiple of this up to `most`.
  int64_t unit = 0;

  static Length unknown() { return {kUnbounded, 1}; }
};

/// What the objects can hold, at any time in any run.
///
/// An object has no fields but the places where the program reads and writes it. Each *write*
/// reaches each *read* that it may overlap:
///
///   - with its set, if it covers the read exactly, or is a wider integer or a constant;
///   - through a read of the source, if it is a copy;
///   - otherwise as an unknown value. Addresses that are taken apart in this way escape.
///
/// So a union, a `memcpy` or a stray byte costs only the places that it overlaps.
class Memory {
 public:
  /// Names something that a step has looked at, so that it runs again when that changes.
  using Signal = uint32_t;
  using Signals = std::vector<Signal>;

  explicit Memory(Lattice& lattice) : lattice_(lattice) {}

  /// `type` is an integer or a pointer. No run gets a value from null.
  ValueSet load(const Address& address, llvm::Type& type, Signals& watched);
  /// The bytes go where no set follows them, so the addresses in them escape.
  void leak(const Address& address, int64_t size);
  bool has_escaped(ObjectId object, Signals& watched) const;

  void store(const Address& address, llvm::Type& type, ValueSet value);
  void store(const Address& address, llvm::Constant& value);
  void fill(const Address& address, Length length, uint8_t byte);
  /// Writes unknown bytes, which hold no address that has not escaped.
  void clobber(const Address& address, Length length);
  void copy(const Address& target, const Address& source, Length length);

  /// Follows the writes and escapes so far to their ends. Lists what has changed, and the
  /// functions that have escaped.
  void settle(Signals& changed, std::vector<llvm::Function*>& exposed);

  struct Field {
    Address address;
    llvm::Type* type;
  };
  /// Where integers and pointers are stored, in the objects that have not escaped.
  std::vector<Field> fields() const;

 private:
  using Index = uint32_t;

  /// An address within its object's bounds, and the bytes from there.
  struct Place {
    Address address;
    Length length;
  };
  struct Read {
    Place place;
    /// Null for a leak.
    llvm::Type* type;
    ValueSet value = Lattice::kUndefined;
    /// The reads of copies, which see all that this one sees.
    llvm::SmallVector<Index, 1> copies;
  };
  struct Stored {
    llvm::Type* type;
    ValueSet value;
  };
  struct Filled {
    uint8_t byte;
  };
  struct Clobbered {};
  struct Copied {
    Address source;
  };
  using Content = std::variant<Stored, llvm::Constant*, Filled, Clobbered, Copied>;
  struct Write {
    Place place;
    Content content;
    /// The reads that it overlaps, kept if the content can still grow.
    llvm::SmallVector<Index, 2> reads;
  };

  /// The reads, or the writes, of one object. Most are short and exact, and are found by offset.
  struct Accesses {
    std::multimap<int64_t, Index> short_ones;
    std::vector<Index> others;

    void add(const Place& place, Index index);
    llvm::SmallVector<Index> near(const Place& place) const;
  };
  struct History {
    Accesses reads;
    Accesses writes;
    /// The accesses that are compared with all others, because they are long or not exact.
    uint32_t costly_count = 0;
  };
  /// An address, a length, and what tells apart the accesses that share both.
  using Key = std::tuple<PointerSets::Member, int64_t, int64_t, uint64_t, unsigned>;

  History& history(ObjectId object);
  std::optional<Place> locate(const Address& address, Length length) const;
  bool admit(const Place& place);
  std::optional<Index> read(const Address& address, int64_t size, llvm::Type* type);
  std::optional<Index> read_source(const Write& copy, const Offsets& within, int64_t size,
                                   llvm::Type* type);
  void write(const Address& address, Length length, uint64_t identity, const Content& content);
  bool hides_everything(const Address& address, Length length, const Content& content) const;
  void read_initializer(Index read);

  void propagate();
  void release(ObjectId object);
  void escape_contents(const Content& content, int64_t size);
  void reach(Index write, Index read);
  std::optional<ValueSet> seen_whole(const Write& write, const Offsets& within, llvm::Type& type);
  void raise(Index read, ValueSet value);

  Lattice& lattice_;
  // Deques, so that references stay valid as reads of copies are added.
  std::deque<Read> reads_;
  std::deque<Write> writes_;
  std::deque<History> histories_;
  llvm::DenseMap<Key, Index> read_indices_;
  llvm::DenseMap<Key, Index> write_indices_;
  /// How many of the reads were made on behalf of a copy.
  size_t source_read_count_ = 0;

  /// The pairs of a write and a read that are still to be looked at.
  std::vector<std::pair<Index, Index>> meetings_;
  std::vector<Index> raised_;
  Signals changed_;
  std::vector<llvm::Function*> exposed_;
};

}  // namespace whittle::plugin
