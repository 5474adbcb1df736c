#include "sil/driver/swiftpm.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "platform/files.h"
#include "sil/ir/scan.h"

namespace whittle::sil {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

Json edited_dependencies(Json& state) {
  Json edited = Json::array();
  for (const Json& dependency : state["object"]["dependencies"]) {
    if (dependency.at("state").at("name") == "edited") edited.push_back(dependency);
  }
  return edited;
}

}  // namespace

fs::path package_root(const std::string& folder) {
  fs::path root = fs::canonical(folder);
  if (!fs::exists(root / "Package.swift"))
    throw Error(
        fmt::format("{} has no Package.swift; name a package's folder, or Swift files", folder));
  return root;
}

void follow_edits(const fs::path& root, const fs::path& scratch) {
  const auto read_state = [](const fs::path& file) {
    return fs::exists(file) ? Json::parse(read_file(file)) : Json::object();
  };
  const fs::path file = scratch / "workspace-state.json";
  Json theirs = read_state(root / ".build" / file.filename());
  Json ours = read_state(file);
  const Json edited = edited_dependencies(theirs);
  if (edited == edited_dependencies(ours)) return;
  fs::remove(file);
  if (edited.empty()) return;
  theirs["object"].update(
      {{"dependencies", edited}, {"artifacts", Json::array()}, {"prebuilts", Json::array()}});
  write_file(file, theirs.dump(2));
}

ProcessResult run_swiftpm(const std::string& command, std::vector<std::string> arguments,
                          bool shows_progress) {
  arguments.insert(arguments.begin(), command);
  ProcessResult result = run_process(
      {"swift", "this command needs swift, which is not on the PATH; install Swift 6.3"},
      std::move(arguments), {.is_watched = shows_progress});
  if (result.succeeded()) return result;
  const std::string printed = result.output + result.diagnostics;
  throw Error(
      fmt::format("swift {} failed{}{}", command, printed.empty() ? "" : ":\n", trim(printed)));
}

}  // namespace whittle::sil
