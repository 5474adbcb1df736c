#include <whittle/whittle.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "api/prepared_shader.h"
#include "api/run.h"
#include "api/stages.h"
#include "support/error.h"

namespace whittle::api {
namespace {

struct Owner {
  std::vector<uint32_t> words;
  std::string error;
  std::string warnings;
};

template <typename T>
std::span<const T> checked_span(const T* first, size_t count, const std::string& name) {
  if (first == nullptr && count > 0) throw Error(name + " is null, but its count is not zero");
  return {first, count};
}

Arguments checked_arguments(const char* const* first, size_t count) {
  const std::span flags = checked_span(first, count, "flags");
  if (std::ranges::count(flags, nullptr) > 0) throw Error("a flag is null");
  return Arguments(flags);
}

Request make_request(std::span<const whittle_constant> constants, Arguments arguments,
                     bool is_for_pipeline = false) {
  Request request;
  while (!arguments.at_end()) {
    const std::string_view word = arguments.next();
    if (word == "--pack-varyings") {
      if (!is_for_pipeline) throw Error("--pack-varyings needs all stages of a pipeline");
      request.settings.packs_varyings = true;
    } else if (!take_flag(request, arguments)) {
      refuse_flag(word);
    }
  }
  std::vector<std::string> assignments;
  for (const auto& [name, value] : constants) {
    if (name == nullptr || value == nullptr) throw Error("a constant's name or value is null");
    assignments.push_back(std::string(name) + "=" + value);
  }
  specialize_first(request, assignments);
  return request;
}

void add_line(std::string& text, const std::string& line) {
  text += (text.empty() ? "" : "\n") + line;
}

std::vector<StageModule> optimize_stages(std::span<const whittle_module> inputs,
                                         const Request& request) {
  std::vector<StageModule> modules;
  for (const auto& [words, word_count] : inputs) {
    const std::string name = "module " + std::to_string(modules.size());
    modules.push_back({name, as_bytes(checked_span(words, word_count, name))});
  }
  try {
    run_stages(modules, request);
  } catch (const StageError& error) {
    throw Error(modules[error.index].name + ": " + error.what());
  }
  return modules;
}

template <typename Work>
whittle_result capture(const Work& work) noexcept {
  try {
    auto owner = std::make_unique<Owner>();
    try {
      owner->words = work(owner->warnings);
      return {owner->words.data(), owner->words.size(), nullptr, owner.release()};
    } catch (const Error& error) {
      owner->error = error.what();
      return {nullptr, 0, owner->error.c_str(), owner.release()};
    }
  } catch (const std::bad_alloc&) {
    return {nullptr, 0, "out of memory", nullptr};
  } catch (...) {
    return {nullptr, 0, "internal error", nullptr};
  }
}

}  // namespace
}  // namespace whittle::api

whittle_result whittle_optimize(const uint32_t* words, size_t word_count, const char* const* flags,
                                size_t flag_count) {
  return whittle_specialize(words, word_count, nullptr, 0, flags, flag_count);
}

whittle_result whittle_specialize(const uint32_t* words, size_t word_count,
                                  const whittle_constant* constants, size_t constant_count,
                                  const char* const* flags, size_t flag_count) {
  using namespace whittle::api;
  return capture([&](std::string& warnings) {
    Request request = make_request(checked_span(constants, constant_count, "constants"),
                                   checked_arguments(flags, flag_count));
    request.warn = [&](const std::string& message) { add_line(warnings, message); };
    return run(as_bytes(checked_span(words, word_count, "words")), request);
  });
}

struct whittle_shader : whittle::api::PreparedShader {
  using PreparedShader::PreparedShader;
};

whittle_result whittle_prepare(const uint32_t* words, size_t word_count, const char* const* flags,
                               size_t flag_count, whittle_shader** shader) {
  using namespace whittle::api;
  return capture([&](std::string& warnings) {
    if (shader == nullptr) throw whittle::Error("the place for the shader is null");
    *shader = nullptr;
    Request request = make_request({}, checked_arguments(flags, flag_count));
    request.warn = [&](const std::string& message) { add_line(warnings, message); };
    std::vector<uint32_t> optimized;
    *shader = new whittle_shader(as_bytes(checked_span(words, word_count, "words")),
                                 std::move(request), optimized);
    return optimized;
  });
}

