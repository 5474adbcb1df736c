#include "sil/lint/report.h"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sil/ir/scan.h"
#include "sil/lint/baseline.h"

namespace whittle::sil::lint {
namespace {

using Json = nlohmann::ordered_json;

/// By Cost, and by Rule.
constexpr std::string_view kCostNames[] = {"quadratic", "buffer-per-trip", "constant-per-trip"};
constexpr std::string_view kRuleSummaries[] = {
    "A buffer is copied on each trip of a loop, because it is mutated while it has a second owner.",
    "Retains and releases remain in an inner loop.",
    "Dynamic exclusivity checks remain in an inner loop.",
    "A box, a closure's context or an existential is allocated in an inner loop.",
};

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

std::string diagnostic(const Location& location, std::string_view kind, std::string_view message) {
  return fmt::format("{}:{}:{}: {}: {}\n", location.file, location.line, location.column, kind,
                     message);
}

std::string excerpt(const Location& location, Sources& sources) {
  std::string indent;
  for (const char byte : sources.before(location)) {
    if (starts_character(byte)) indent += byte == '\t' ? '\t' : ' ';
  }
  return fmt::format("{:5} | {}\n{:5} | {}^\n", location.line, sources.line(location), "", indent);
}

Json place_of(const Location& location, Sources& sources) {
  return {{"file", location.file},
          {"line", location.line},
          {"column", location.column},
          {"source", trim(sources.line(location))}};
}

Json note_of(const Note& note, Sources& sources) {
  Json object = place_of(note.location, sources);
  object["message"] = note.message;
  return object;
}

std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char byte : path) {
    const bool is_plain = (is_name_char(byte) && byte > 0 && byte != '$') ||
                          std::string_view("/-.~").find(byte) != npos;
    uri +=
        is_plain ? std::string(1, byte) : fmt::format("%{:02X}", static_cast<unsigned char>(byte));
  }
  return uri;
}

Json sarif_location(const Location& location, Sources& sources) {
  const Json region = {
      {"startLine", location.line},
      {"startColumn", std::ranges::count_if(sources.before(location), starts_character) + 1}};
  return {{"physicalLocation",
           {{"artifactLocation", {{"uri", uri_of(location.file)}}}, {"region", region}}}};
}

/// SARIF keeps single braces for placeholders.
Json sarif_message(std::string text) {
  replace_all(text, "{", "{{");
  replace_all(text, "}", "}}");
  return {{"text", text}};
}

std::string text_of(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string as_text(std::span<const Finding> findings, Sources& sources) {
  std::string text;
  for (const Finding& finding : findings) {
    text += diagnostic(finding.location, "warning",
                       fmt::format("{} [{}]", finding.message, name_of(finding.rule)));
    text += excerpt(finding.location, sources);
    for (const Note* note : finding.notes())
      text += diagnostic(note->location, "note", note->message) + excerpt(note->location, sources);
    text += diagnostic(finding.location, "note", "to fix it, " + finding.fix);
  }
  return text;
}

std::string as_json(std::span<const Finding> findings, const Summary& summary, Sources& sources) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    Json entry = {{"rule", name_of(finding.rule)}};
    entry.update(note_of({finding.location, finding.message}, sources));
    entry.update({{"fix", finding.fix},
                  {"cost", kCostNames[static_cast<size_t>(finding.cost)]},
                  {"loop", place_of(finding.loop, sources)},
                  {"loop_depth", finding.loop_depth}});
    if (finding.owner) {
      entry["cause"] = finding.cause;
      entry["owner"] = place_of(finding.owner->location, sources);
      entry["owner"]["name"] = finding.owner_name.empty() ? Json() : Json(finding.owner_name);
    }
    entry["notes"] = Json::array();
    for (const Note* note : finding.notes()) entry["notes"].push_back(note_of(*note, sources));
    entry["fingerprint"] = sources.fingerprint(finding);
    list.push_back(std::move(entry));
  }
  return text_of({{"version", kBaselineVersion},
                  {"findings", list},
                  {"summary",
                   {{"targets", summary.targets},
                    {"functions", summary.functions},
                    {"loops", summary.loops},
                    {"skipped_functions", summary.skipped},
                    {"silenced", summary.silenced},
                    {"in_baseline", summary.in_baseline}}}});
}

std::string as_sarif(std::span<const Finding> findings, Sources& sources) {
  Json rules = Json::array();
  for (size_t rule = 0; rule < kRuleNames.size(); ++rule)
    rules.push_back(
        {{"id", kRuleNames[rule]}, {"shortDescription", {{"text", kRuleSummaries[rule]}}}});
  Json results = Json::array();
  for (const Finding& finding : findings) {
    Json related = Json::array();
    for (const Note* note : finding.notes()) {
      related.push_back(sarif_location(note->location, sources));
      related.back()["message"] = sarif_message(note->message);
    }
    results.push_back(
        {{"ruleId", name_of(finding.rule)},
         {"ruleIndex", static_cast<size_t>(finding.rule)},
         {"level", "warning"},
         {"message",
          sarif_message(fmt::format("{}. To fix it, {}.", finding.message, finding.fix))},
         {"locations", Json::array({sarif_location(finding.location, sources)})},
         {"relatedLocations", related},
         {"partialFingerprints", {{"whittleLint/v1", sources.fingerprint(finding)}}}});
  }
  const Json run = {{"tool", {{"driver", {{"name", "whittle"}, {"rules", rules}}}}},
                    {"columnKind", "unicodeCodePoints"},
                    {"results", results}};
  return text_of({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                  {"version", "2.1.0"},
                  {"runs", Json::array({run})}});
}

}  // namespace whittle::sil::lint
