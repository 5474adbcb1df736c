#include "api/validation.h"

#include <bit>

#include "api/validator_options.h"
#include "spirv/binary/newer_module.h"
#include "support/error.h"

namespace whittle::api {
namespace {

using spirv::DescriptorLayout;
using Options = spirv::ValidationOptions;

DescriptorLayout parse_descriptor_layout(std::string_view flag, std::string_view text) {
  constexpr uint32_t kMostBytes = 1 << 16;
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos)
    throw Error(std::string(flag) + " takes SIZE:ALIGNMENT, not '" + std::string(text) + "'");
  const DescriptorLayout layout{parse_count(flag, text.substr(0, colon), 1, kMostBytes),
                                parse_count(flag, text.substr(colon + 1), 1, kMostBytes)};
  if (!std::has_single_bit(layout.alignment))
    throw Error(std::string(flag) + " needs an alignment that is a power of two");
  return layout;
}

}  // namespace

std::vector<Option> validator_options() {
  std::vector<Option> options;
  for (const auto& each : kValidatorSwitches) options.push_back({each.flag, "", each.summary});
  for (const auto& each : kValidatorLimits) options.push_back({each.flag, "N", each.summary});
  for (const auto& each : kDescriptorLayouts)
    options.push_back({each.flag, "SIZE:ALIGN", each.summary});
  return options;
}

bool take_validator_flag(Options& options, Arguments& arguments) {
  const std::string_view flag = arguments.flag();
  for (const auto& each : kValidatorSwitches) {
    if (arguments.word() != each.flag) continue;
    options.*each.member = true;
    return true;
  }
  for (const auto& each : kValidatorLimits) {
    if (flag != each.flag) continue;
    options.limits.*each.member = parse_count(flag, arguments.value(), 0, UINT32_MAX);
    return true;
  }
  for (const auto& each : kDescriptorLayouts) {
    if (flag != each.flag) continue;
    options.*each.member = parse_descriptor_layout(flag, arguments.value());
    return true;
  }
  return false;
}

std::vector<std::string> validator_flags(const Options& options) {
  std::vector<std::string> flags{"--max-id-bound=" + std::to_string(options.limits.id_bound)};
  for (const auto& each : kValidatorSwitches) {
    if (options.*each.member) flags.emplace_back(each.flag);
  }
  for (const auto& each : kValidatorLimits)
    flags.push_back(std::string(each.flag) + "=" + std::to_string(options.limits.*each.member));
  for (const auto& each : kDescriptorLayouts) {
    const auto [size, alignment] = options.*each.member;
    if (size != 0)
      flags.push_back(std::string(each.flag) + "=" + std::to_string(size) + ":" +
                      std::to_string(alignment));
  }
  return flags;
}

const spirv::Environment& environment_named(std::string_view name) {
  if (const spirv::Environment* known = spirv::find_environment(name)) return *known;
  throw Error("unknown target environment '" + std::string(name) + "'; choose from " +
              spirv::environment_names());
}

bool ValidationRequest::take_flag(Arguments& arguments) {
  const std::string_view flag = arguments.flag();
  if (flag == "--target-env") {
    environment = &environment_named(arguments.value());
  } else if (flag == "--max-id-bound") {
    options.limits.id_bound = parse_count(flag, arguments.value(), 0, UINT32_MAX);
  } else {
    return take_validator_flag(options, arguments);
  }
  return true;
}

spirv::Verdict ValidationRequest::judge(std::string_view binary) const {
  spirv::Verdict verdict = spirv::validate(binary, *environment, options);
  if (!verdict.violation) return verdict;
  try {
    spirv::check_for_newer_module(binary);
  } catch (const spirv::NewerModule& newer) {
    verdict.violation->cause = std::string("it cannot be validated: ") + newer.what();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the violation says the same.
  }
  return verdict;
}

std::string partial_verdict_warning(const spirv::Verdict& verdict) {
  return "no fault was found, but whittle knows only some of the rules for " + verdict.uncovered;
}

}  // namespace whittle::api
