// Validates and optimizes any bytes as a SPIR-V module.

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <random>
#include <utility>

#include "validated_run.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace whittle::fuzz {
namespace {

using Words = std::vector<uint32_t>;

constexpr size_t kGeneratorWord = 2;
constexpr size_t kHeaderWords = 5;
constexpr uint32_t kWordCountShift = 16;
/// How far back a mutation looks for an instruction to borrow from.
constexpr size_t kReach = 20;

Words words_of(const uint8_t* data, size_t size) {
  Words words(size / sizeof(uint32_t));
  std::copy_n(data, words.size() * sizeof(uint32_t), reinterpret_cast<uint8_t*>(words.data()));
  return words;
}

/// The word that names a module's generator picks the pipeline: -O if its top byte is zero, as in
/// every real module, and else a pass for each other byte that is not.
api::Request request_for(const Words& words) {
  api::Request request;
  const uint32_t choice = words.size() > kGeneratorWord ? words[kGeneratorWord] : 0;
  // The reader must stand on its own too.
  request.validation.is_skipped = choice % 2 == 1;
  if (choice >> 24 == 0) {
    add_step(request, *spirv::find_pass("-O"));
    return request;
  }
  for (const uint32_t byte : {choice & 0xFF, choice >> 8 & 0xFF, choice >> 16 & 0xFF}) {
    const spirv::Pass& pass = spirv::flag_table()[byte % spirv::flag_table().size()];
    if (byte != 0 && pass.argument.need != spirv::Argument::kRequired) {
      add_step(request, pass);
    }
  }
  return request;
}

void exercise(const uint8_t* data, size_t size) {
  const api::Request request = request_for(words_of(data, size));
  // A run on one saved input thus says how to repeat it with whittle itself.
  static bool is_first = true;
  if (std::exchange(is_first, false)) {
    for (const spirv::Step& step : request.steps) {
      std::fprintf(stderr, "Pass: %s\n", std::string(step.pass->name).c_str());
    }
    if (request.validation.is_skipped) std::fputs("With --skip-validation\n", stderr);
  }
  const std::string_view binary(reinterpret_cast<const char*>(data), size);
  api::ValidationRequest{&api::environment_named("vulkan1.3")}.judge(binary);
  optimize_and_validate(binary, request);
  // This takes three more runs of -O, so only one input in four gets it.
  if (size / sizeof(uint32_t) % 4 == 0) specialize_and_validate(binary, request, size / 16 % 7);
}

/// Changes whole operands and instructions, which gets much further than changing bytes.
void mutate(Words& words, std::minstd_rand& random) {
  std::vector<std::span<uint32_t>> instructions;
  for (size_t at = kHeaderWords; at < words.size();) {
    const size_t length = std::clamp<size_t>(words[at] >> kWordCountShift, 1, words.size() - at);
    instructions.emplace_back(&words[at], length);
    at += length;
  }
  // The larger of two draws, since the functions come last.
  const size_t index = std::max(random() % instructions.size(), random() % instructions.size());
  const size_t neighbour =
      (index + instructions.size() * kReach - random() % kReach) % instructions.size();
  const std::span<uint32_t> chosen = instructions[index];
  const Words other(instructions[neighbour].begin(), instructions[neighbour].end());
  const auto place = words.begin() + (chosen.data() - words.data());
  uint32_t& operand = chosen[chosen.size() - 1 - random() % std::max<size_t>(1, chosen.size() - 1)];

  enum Change : uint8_t { kBorrowOperand, kNudgeOperand, kNudgeOpcode, kRemove, kRepeat, kCount };
  switch (random() % kCount) {
    case kBorrowOperand: operand = other[random() % other.size()]; break;
    case kNudgeOperand: operand += random() % 9 - 4; break;
    case kNudgeOpcode: chosen[0] += random() % 17 - 8; break;
    case kRemove: words.erase(place, place + std::ssize(chosen)); break;
    default: words.insert(place, other.begin(), other.end());
  }
}

}  // namespace
}  // namespace whittle::fuzz

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  using namespace whittle::fuzz;
  Words words = words_of(data, size);
  if (words.size() <= kHeaderWords || seed % 8 == 0) return LLVMFuzzerMutate(data, size, max_size);
  std::minstd_rand random(seed);
  if (seed % 8 == 1) {
    words[kGeneratorWord] = random() >> (random() % 4 == 0 ? 8 : 0);
  } else {
    mutate(words, random);
  }
  const size_t new_size = std::min(words.size() * sizeof(uint32_t), max_size);
  std::memcpy(data, words.data(), new_size);
  return new_size;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  whittle::fuzz::exercise(data, size);
  return 0;
}
