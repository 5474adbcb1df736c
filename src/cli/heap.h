#pragma once

#include <string>

namespace whittle::cli {

/// Maps, in one call, about as much heap as optimizing this file will touch. That saves a page
/// fault for each page, which shows in so short a run.
void reserve_heap_for(const std::string& input);

}  // namespace whittle::cli
