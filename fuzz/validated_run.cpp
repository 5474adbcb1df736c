#include "validated_run.h"

#include <sanitizer/lsan_interface.h>
#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "api/prepared_shader.h"
#include "spirv/grammar/grammar.h"
#include "spirv/grammar/operand_values.h"
#include "support/error.h"

namespace whittle::fuzz {
namespace {

/// The validator's complaint, or nothing.
std::string complaint(std::span<const uint32_t> module) {
  static spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
  // It throws for some modules, and then leaks.
  const __lsan::ScopedDisabler leaks_are_not_ours;
  spv_diagnostic diagnostic = nullptr;
  spv_result_t result = SPV_ERROR_INTERNAL;
  try {
    result = spvValidateBinary(context, module.data(), module.size(), &diagnostic);
  } catch (const std::exception& error) {
    return error.what();
  }
  std::string text = result == SPV_SUCCESS ? "" : diagnostic ? diagnostic->error : "invalid";
  spvDiagnosticDestroy(diagnostic);
  return text;
}

bool has_decoration_groups(std::span<const uint32_t> module) {
  constexpr uint32_t kFirstWord = 2 << spv::WordCountShift | uint32_t(spirv::Op::DecorationGroup);
  return std::ranges::count(module, kFirstWord) > 0;
}

/// Whether the fault lies in the input, although the validator sees it only in the result.
bool was_hidden(std::string_view fault, std::span<const uint32_t> input) {
  // It does not check what a decoration group is applied to.
  return fault.find("ecorat") != std::string_view::npos && has_decoration_groups(input);
}

template <typename Run>
void run_and_validate(std::string_view binary, const Run& run) {
  std::vector<uint32_t> output;
  try {
    output = run();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    // The IR's verifier has found a fault.
    if (message.starts_with("internal error")) throw;
    // From so small an input, only a pass that never ends makes millions of instructions.
    if (message.starts_with("the module needs more than")) throw;
    return;
  }
  const std::string fault = complaint(output);
  if (fault.empty()) return;
  const std::vector<uint32_t> input = api::host_words(binary);
  if (complaint(input).empty() && !was_hidden(fault, input)) {
    std::fprintf(stderr, "A valid module became invalid: %s\n", fault.c_str());
    std::abort();
  }
}

}  // namespace

void optimize_and_validate(std::string_view binary, const api::Request& request,
                           const api::Watch& watch) {
  run_and_validate(binary, [&] {
    api::Findings unused;
    return api::run(api::Input(binary), request, watch, unused);
  });
}

void specialize_and_validate(std::string_view binary, const api::Request& request, uint32_t value) {
  constexpr uint32_t kConstants = 16;
  std::vector<api::MapEntry> entries;
  entries.reserve(kConstants);
  for (uint32_t id = 0; id < kConstants; ++id) entries.push_back({id, 0, sizeof(value)});
  run_and_validate(binary, [&] {
    std::vector<uint32_t> optimized;
    return api::PreparedShader(binary, request, optimized)
        .specialize(entries, std::as_bytes(std::span(&value, 1)));
  });
}

}  // namespace whittle::fuzz
