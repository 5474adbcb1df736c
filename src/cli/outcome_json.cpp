#include "cli/outcome_json.h"

#include <cmath>

namespace whittle::cli {
namespace {

template <typename Measured>
void add_measures(JsonObject& object, const Measured& measured) {
  object.add_number("bytes_in", measured.before.bytes);
  object.add_number("bytes_out", measured.after.bytes);
  object.add_number("instructions_in", measured.before.instructions);
  object.add_number("instructions_out", measured.after.instructions);
  object.add_number("cpu_microseconds", std::llround(1e6 * measured.cpu_seconds));
}

}  // namespace

JsonObject remark_object(const spirv::Remark& remark) {
  JsonObject object;
  object.add_text("transform", spirv::name(remark.transform));
  object.add_boolean("applied", remark.is_applied).add_text("message", remark.message);
  if (remark.line != 0) object.add_text("file", remark.file).add_number("line", remark.line);
  return object;
}

JsonObject outcome_object(const Outcome& outcome) {
  JsonObject object;
  object.add_text("input", outcome.input).add_text("output", outcome.output);
  if (!outcome.error.empty()) return object.add_text("error", outcome.error);
  if (!outcome.warnings.empty()) object.add_texts("warnings", outcome.warnings);
  add_measures(object, outcome.findings);
  return object;
}

std::string to_json(const Outcome& outcome, bool with_remarks) {
  JsonObject object = outcome_object(outcome);
  if (!with_remarks || !outcome.error.empty()) return object.text();
  std::vector<JsonObject> remarks;
  remarks.reserve(outcome.findings.remarks.size());
  for (const spirv::Remark& remark : outcome.findings.remarks) {
    remarks.push_back(remark_object(remark));
  }
  if (!remarks.empty()) object.add_objects("remarks", remarks);
  return object.text();
}

std::string to_json(const Totals& totals) {
  JsonObject object;
  object.add_number("succeeded", totals.succeeded).add_number("failed", totals.failed);
  if (totals.skipped > 0) object.add_number("skipped", totals.skipped);
  add_measures(object, totals);
  return object.text();
}

}  // namespace whittle::cli
