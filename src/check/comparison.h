#pragma once

#include <memory>

#include "check/isolation.h"
#include "check/options.h"

namespace whittle::check {

class Device;

/// Compares pairs of modules or pipelines on one device, which it opens when the first pair needs
/// it.
class Checker {
 public:
  explicit Checker(const Options& options);
  ~Checker();

  /// Runs each compute, vertex and fragment entry point of both modules. Throws Error.
  Result compare(const std::string& first_path, const std::string& second_path, Watchdog& watchdog);

  /// Runs the stages of two graphics pipelines, which may be in any order. Throws Error.
  Result compare_pipelines(std::span<const std::string> first_paths,
                           std::span<const std::string> second_paths, Watchdog& watchdog);

 private:
  void begin_setting_up(Watchdog& watchdog);
  Result with_device_name(Result result) const;

  const Options& options_;
  std::unique_ptr<Device> device_;
};

}  // namespace whittle::check
