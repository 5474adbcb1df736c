#pragma once

#include <memory>

#include "check/isolation.h"
#include "check/options.h"

namespace whittle::check {

class Device;

/// Compares pairs of modules on one device, which it opens when the first pair needs it.
class Checker {
 public:
  explicit Checker(const Options& options);
  ~Checker();

  /// Runs each compute, vertex and fragment entry point of both modules. Throws Error.
  Result compare(const std::string& first_path, const std::string& second_path, Watchdog& watchdog);

 private:
  const Options& options_;
  std::unique_ptr<Device> device_;
};

}  // namespace whittle::check
