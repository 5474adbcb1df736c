#pragma once

#include <string>

#include "sil/opt/passes.h"
#include "sil/replace/frontend_job.h"

/// swiftc's driver and SwiftPM plan a build and run a frontend for each step. `build` has them run
/// this program in its place, so that all products, flags and platforms stay theirs to handle.
namespace whittle::sil {

/// The flags that make swiftc run this program as its frontend, which then leaves a report in the
/// folder for each module. They work in the processes that this one starts. `user_flags` are those
/// for swiftc and SwiftPM, and must come later. Throws Error.
Arguments stand_in_for_frontend(const std::string& reports, const PassOptions& options,
                                const Arguments& user_flags);

/// Whether this process was started in that way, with these arguments.
bool is_standing_in(const Arguments& arguments);

/// Does the frontend's job, and returns the exit status.
int run_as_frontend(const Arguments& arguments);

}  // namespace whittle::sil
