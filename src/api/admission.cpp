#include "api/admission.h"

#include <algorithm>

#include "spirv/binary/newer_module.h"
#include "support/error.h"

namespace whittle::api {
namespace {

spirv::Verdict verdict_on(std::string_view binary, const Request& request) {
  const spirv::Environment* environment = request.validation.environment;
  return spirv::validate(
      binary, environment != nullptr ? *environment : environment_named(request.target_env),
      validation_options(request));
}

bool may_repair(const Request& request) {
  return std::ranges::any_of(request.steps, [&](const spirv::Step& step) {
    return step.pass->has(spirv::kRepairsInput) ||
           (step.pass->has(spirv::kLegalizesFirst) &&
            request.validation.options.before_hlsl_legalization);
  });
}

}  // namespace

Admission admit(std::string_view binary, const Request& request) {
  const Validation& validation = request.validation;
  Admission admission{request.reading};
  if (validation.is_skipped) return admission;
  const spirv::Verdict verdict = verdict_on(binary, request);
  const bool is_covered = verdict.uncovered.empty();
  if (verdict.violation) spirv::check_for_newer_module(binary);
  if (!is_covered && validation.khronos) {
    validation.khronos(binary);
  } else if (!verdict.violation) {
    admission.reading.is_validated = is_covered && !request.reading.relaxed_types;
  } else if (may_repair(request) && !validation.khronos) {
    admission.needs_repair = true;
  } else {
    throw Error(describe(*verdict.violation));
  }
  return admission;
}

void check_repaired(std::string_view binary, const Request& request) {
  Request relaxed = request;
  relaxed.validation.options.before_hlsl_legalization |= request.reading.relaxed_types;
  const spirv::Verdict verdict = verdict_on(binary, relaxed);
  if (verdict.violation)
    throw Error("the input is not valid, and neither is the result: " +
                describe(*verdict.violation));
}

}  // namespace whittle::api
