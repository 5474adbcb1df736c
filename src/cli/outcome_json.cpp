#include "cli/outcome_json.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace whittle::cli {
namespace {

using Json = nlohmann::json;

template <typename Measured>
void add_measures(Json& object, const Measured& measured) {
  object["bytes_in"] = measured.before.bytes;
  object["bytes_out"] = measured.after.bytes;
  object["instructions_in"] = measured.before.instructions;
  object["instructions_out"] = measured.after.instructions;
  object["cpu_microseconds"] = std::llround(1e6 * measured.cpu_seconds);
}

Json remark_object(const spirv::Remark& remark) {
  Json object;
  object["transform"] = spirv::name(remark.transform);
  object["applied"] = remark.is_applied;
  object["message"] = remark.message;
  if (remark.line != 0) {
    object["file"] = remark.file;
    object["line"] = remark.line;
  }
  return object;
}

}  // namespace

std::string json_line(const Json& object) {
  return object.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

std::string to_json(const Outcome& outcome, bool with_code) {
  Json object;
  object["input"] = outcome.input;
  object["output"] = outcome.output;
  if (!outcome.error.empty()) {
    object["error"] = outcome.error;
    return json_line(object);
  }
  if (!outcome.warnings.empty()) object["warnings"] = outcome.warnings;
  const api::Findings& findings = outcome.findings;
  add_measures(object, findings);
  for (const spirv::Remark& remark : findings.remarks) {
    object["remarks"].push_back(remark_object(remark));
  }
  if (with_code && !findings.code_before.empty()) {
    object["code_before"] = findings.code_before;
    object["code_after"] = findings.code_after;
  }
  return json_line(object);
}

std::string to_json(const Totals& totals) {
  Json object;
  object["succeeded"] = totals.succeeded;
  object["failed"] = totals.failed;
  if (totals.skipped > 0) object["skipped"] = totals.skipped;
  add_measures(object, totals);
  return json_line(object);
}

}  // namespace whittle::cli
