#pragma once

#include <string>

#include "sil/opt/passes.h"
#include "sil/replace/frontend_job.h"

/// swiftc's driver and SwiftPM plan a build and run a frontend for each step. `build` has them run
/// this program in its place, so that all products, flags and platforms stay theirs to handle.
namespace whittle::sil {

/// swiftc needs this flag meanwhile. It would look for a library beside its frontend, and warn.
inline constexpr const char* kStandInFlag = "-nonlib-dependency-scanner";

/// While this lives, every swiftc that the process starts runs this program as its frontend, which
/// leaves a report in the folder for each module.
class StandIn {
 public:
  /// Throws Error.
  StandIn(const std::string& reports, const PassOptions& options);
  ~StandIn();
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;
};

/// Whether this process was started in that way, with these arguments.
bool is_standing_in(const Arguments& arguments);

/// Does the frontend's job, and returns the exit status.
int run_as_frontend(const Arguments& arguments);

}  // namespace whittle::sil
