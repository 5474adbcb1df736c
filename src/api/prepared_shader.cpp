#include "api/prepared_shader.h"

#include <cstring>

#include "api/run.h"
#include "spirv/binary/reader.h"
#include "spirv/prepared/prepared_module.h"
#include "support/error.h"
#include "support/float_environment.h"

namespace whittle::api {
namespace {

template <typename Number>
uint64_t read_number(const std::byte* bytes) {
  Number number = 0;
  std::memcpy(&number, bytes, sizeof(number));
  return number;
}

/// The data is in the host's byte order.
uint64_t read_bits(std::span<const std::byte> bytes) {
  switch (bytes.size()) {
    case sizeof(uint8_t): return read_number<uint8_t>(bytes.data());
    case sizeof(uint16_t): return read_number<uint16_t>(bytes.data());
    case sizeof(uint32_t): return read_number<uint32_t>(bytes.data());
    case sizeof(uint64_t): return read_number<uint64_t>(bytes.data());
    default:
      throw Error("a specialization constant has " + std::to_string(bytes.size()) + " bytes");
  }
}

[[noreturn]] void refuse_entry(size_t index, const MapEntry& entry, const std::string& fault) {
  throw Error("map entry " + std::to_string(index) + ", for constant " +
              std::to_string(entry.constant_id) + ": " + fault);
}

}  // namespace

struct PreparedShader::State {
  /// Those of the input, so that an entry is judged alike whatever optimizing has removed.
  std::map<uint32_t, uint32_t> sizes;
  spirv::PreparedModule module;
  uint32_t max_id_bound;
};

PreparedShader::PreparedShader(std::string_view binary, Request request,
                               std::vector<uint32_t>& optimized) {
  const DefaultFloatEnvironment float_environment;
  const spirv::Step last = request.steps[add_full_optimization(request)];
  Input input(binary);
  input.read_once(request);
  // A module that is newer than whittle cannot be specialized, and reading it says why.
  if (input.module() == nullptr) spirv::read_module(binary, request.reading);
  Findings unused;
  optimized = run(input, request, {}, unused);
  spirv::Recipe recipe{{last}, request.settings, {}, request.target_env};
  recipe.reading.relaxed_types = request.reading.relaxed_types;
  state_.reset(new State{spirv::spec_constant_sizes(*input.module()),
                         {as_bytes(optimized), std::move(recipe)},
                         request.max_id_bound});
}

PreparedShader::~PreparedShader() = default;

std::vector<uint32_t> PreparedShader::specialize(std::span<const MapEntry> entries,
                                                 std::span<const std::byte> data) const {
  spirv::SpecValues constants;
  for (size_t index = 0; index < entries.size(); ++index) {
    const MapEntry& entry = entries[index];
    if (entry.offset > data.size() || entry.size > data.size() - entry.offset) {
      refuse_entry(index, entry,
                   std::to_string(entry.size) + " bytes at offset " + std::to_string(entry.offset) +
                       " lie outside the data, which has " + std::to_string(data.size()));
    }
    const auto size = state_->sizes.find(entry.constant_id);
    if (size == state_->sizes.end()) continue;
    if (entry.size != size->second) {
      refuse_entry(index, entry,
                   "its size is " + std::to_string(entry.size) + ", but the constant has " +
                       std::to_string(size->second) + " bytes");
    }
    const uint64_t bits = read_bits(data.subspan(entry.offset, entry.size));
    if (!constants.try_emplace(entry.constant_id, bits).second) {
      refuse_entry(index, entry, "an earlier entry has the same id");
    }
  }
  const DefaultFloatEnvironment float_environment;
  std::vector<uint32_t> words = state_->module.specialize(constants);
  check_id_bound(words, state_->max_id_bound);
  return words;
}

}  // namespace whittle::api
