// Khronos's validator, assembler and disassembler, as filters from standard input to standard
// output. whittle is linked statically and cannot load them, so it runs this program instead.
//
//   whittle-khronos validate|assemble|disassemble ENV [VALIDATOR FLAG...]

#include <cstdio>
#include <cstring>
#include <span>
#include <spirv-tools/libspirv.hpp>

#include "api/validator_options.h"
#include "platform/files.h"
#include "support/error.h"
#include "support/khronos_setters.h"

namespace whittle {
namespace {

void apply_flag(spv_validator_options options, const std::string& flag) {
  const std::string name = flag.substr(0, flag.find('='));
  const std::string value = flag.substr(std::min(name.size() + 1, flag.size()));
  const auto set_limit = [&](size_t limit) {
    spvValidatorOptionsSetUniversalLimit(options, static_cast<spv_validator_limit>(limit),
                                         std::stoul(value));
  };
  if (name == "--max-id-bound") return set_limit(spv_validator_limit_max_id_bound);
  for (size_t limit = 0; limit < std::size(api::kValidatorLimits); ++limit) {
    if (name == api::kValidatorLimits[limit].flag) return set_limit(limit);
  }
  void* setter = find_khronos_setter(name);
  if (setter == nullptr) throw Error("this libSPIRV-Tools.so does not have the option " + name);
  if (value.empty())
    return reinterpret_cast<void (*)(spv_validator_options, bool)>(setter)(options, true);
  reinterpret_cast<void (*)(spv_validator_options, uint32_t, uint32_t)>(setter)(
      options, std::stoul(value), std::stoul(value.substr(value.find(':') + 1)));
}

std::vector<uint32_t> read_words() {
  const std::string bytes = read_file("-");
  if (bytes.size() % sizeof(uint32_t) != 0) throw Error("its size is not a multiple of four bytes");
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  if (!words.empty()) std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

bool validate(const spvtools::SpirvTools& tools, std::span<char*> flags) {
  spvtools::ValidatorOptions options;
  for (const char* flag : flags) apply_flag(options, flag);
  const std::vector<uint32_t> words = read_words();
  return tools.Validate(words.data(), words.size(), options);
}

bool assemble(const spvtools::SpirvTools& tools) {
  std::vector<uint32_t> words;
  if (!tools.Assemble(read_file("-"), &words)) return false;
  write_file("-", std::string_view(reinterpret_cast<const char*>(words.data()),
                                   words.size() * sizeof(uint32_t)));
  return true;
}

bool disassemble(const spvtools::SpirvTools& tools) {
  constexpr uint32_t kStyle =
      SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
  std::string text;
  if (!tools.Disassemble(read_words(), &text, kStyle)) return false;
  write_file("-", text);
  return true;
}

bool run(std::span<char*> arguments) {
  spv_target_env environment{};
  if (arguments.size() < 2 || !spvParseTargetEnv(arguments[1], &environment)) {
    throw Error("this program is a part of whittle; run that instead");
  }
  const std::string command = arguments[0];
  spvtools::SpirvTools tools(environment);
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t& at, const char* message) {
        if (command == "assemble") {
          std::fprintf(stderr, "line %zu, column %zu: ", at.line + 1, at.column + 1);
        }
        std::fprintf(stderr, "%s\n", message);
      });
  if (command == "validate") return validate(tools, arguments.subspan(2));
  if (command == "assemble") return assemble(tools);
  if (command == "disassemble") return disassemble(tools);
  throw Error("unknown command " + command);
}

}  // namespace
}  // namespace whittle

int main(int argc, char** argv) {
  try {
    return whittle::run({argv + 1, argv + argc}) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
