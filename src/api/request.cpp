#include "api/request.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>

#include "support/error.h"

namespace whittle::api {
namespace {

constexpr Option kOptions[] = {
    {"--target-env", "ENV", "Refuse a module that is too new for ENV, such as vulkan1.2"},
    {"--preserve-bindings", "", "Keep unused descriptors"},
    {"--preserve-interface", "", "Keep unused inputs and outputs"},
    {"--preserve-spec-constants", "", "Keep unused specialization constants"},
    {"--disable", "NAME,...", "Switch transforms off; --list-passes names them"},
    {"--verify-each", "", "Check whittle's own IR after each transform"},
    {"--max-id-bound", "N", "Let the result have ids up to N, which is 0x3FFFFF or more"},
};

/// The least number of letters to add, drop or change.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t changed = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({changed, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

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

void set_target_env(spirv::Recipe& recipe, std::string_view name) {
  if (!spirv::newest_version_in(name)) {
    throw Error("unknown target environment '" + std::string(name) + "'; choose from " +
                spirv::environment_names());
  }
  recipe.target_env = name;
}

}  // namespace

std::string_view Arguments::next() {
  word_ = words_.front();
  words_ = words_.subspan(1);
  return word_;
}

std::string_view Arguments::attached_value() const {
  return word_.substr(std::min(flag().size() + 1, word_.size()));
}

std::string_view Arguments::value() {
  const std::string_view name = flag();
  const std::string_view text = name == word_ && !at_end() ? next() : attached_value();
  if (text.empty()) throw Error(std::string(name) + " needs a value");
  return text;
}

std::span<const Option> shared_options() { return kOptions; }

bool take_flag(Request& request, Arguments& arguments) {
  const std::string_view flag = arguments.flag();
  const std::string_view word = arguments.word();
  spirv::Settings& settings = request.settings;
  if (const spirv::Pass* pass = spirv::find_pass(flag)) {
    const bool needs_value = pass->argument.need == spirv::Argument::kRequired;
    add_step(request, *pass,
             read_value(*pass, needs_value ? arguments.value() : arguments.attached_value()));
  } else if (flag == "--target-env") {
    set_target_env(request, arguments.value());
  } else if (flag == "--disable") {
    disable(settings, arguments.value());
  } else if (flag == "--max-id-bound") {
    request.max_id_bound = parse_count(flag, arguments.value(), kUniversalIdBound, UINT32_MAX);
  } else if (word == "--verify-each") {
    settings.verifies_each = true;
  } else if (word == "--preserve-bindings") {
    settings.preserve_bindings = true;
  } else if (word == "--preserve-interface") {
    settings.preserve_interface = true;
  } else if (word == "--preserve-spec-constants") {
    settings.preserve_spec_constants = true;
  } else {
    return false;
  }
  return true;
}

std::string suggestion(std::string_view typed, std::span<const std::string_view> names) {
  constexpr size_t kLongestName = 64;
  constexpr size_t kShortestAbbreviation = 6;
  if (typed.size() > kLongestName) return {};
  std::string_view best;
  size_t least = typed.size() / 4 + 2;
  for (const std::string_view name : names) {
    size_t distance = edit_distance(typed, name);
    if (typed.size() >= kShortestAbbreviation && name.starts_with(typed)) {
      distance = std::min<size_t>(distance, 2);
    }
    if (distance >= least) continue;
    least = distance;
    best = name;
  }
  return best.empty() ? "" : "; did you mean '" + std::string(best) + "'?";
}

void refuse_flag(std::string_view argument, std::span<const Option> more_options) {
  std::vector<std::string_view> names;
  for (const spirv::Pass& pass : spirv::flag_table()) names.push_back(pass.name);
  for (const Option& option : kOptions) names.push_back(option.flag);
  for (const Option& option : more_options) names.push_back(option.flag);
  const std::string_view flag = argument.substr(0, argument.find('='));
  if (std::ranges::count(names, flag) > 0) throw Error(std::string(flag) + " takes no value");
  throw Error("unknown flag '" + std::string(argument) + "'" + suggestion(flag, names));
}

uint32_t parse_count(std::string_view flag, std::string_view text, uint32_t least, uint32_t most) {
  const bool is_hex = text.starts_with("0x");
  const char* end = text.data() + text.size();
  uint32_t count = 0;
  const auto parsed = std::from_chars(text.data() + (is_hex ? 2 : 0), end, count, is_hex ? 16 : 10);
  if (parsed.ec == std::errc{} && parsed.ptr == end && count >= least && count <= most) {
    return count;
  }
  throw Error(std::string(flag) + " takes a number from " + std::to_string(least) + " to " +
              std::to_string(most) + ", not '" + std::string(text) + "'");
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
