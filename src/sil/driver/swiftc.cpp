#include "sil/driver/swiftc.h"

#include <algorithm>
#include <filesystem>

namespace whittle::sil {

std::string as_operand(const std::string& path) {
  // The driver would drop a leading `./` before it passes the name on.
  const std::string plain = std::filesystem::path(path).lexically_normal();
  return plain.starts_with('-') || plain.starts_with('@')
             ? std::filesystem::absolute(plain).string()
             : path;
}

ProcessResult run_swiftc(std::vector<std::string> arguments, std::string compiler) {
  return run_process({std::move(compiler),
                      "this command needs swiftc, which is not on the PATH; install Swift 6.3"},
                     std::move(arguments));
}

ProcessResult run_on_module(std::vector<std::string> arguments, const SwiftOptions& options,
                            const std::vector<std::string>& inputs, const std::string& output) {
  std::vector<std::string> flags = options.swiftc_flags;
  // swiftc refuses the two together, and the first run has judged the warnings.
  if (std::ranges::count(arguments, "-suppress-warnings") > 0)
    std::erase(flags, "-warnings-as-errors");
  arguments.insert(arguments.begin(), flags.begin(), flags.end());
  arguments.insert(arguments.end(), {"-module-name", options.module_name, "-o", output});
  std::ranges::transform(inputs, std::back_inserter(arguments), as_operand);
  return run_swiftc(std::move(arguments));
}

}  // namespace whittle::sil
