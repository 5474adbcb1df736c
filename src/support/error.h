#pragma once

#include <stdexcept>

namespace whittle {

/// A fault in the user's input or surroundings. The message names the place and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace whittle
