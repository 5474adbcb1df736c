#include "sil/driver/swiftc_flags.h"

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <sstream>
#include <string_view>

#include <fmt/core.h>

#include "platform/files.h"
#include "sil/ir/scan.h"
#include "sil/text/lines.h"
#include "support/error.h"

namespace whittle::sil {
namespace {

/// Response files may name each other without end.
constexpr int kMaxResponseFiles = 1000;

std::vector<std::string> words_of_response_file(const std::string& path) {
  std::vector<std::string> words;
  const std::string text = read_file(path);
  for (Lines lines(text); lines.advance();) {
    if (trim(lines.raw()).starts_with("//")) continue;
    std::istringstream line{std::string(lines.raw())};
    for (std::string word; line >> std::ws >> std::quoted(word, line.peek() == '\'' ? '\'' : '"');)
      words.push_back(word);
  }
  return words;
}

bool asks_for_other_product(std::string_view flag) {
  constexpr std::string_view kFlags[] = {"-c", "-S", "-index-store-path", "-serialize-diagnostics"};
  return (flag.starts_with("-emit-") && flag != "-emit-executable") ||
         std::ranges::count(kFlags, flag) > 0;
}

bool exports_symbols(std::string_view linker_flag) {
  constexpr std::string_view kFlags[] = {"-shared",       "--shared", "-Bshareable", "-r",
                                         "--relocatable", "-E",       "-rdynamic"};
  return linker_flag.find("-export-dynamic") != npos || linker_flag.find("-dynamic-list") != npos ||
         std::ranges::count(kFlags, linker_flag) > 0;
}

/// The passes take `Int` and `Builtin.Word` to have 64 bits.
bool is_64_bit(std::string_view triple) {
  const std::string_view architecture = triple.substr(0, triple.find('-'));
  return architecture == "s390x" || (architecture.find("64") != npos && architecture != "arm64_32");
}

}  // namespace

/// swiftc leaves a word such as `@executable_path` alone if there is no such file.
std::vector<std::string> with_response_files(std::span<const std::string> flags) {
  std::vector<std::string> expanded;
  std::vector<std::string> pending(flags.rbegin(), flags.rend());
  for (int files = 0; !pending.empty();) {
    const std::string word = pending.back();
    pending.pop_back();
    if (!word.starts_with('@') || !std::filesystem::is_regular_file(word.substr(1))) {
      expanded.push_back(word);
      continue;
    }
    if (++files > kMaxResponseFiles) throw Error(word + ": response files name each other");
    const std::vector<std::string> words = words_of_response_file(word.substr(1));
    pending.insert(pending.end(), words.rbegin(), words.rend());
  }
  return expanded;
}

SwiftcFlags::SwiftcFlags(std::span<const std::string> flags) {
  const std::vector<std::string> words = with_response_files(flags);
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (word == "-Xfrontend") continue;
    if (!word.starts_with("-X") || at + 1 == words.size()) {
      compiler_.push_back(word);
      continue;
    }
    // The next word is for another tool, whatever it looks like. Clang takes `-Wl,a,b` apart.
    const std::string& passed = words[++at];
    if (!word.ends_with("linker")) continue;
    for (const std::string_view item : split_list(passed)) linker_.emplace_back(item);
  }
}

std::vector<std::string> SwiftcFlags::unoptimized() const {
  std::string configuration = "Debug";
  for (const std::string& flag : compiler_) {
    if (flag == "-assert-config") return {"-Onone"};
    if (flag == "-Onone" || flag == "-Oplayground") configuration = "Debug";
    if (flag == "-O" || flag == "-Osize") configuration = "Release";
    if (flag == "-Ounchecked") configuration = "Unchecked";
  }
  return {"-Onone", "-assert-config", configuration};
}

bool SwiftcFlags::is_optimizing() const {
  bool is_on = false;
  for (const std::string& flag : compiler_) {
    if (flag.starts_with("-O")) is_on = flag != "-Onone" && flag != "-Oplayground";
  }
  return is_on;
}

bool SwiftcFlags::exposes_internals() const {
  return std::ranges::any_of(compiler_, [](const std::string& flag) {
    return flag == "-enable-testing" || flag == "-enable-private-imports";
  });
}

std::string SwiftcFlags::explain_unsupported() const {
  std::string_view target;
  for (size_t at = 0; at < compiler_.size(); ++at) {
    const std::string& flag = compiler_[at];
    if (flag.starts_with("-lto=") || flag == "Embedded")
      return fmt::format("{} leaves the code of the module to be made later", flag);
    if (flag == "-profile-generate" || flag == "-profile-coverage-mapping")
      return fmt::format("{} counts the regions of the sources", flag);
    if (flag == "-target" && at + 1 < compiler_.size()) target = compiler_[at + 1];
    if (flag.starts_with("--target=")) target = std::string_view(flag).substr(flag.find('=') + 1);
  }
  if (!target.empty() && !is_64_bit(target))
    return fmt::format("{} is not a 64-bit target", target);
  return {};
}

std::string SwiftcFlags::explain_other_product() const {
  if (const auto flag = std::ranges::find_if(compiler_, asks_for_other_product);
      flag != compiler_.end())
    return fmt::format("{} asks for something other than a program", *flag);
  const auto exporting = std::ranges::find_if(linker_, exports_symbols);
  if (exporting == linker_.end()) return {};
  return fmt::format("the linker's {} lets other modules use this one", *exporting);
}

}  // namespace whittle::sil
