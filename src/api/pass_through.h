#pragma once

// A module that is newer than whittle cannot be read, but that should not fail a build which only
// wanted it optimized. spirv/binary/newer_module.h says which modules those are.

#include <string_view>

#include "api/observer.h"
#include "api/request.h"

namespace whittle::api {

/// For a newer module, which `reason` describes: warns that it is not optimized, and returns
/// whether it is to be stripped. Throws Error instead if the request or the watch needs more.
bool allow_unoptimized(std::string_view reason, const Request& request, const Watch& watch);

/// Whether `run` would take the binary for a newer module. Khronos's validator knows no more
/// than whittle does, so it is not run on one.
bool is_newer_module(std::string_view binary);

}  // namespace whittle::api
