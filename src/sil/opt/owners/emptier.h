#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "sil/opt/owners/route.h"
#include "sil/text/builder.h"

namespace whittle::sil::owners {

/// Writes the code that stores an empty container to a place. Memory so stays initialized, and
/// a dictionary keeps its keys and their order.
///
/// The store is an assignment. In a loop that both initializes and assigns one address, swiftc 6.3
/// sinks the initialization and overlooks the assignment, and the program goes wrong.
class Emptier {
 public:
  explicit Emptier(const Places& places) : places_(places) {}

  void empty(const Route& route, Type container, Instruction* position);

 private:
  using Rest = std::span<const Step>;

  Value* read(const Place& place, Value* root, Builder& builder);
  Value* element_index(const Step& step) const;
  void empty_at(Value* address, Rest steps, Instruction* position);
  void empty_payload(Value* address, Rest steps, Instruction* position);
  void empty_entry(Value* address, Rest steps, Instruction* position);
  Value* entry_index(const Step& step);
  Value* until_done(const char* end, Value* value);

  const Places& places_;
  Type container_;
  std::string empty_case_;
  /// The instructions that end what the route has opened, and their operands.
  std::vector<std::pair<const char*, Value*>> ends_;
  /// By the getter that has been replaced.
  std::unordered_map<const Instruction*, Value*> entry_indices_;
};

}  // namespace whittle::sil::owners
