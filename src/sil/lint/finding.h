#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace whittle::sil::lint {

enum class Rule : uint8_t { BufferCopy, Retain, ExclusivityCheck, Allocation };

inline constexpr std::array<std::string_view, 4> kRuleNames = {
    "buffer-copy-in-loop", "retain-in-loop", "exclusivity-check-in-loop", "allocation-in-loop"};

inline std::string_view name_of(Rule rule) { return kRuleNames[static_cast<size_t>(rule)]; }

/// By the number of each Rule.
using Rules = std::bitset<kRuleNames.size()>;

/// What a finding adds to a loop, the worst first.
enum class Cost : uint8_t {
  Quadratic,      ///< Each trip copies a buffer that grows with the loops.
  BufferPerTrip,  ///< Each trip copies a buffer whose size is not known.
  ConstantPerTrip,
};

struct Location {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;  ///< In bytes, from 1.

  bool operator==(const Location&) const = default;
};

struct Note {
  Location location;
  std::string message;
};

struct Finding {
  Rule rule = Rule::BufferCopy;
  Location location;  ///< In the loop.
  Location loop;
  std::string message;
  std::string fix;
  Cost cost = Cost::ConstantPerTrip;
  uint32_t loop_depth = 1;
  uint32_t count = 1;  ///< How often it happens on one trip.

  // For a buffer that is copied.
  std::string_view cause;  ///< A name for programs, such as `enum-payload`.
  std::string owner_name;  ///< Empty if no variable was found that leads to the second owner.
  std::optional<Note> owner;

  std::optional<Note>
      in_callee;                ///< Where it happens, if that is in a function that the loop calls.
  std::optional<Note> sharing;  ///< Where the buffer got its second owner, if on yet another line.

  std::vector<const Note*> notes() const {
    std::vector<const Note*> all;
    for (const std::optional<Note>* note : {&in_callee, &owner, &sharing}) {
      if (*note) all.push_back(&**note);
    }
    return all;
  }
};

}  // namespace whittle::sil::lint
