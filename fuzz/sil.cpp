// Parses any text as SIL. What parses is verified and printed, and what is valid is optimized. An
// internal error, or a result that does not parse, ends the run as a finding.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <utility>

#include "sil/opt/passes.h"
#include "sil/ownership/verifier.h"
#include "sil/text/parser.h"
#include "sil/text/printer.h"
#include "support/error.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace whittle::sil {
namespace {

/// How far a mutation looks for a line to borrow from.
constexpr size_t kReach = 8;

bool is_valid(const Module& module) {
  bool valid = true;
  for (Function* function : module.functions()) {
    for (const Violation& violation : verify(*function)) {
      describe(violation);
      valid = false;
    }
  }
  return valid;
}

/// The passes whose flags the text mentions, as the file tests do, or else those of -O.
Pipeline pipeline_for(std::string_view text, Stage stage) {
  Pipeline pipeline;
  for (const Pass& pass : all_passes()) {
    if (text.find("--" + std::string(pass.name)) != std::string_view::npos) {
      pipeline.push_back(&pass);
    }
  }
  if (pipeline.empty()) pipeline = default_pipeline(stage);
  // That one runs swiftc.
  std::erase_if(pipeline, [](const Pass* pass) { return pass->name == "differentiate"; });
  return pipeline;
}

void exercise(const std::string& text) {
  std::unique_ptr<Module> module;
  try {
    module = parse_module(text, "fuzz.sil");
    if (is_valid(*module)) run_passes(*module, pipeline_for(text, module->stage), {});
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with("internal error")) throw;
    return;
  }
  parse_module(print(*module), "printed.sil");
}

/// One of the names of values and blocks in a line, or an empty view.
std::string_view any_name(std::string_view line, std::minstd_rand& random) {
  std::vector<std::string_view> names;
  for (size_t at = 0; at < line.size(); ++at) {
    if (line[at] != '%' && !line.substr(at).starts_with("bb")) continue;
    const size_t end = std::min(line.find_first_of(" ,:()\n", at), line.size());
    names.push_back(line.substr(at, end - at));
    at = end;
  }
  return names.empty() ? line.substr(0, 0) : names[random() % names.size()];
}

/// Changes whole lines and names, which leaves valid SIL far more often than changing bytes.
std::string mutated(std::string_view text, std::minstd_rand& random) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    lines.emplace_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  const size_t index = random() % lines.size();
  std::string& chosen = lines[index];
  std::string& other = lines[(index + 1 + random() % kReach) % lines.size()];

  enum Change : uint8_t { kRemove, kRepeat, kMove, kBorrowName, kLendName, kDropFlags, kCount };
  const auto copy_name = [&](const std::string& from, std::string& to) {
    const std::string name(any_name(from, random));
    const std::string_view old = any_name(to, random);
    if (!name.empty() && !old.empty()) to.replace(old.data() - to.data(), old.size(), name);
  };
  switch (random() % kCount) {
    case kRemove: chosen.clear(); break;
    case kRepeat: other += chosen; break;
    case kMove: other += std::exchange(chosen, {}); break;
    case kBorrowName: copy_name(other, chosen); break;
    case kLendName: copy_name(chosen, other); break;
    default: std::erase_if(lines, [](const std::string& line) { return line.starts_with("//"); });
  }
  return std::accumulate(lines.begin(), lines.end(), std::string());
}

}  // namespace
}  // namespace whittle::sil

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  if (size == 0 || seed % 3 == 0) return LLVMFuzzerMutate(data, size, max_size);
  std::minstd_rand random(seed);
  return whittle::sil::mutated(std::string(data, data + size), random)
      .copy(reinterpret_cast<char*>(data), max_size);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  whittle::sil::exercise(std::string(data, data + size));
  return 0;
}
