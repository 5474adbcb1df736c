#include "api/pass_through.h"

#include "spirv/binary/newer_module.h"

namespace whittle::api {

bool allow_unoptimized(std::string_view reason, const Request& request, const Watch& watch) {
  const auto refuse = [&](std::string_view name) {
    throw Error(std::string(name) + " cannot run: " + std::string(reason));
  };
  bool strips = false;
  for (const spirv::Step& step : request.steps) {
    const bool is_strip = request.allows_partial_strip && step.pass->has(spirv::kStripsDebugInfo);
    if (!is_strip && !step.pass->has(spirv::kOnlyOptimizes)) refuse(step.pass->name);
    strips |= is_strip;
  }
  // An analysis that is skipped would seem to have found nothing.
  if (!watch.analyses.empty()) refuse(watch.analyses.front().name);
  request.warn(std::string(reason) + "; it is left unchanged and unchecked" +
               (strips ? ", but for the removal of its names, source text and lines" : ""));
  return strips;
}

bool is_newer_module(std::string_view binary) {
  try {
    spirv::check_for_newer_module(binary);
    return false;
  } catch (const spirv::NewerModule&) {
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace whittle::api
