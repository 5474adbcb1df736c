#pragma once

#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "sil/autodiff/conformances.h"
#include "sil/autodiff/editing.h"

namespace whittle::sil::autodiff {

/// The functions that lead to an operator whose function or types they do not wholly know: they
/// take a closure, or are generic. Callers that know more are given copies, and become hosts
/// otherwise.
class Hosts {
 public:
  Hosts(Module& module, Conformances& conformances)
      : module_(module), conformances_(conformances) {}

  void add(Function& function);
  /// Whether the instruction refers to a placeholder or to a host, or may find a generic host in a
  /// table.
  bool leads_to_operator(const Instruction& reference) const;
  /// For such an instruction, whether what it refers to is a generic host.
  bool is_generic_host(const Instruction& reference) const;
  /// Makes the calls of a class's methods direct, where one may be a generic host.
  void devirtualize_calls(Function& function) const;

  /// The hosts that can still run, but for generic ones. Fails where such a one is in sight.
  std::vector<Function*> find_reachable() const;
  /// Removes the other hosts. Tables and other modules may name a generic one, so that stays, and
  /// stops the program with a message if it lacks anything.
  void retire(const std::set<std::string_view>& reachable);

 private:
  bool is_named_outside_functions(std::string_view name) const;

  Module& module_;
  Conformances& conformances_;
  std::map<std::string_view, Function*> hosts_;
  /// The requirements and the methods of classes that a generic host implements.
  std::set<std::string_view> members_;
};

/// Whether a call's generic arguments mention the parameters of the function that it is in.
bool depends_on_generic_parameters(const Instruction& call);

}  // namespace whittle::sil::autodiff
