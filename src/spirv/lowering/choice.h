#pragma once

// A choice is a value that comes out of phis and selects. Where SPIR-V cannot choose the value
// itself, it can still choose integers that say which value is meant.

#include <map>
#include <optional>
#include <vector>

#include "spirv/ir/side_table.h"

namespace whittle::spirv {

/// One thing that a choice can give: a constant or a parameter, or a place in a variable, or the
/// handle in that place. All elements of an array count as one candidate.
struct Candidate {
  Id root;
  bool is_loaded = false;
  /// The indices from the root. None stands for one that the choice itself has to give.
  IdList path;
  /// No other candidate of its type in the function has this number.
  uint32_t number = 0;
};

struct Choice {
  std::vector<Candidate> candidates;
  /// Invocations may choose differently, or the program says that a candidate is NonUniform.
  bool diverges = false;
};

inline bool is_phi_or_select(Op op) { return op == Op::Phi || op == Op::Select; }

/// Traces the choices of one structured function, and makes the integers that stand for them.
class Choices {
 public:
  Choices(Module& module, const Function& function) : module_(module), function_(function) {}

  /// None if something other than a candidate can reach `value`. Undefined operands are left out.
  const std::optional<Choice>& trace(Id value);

  /// The number of the candidate that a traced value is at run time.
  Id chosen_number(Id value) { return build_shadow(value, kNumberPart); }
  /// The index at this position of the chosen candidate's path.
  Id chosen_index(Id value, uint32_t position) { return build_shadow(value, position); }

 private:
  // A shadow of a value is an integer that flows through copies of the value's phis and selects.
  // It carries one part of the candidate: the index at some position of the path, or the number.
  static constexpr uint32_t kNumberPart = ~0U;

  /// The candidate that one instruction gives, with all its indices.
  std::optional<Candidate> candidate_of(Id source);
  std::optional<Choice> find_candidates(Id value);
  Id scalar_condition(const Inst& select) const;
  bool is_non_uniform(Id source) const;
  Id build_shadow(Id value, uint32_t part);
  /// A new phi or select keeps the operands of its original, and joins `unfinished`.
  Id shadow_of(Id value, uint32_t part, IdList& unfinished);
  Id part_of_source(Id source, uint32_t part);

  Module& module_;
  const Function& function_;
  std::optional<SparseSet> uniform_choices_;  ///< Found when first needed.
  std::map<uint32_t, std::optional<Choice>> traced_;
  /// The numbers of the candidates, by type and then by root and struct members.
  std::map<uint32_t, std::map<std::vector<uint32_t>, uint32_t>> numbers_;
  /// By value and part.
  std::map<std::pair<uint32_t, uint32_t>, Id> shadows_;
};

}  // namespace whittle::spirv
