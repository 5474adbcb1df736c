#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace whittle::api {

/// Leads from a binary back to the assembly text that it was made of, so that a message about the
/// binary can use the lines and names that the user wrote. It refers to the text.
class AssemblyMap {
 public:
  /// If the two do not fit, as where the text is empty or has raw words, messages stay as they are.
  AssemblyMap(std::string_view text, std::string_view binary);

  /// With the text's name for each id such as "%18".
  std::string with_names(std::string_view message) const;
  /// For a message that begins with "word N: ". That becomes a line, the ids get their names, and
  /// an instruction on the second line is shown as it was written.
  std::string explain(std::string_view message) const;

 private:
  struct Place {
    uint32_t line;
    std::string_view text;
  };

  std::vector<std::string_view> names_;  ///< By id, less one.
  std::map<uint32_t, Place> place_of_word_;
};

}  // namespace whittle::api