whittle_result whittle_shader_specialize(const whittle_shader* shader,
                                         const whittle_specialization_info* info) {
  using namespace whittle::api;
  return capture([&](std::string& /*warnings*/) {
    if (shader == nullptr) throw whittle::Error("the shader is null");
    // The caller's structs may be Vulkan's, so they are read as bytes.
    whittle_specialization_info given{};
    if (info != nullptr) std::memcpy(&given, info, sizeof(given));
    static_assert(sizeof(MapEntry) == sizeof(whittle_map_entry));
    const std::span bytes = checked_span(given.map_entries, given.map_entry_count, "map_entries");
    std::vector<MapEntry> entries(bytes.size());
    if (!entries.empty()) std::memcpy(entries.data(), bytes.data(), bytes.size_bytes());
    return shader->specialize(
        entries, checked_span(static_cast<const std::byte*>(given.data), given.data_size, "data"));
  });
}

void whittle_shader_free(whittle_shader* shader) { delete shader; }

int whittle_optimize_pipeline(const whittle_module* modules, size_t module_count,
                              const whittle_constant* constants, size_t constant_count,
                              const char* const* flags, size_t flag_count,
                              whittle_result* results) {
  using namespace whittle::api;
  if (results == nullptr || module_count == 0) return 0;
  std::vector<StageModule> stages;
  whittle_result failure = capture([&](std::string& /*warnings*/) {
    stages = optimize_stages(checked_span(modules, module_count, "modules"),
                             make_request(checked_span(constants, constant_count, "constants"),
                                          checked_arguments(flags, flag_count),
                                          /*is_for_pipeline=*/true));
    return std::vector<uint32_t>();
  });
  const std::span outputs(results, module_count);
  std::ranges::fill(outputs, whittle_result{});
  for (size_t i = 0; i < module_count && failure.error == nullptr; ++i) {
    outputs[i] = capture([&](std::string& warnings) {
      for (const std::string& warning : stages[i].warnings) add_line(warnings, warning);
      return std::move(stages[i].result);
    });
    if (outputs[i].error != nullptr) std::swap(failure, outputs[i]);
  }
  const bool has_failed = failure.error != nullptr;
  for (size_t i = 0; i < module_count && has_failed; ++i) {
    whittle_result_free(&outputs[i]);
    outputs[i] = capture([&](std::string& /*warnings*/) -> std::vector<uint32_t> {
      throw whittle::Error(failure.error);
    });
  }
  whittle_result_free(&failure);
  return has_failed ? 0 : 1;
}

whittle_result whittle_validate(const uint32_t* words, size_t word_count, const char* const* flags,
                                size_t flag_count) {
  using namespace whittle::api;
  whittle_result result = capture([&](std::string& warnings) {
    ValidationRequest request;
    for (Arguments arguments = checked_arguments(flags, flag_count); !arguments.at_end();) {
      const std::string_view word = arguments.next();
      if (!request.take_flag(arguments)) refuse_option(word, validator_options());
    }
    const whittle::spirv::Verdict verdict =
        request.judge(as_bytes(checked_span(words, word_count, "words")));
    if (verdict.violation) throw whittle::Error(describe(*verdict.violation));
    if (!verdict.uncovered.empty()) warnings = partial_verdict_warning(verdict);
    return std::vector<uint32_t>();
  });
  if (result.error == nullptr) {
    result.words = words;
    result.word_count = word_count;
  }
  return result;
}

const char* whittle_result_warnings(const whittle_result* result) {
  if (result == nullptr || result->owner == nullptr) return nullptr;
  const std::string& warnings = static_cast<const whittle::api::Owner*>(result->owner)->warnings;
  return warnings.empty() ? nullptr : warnings.c_str();
}

void whittle_result_free(whittle_result* result) {
  if (result == nullptr) return;
  delete static_cast<whittle::api::Owner*>(result->owner);
  *result = {};
}

const char* whittle_version() { return WHITTLE_VERSION; }
