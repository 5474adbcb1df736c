#pragma once

#include <set>
#include <string>

#include "sil/autodiff/leaves.h"
#include "sil/autodiff/primitives.h"

namespace whittle::sil::autodiff {

/// Where code that is not differentiated may have left a value that depends on the arguments.
///
///   remember(x)   // a C function, or one with a hand-written pullback
///   return x * recall()
///
/// Handing the value over is harmless, as for logging. But what is then read from such a place is
/// no constant, and has no derivative either. A place is a global, a property of a class, all
/// captured variables of one type, all memory behind pointers, or all that lies outside the module,
/// such as files and the state of C code. The order of writes and reads is not considered.
class OutsideState {
 public:
  OutsideState(Module& module, Leaves& leaves) : module_(module), leaves_(leaves) {}

  /// Takes a call that is given a value that is not constant. Returns whether it adds a place.
  bool note_call(const Instruction& call, CallKind kind);

  bool is_empty() const { return places_.empty(); }
  /// If the value is an address in one of the places, the instruction that leads there; or null.
  const Instruction* source_of(const Value* value) const;
  /// Whether a call whose callee is not analysed may return what is in one of the places.
  bool is_read_by(const Instruction& call, CallKind kind) const;
  bool has_captured_variable(Type type) const;

 private:
  void add_writes_of_functions(bool (*is_chosen)(const Function&));
  void add_write(const Instruction& instruction);
  bool may_hold_numbers(Type type) const;

  Module& module_;
  Leaves& leaves_;
  std::set<std::string> places_;
  std::set<bool (*)(const Function&)> searched_;
};

}  // namespace whittle::sil::autodiff
