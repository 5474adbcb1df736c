#include "api/request.h"

#include <algorithm>

#include "support/error.h"

namespace whittle::api {
namespace {

constexpr Option kOptions[] = {
    {"--target-env", "ENV", "Also validate by the rules of ENV, such as vulkan1.2"},
    {"--skip-validation", "", "Do not validate the input"},
    {"--preserve-bindings", "", "Keep unused descriptors"},
    {"--preserve-interface", "", "Keep unused inputs and outputs"},
    {"--preserve-spec-constants", "", "Keep unused specialization constants"},
    {"--disable", "NAME,...", "Switch transforms off; --list-passes names them"},
    {"--verify-each", "", "Check whittle's own IR after each transform"},
    {"--max-id-bound", "N", "Let the input and result have ids up to N, which is 0x3FFFFF or more"},
};

[[noreturn]] void refuse_transform(std::string_view name) {
  std::vector<std::string_view> names;
  for (const spirv::Pass& known : spirv::transform_table()) names.emplace_back(known.name);
  const std::string hint = suggestion(name, names);
  throw Error("no transform is called '" + std::string(name) + "'" +
              (hint.empty() ? "; see --list-passes" : hint));
}

void disable(spirv::Settings& settings, std::string_view names) {
  while (true) {
    const std::string_view name = names.substr(0, names.find(','));
    const auto transform = spirv::transform_named(name);
    if (!transform) refuse_transform(name);
    settings.disabled.add(*transform);
    if (name.size() == names.size()) return;
    names.remove_prefix(name.size() + 1);
  }
}

}  // namespace

std::vector<Option> shared_options() {
  std::vector<Option> options = validator_options();
  options.insert(options.begin(), std::begin(kOptions), std::end(kOptions));
  return options;
}

bool take_flag(Request& request, Arguments& arguments) {
  const std::string_view flag = arguments.flag();
  const std::string_view word = arguments.word();
  spirv::Settings& settings = request.settings;
  spirv::ValidationOptions& validator = request.validation.options;
  if (const spirv::Pass* pass = spirv::find_pass(flag)) {
    const bool needs_value = pass->argument.need == spirv::Argument::kRequired;
    add_step(request, *pass,
             read_value(*pass, needs_value ? arguments.value() : arguments.attached_value()));
  } else if (flag == "--target-env") {
    request.target_env = environment_named(arguments.value()).name;
  } else if (flag == "--disable") {
    disable(settings, arguments.value());
  } else if (flag == "--max-id-bound") {
    request.max_id_bound = parse_count(flag, arguments.value(), kUniversalIdBound, UINT32_MAX);
    validator.limits.id_bound = request.max_id_bound;
  } else if (word == "--skip-validation") {
    request.validation.is_skipped = true;
  } else if (word == "--verify-each") {
    settings.verifies_each = true;
  } else if (word == "--preserve-bindings") {
    settings.preserve_bindings = true;
  } else if (word == "--preserve-interface") {
    settings.preserve_interface = true;
  } else if (word == "--preserve-spec-constants") {
    settings.preserve_spec_constants = true;
  } else if (take_validator_flag(validator, arguments)) {
    if (validator.before_hlsl_legalization || validator.relax_logical_pointer ||
        validator.relax_struct_store)
      request.relax_types();
  } else {
    return false;
  }
  return true;
}

void refuse_flag(std::string_view argument, std::span<const Option> more_options) {
  std::vector<Option> options;
  for (const spirv::Pass& pass : spirv::flag_table()) options.push_back({pass.name});
  std::ranges::copy(shared_options(), std::back_inserter(options));
  std::ranges::copy(more_options, std::back_inserter(options));
  refuse_option(argument, options);
}

spirv::ValidationOptions validation_options(const Request& request) {
  spirv::ValidationOptions options = request.validation.options;
  options.before_hlsl_legalization |= std::ranges::any_of(
      request.steps, [](const spirv::Step& step) { return step.pass->has(spirv::kLegalizes); });
  return options;
}

size_t add_full_optimization(spirv::Recipe& recipe) {
  for (size_t place = recipe.steps.size(); place-- > 0;) {
    const std::string_view name = recipe.steps[place].pass->name;
    if (name == "-O" || name == "-Os") return place;
  }
  add_step(recipe, *spirv::find_pass("-O"));
  return recipe.steps.size() - 1;
}

bool is_specialization(const spirv::Step& step) { return step.pass->has(spirv::kSpecializes); }

void specialize_first(spirv::Recipe& recipe, std::span<const std::string> assignments) {
  for (const std::string& assignment : assignments) {
    const spirv::Pass& pass = *spirv::find_pass("--specialize");
    add_step(recipe, pass, read_value(pass, assignment));
  }
  const auto others = std::ranges::stable_partition(recipe.steps, is_specialization);
  if (others.empty()) add_step(recipe, *spirv::find_pass("-O"));
}

}  // namespace whittle::api
