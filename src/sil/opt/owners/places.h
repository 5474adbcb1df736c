#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "sil/ir/function.h"

/// Names for storage, such as `self.rows[i].text`, that hold across the calls of one function.
namespace whittle::sil::owners {

struct Frame;
struct Place;

/// A value of the function at hand, whose frame is null, or of a function that it calls.
struct FrameValue {
  Value* value = nullptr;
  const Frame* frame = nullptr;

  bool operator==(const FrameValue&) const = default;
};

/// One call of a function whose body is known.
struct Frame {
  Instruction* call = nullptr;
  const Frame* parent = nullptr;
  Function* callee = nullptr;
  std::vector<FrameValue> arguments;  ///< Null where the library supplies one.
};

struct Step {
  enum class Kind : uint8_t {
    Field,    ///< Of a struct or a tuple.
    Payload,  ///< Of an enum.
    Element,  ///< Of an array.
    Entry,    ///< Of a dictionary. It is an Optional.
    Unknown,
  };

  Kind kind = Kind::Unknown;
  std::string name;                    ///< `S.x`, `0` or `E.a!enumelt`.
  std::shared_ptr<const Place> index;  ///< The value of an index or a key.
  std::vector<Type> types;  ///< Of a payload and its enum, or a subscript's generic arguments.
  Instruction* origin = nullptr;  ///< Where the program takes this step.
  const Frame* frame = nullptr;

  bool is_subscript() const { return kind == Kind::Element || kind == Kind::Entry; }
  bool is_optional() const;
  bool is_of_tuple() const;
};

using Steps = std::vector<Step>;

/// Storage. With `read_by`, or with the root `Value`, it stands for a value instead.
struct Place {
  enum class Root : uint8_t {
    Value,     ///< An SSA value, which never changes.
    Local,     ///< A stack slot, or the buffer of an array literal.
    Argument,  ///< An address that the law of exclusivity keeps from others.
    Captured,  ///< A variable that closures share: a box, or `@inout_aliasable`.
    Global,
    Property,  ///< Of a class.
    Unknown,
  };

  Root root = Root::Unknown;
  FrameValue base;                      ///< The value, the box, or the address of the root.
  std::string_view name;                ///< Of a global or a property.
  std::shared_ptr<const Place> object;  ///< The value whose property this is.
  bool is_let = false;
  bool is_upcast = false;  ///< The value is used as one of its superclass.
  Steps steps;
  Instruction* read_by = nullptr;
  const Frame* read_in = nullptr;

  Place then(const Steps& more) const;
};

/// The instruction of the function at hand during which `instruction` runs.
Instruction* position_of(Instruction* instruction, const Frame* frame);

/// The function's only `return`, or null.
Instruction* only_return(Function& function);

/// The global that the function gives the address of, if it is an addressor.
std::string_view addressed_global(Function& function);

/// A type of the frame's function as the function at hand spells it, or the unknown type.
Type outer_type(Type type, const Frame* frame);

/// Finds the places of one function's addresses and values. The function must not change.
class Places {
 public:
  /// An operand that is taken for storage of its own, as it will be once it is copied.
  Use detached;

  Place of_address(FrameValue address);
  Place of_value(FrameValue value);
  /// What `reader` finds at the address.
  Place contents(FrameValue address, Instruction* reader);

  /// The step by which a value is a part of another, and that other value.
  static std::optional<std::pair<Step, Value*>> projection(FrameValue value);
  /// From the container of a subscript to what it gets, sets or yields.
  Steps subscript_steps(Instruction& subscript, const Frame* frame);

  /// The caller's value for a parameter, and so on outwards.
  FrameValue bound(FrameValue value) const;
  /// Null if the callee is the library's, unknown, or too deep.
  const Frame* enter(Instruction& call, const Frame* frame);
  /// For a closure or a function that the library, or the runtime, calls during `call`.
  const Frame* enter_closure(Instruction& call, const Frame* frame, Value* closure);
  const Frame* enter_function(Instruction& call, const Frame* frame, Function* callee,
                              std::vector<FrameValue> last_arguments = {});

  /// Whether code that is not given the place's address cannot reach it.
  bool is_private(const Place& place);
  bool may_overlap(const Place& first, const Place& second);

 private:
  Function* find_callee(FrameValue callee, std::vector<FrameValue>& arguments) const;
  Place of_root(FrameValue address);
  Place of_yield(FrameValue address);

  std::map<std::tuple<const Instruction*, const Frame*, const Function*>, Frame> frames_;
  std::unordered_map<const Value*, bool> escapes_;
};

}  // namespace whittle::sil::owners
