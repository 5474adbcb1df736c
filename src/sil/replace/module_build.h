#pragma once

#include "sil/opt/passes.h"
#include "sil/replace/frontend_job.h"
#include "sil/replace/report.h"

namespace whittle::sil {

/// Does a job that compiles a module, and puts in the functions that Whittle improves.
/// docs/sil-internals.md has the method.
///
/// Returns false if there is nothing to put in, and the job is still to be done. Throws Error if
/// the module needs derivatives that cannot be made or put in, which swiftc alone cannot mend.
bool build_module(const FrontendJob& job, const PassOptions& options, ModuleReport& report);

}  // namespace whittle::sil
