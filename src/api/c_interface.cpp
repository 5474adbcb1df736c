#include <whittle/whittle.h>

#include <algorithm>
#include <memory>

#include "api/run.h"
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

Request make_request(std::span<const whittle_constant> constants, Arguments arguments) {
  Request request;
  while (!arguments.at_end()) {
    const std::string_view word = arguments.next();
    if (!take_flag(request, arguments)) refuse_flag(word);
  }
  std::vector<std::string> assignments;
  for (const auto& [name, value] : constants) {
    if (name == nullptr || value == nullptr) throw Error("a constant's name or value is null");
    assignments.push_back(std::string(name) + "=" + value);
  }
  specialize_first(request, assignments);
  return request;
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
    request.warn = [&](const std::string& message) {
      warnings += (warnings.empty() ? "" : "\n") + message;
    };
    return run(as_bytes(checked_span(words, word_count, "words")), request);
  });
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
