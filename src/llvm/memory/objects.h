#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Constant.h>

#include <vector>

#include "llvm/memory/offsets.h"

namespace whittle::plugin {

/// kOutside stands for all the memory of other code, and for every object that has escaped.
enum class ObjectId : uint32_t { kNull, kOutside };

/// A function, a global, or all the memory that one `alloca` or one call ever allocates.
struct Object {
  enum class Kind : uint8_t {
    kNull,
    kOutside,
    kFunction,
    /// A constant global, which holds its initializer for ever.
    kTable,
    kVariable,
    /// What an allocation wrapper is about to return. Its caller makes a variable of it.
    kFresh,
  };

  Kind kind;
  llvm::Value* origin = nullptr;
  int64_t size = kUnbounded;
  /// Whether a pointer without a set, or outside code, may have its address.
  bool has_escaped = false;

  bool is_writable() const { return kind == Kind::kVariable || kind == Kind::kFresh; }
  bool has_known_contents() const {
    return kind == Kind::kTable || (is_writable() && !has_escaped);
  }
};

/// Where a pointer may point, in one object.
struct Address {
  ObjectId object = ObjectId::kNull;
  Offsets offsets;
  /// If it is not empty, the pointer was made from this array member of a struct, and has since
  /// moved only as a subscript does. So offsets outside it are *overruns*: see subscripts.h.
  /// Dropping it is always safe, and whatever may be a step out of the array must drop it.
  ByteRange array;
  /// The pointer may lead to a *twin* of the object, which means the same but lies elsewhere:
  /// another module's copy of it, or a stub that jumps to a function.
  bool may_be_twin = false;

  bool is_in_array() const { return array.size() != 0; }
  bool operator==(const Address&) const = default;
};

/// Numbers the objects, and records which of them escape.
///
/// The whole analysis rests on one invariant: a value without a set, and the memory of an escaped
/// object, hold only the addresses of escaped objects. Whoever drops an address must call `escape`.
class Objects {
 public:
  Objects();

  /// `origin` is a function, a global variable, an `alloca` or a call that allocates.
  ObjectId of(llvm::Value& origin);
  bool is_known(const llvm::Value& origin) const { return ids_.contains(&origin); }
  const Object& operator[](ObjectId id) const { return objects_[static_cast<uint32_t>(id)]; }
  size_t size() const { return objects_.size(); }

  void escape(ObjectId id);
  /// Lets each function and global escape that `constant` names.
  void escape_all_in(llvm::Constant& constant);
  /// An object that has escaped and that was not returned before.
  std::optional<ObjectId> take_escaped();

  /// Says that all that the program can do is known, so that nothing more escapes.
  void seal() { is_sealed_ = true; }
  bool is_sealed() const { return is_sealed_; }

 private:
  std::vector<Object> objects_;
  llvm::DenseMap<const llvm::Value*, ObjectId> ids_;
  std::vector<ObjectId> newly_escaped_;
  llvm::DenseSet<const llvm::Constant*> escaped_constants_;
  bool is_sealed_ = false;
};

}  // namespace whittle::plugin
