#pragma once

#include <memory>
#include <optional>
#include <string>

#include "platform/linux/temporary_folder.h"
#include "sil/replace/frontend_job.h"

namespace whittle::sil {

/// All that one run of swiftc without optimization tells of a module. If the job itself does not
/// optimize then that run is its first part, and has written all that goes beside its outputs.
struct Survey {
  std::string sil = {};      ///< Canonical, in ownership SSA, and mended.
  std::string declarations;  ///< The path of the compiled module.
  std::string llvm;          ///< The path of its LLVM IR.
  std::string warnings = {};
};

/// Nothing if swiftc fails, as it does if the sources have errors. The files are in `folder`.
std::optional<Survey> survey(const FrontendJob& job, const TemporaryFolder& folder);

/// What turns the job's level into that of the survey.
Arguments survey_level(const FrontendJob& job);

}  // namespace whittle::sil
