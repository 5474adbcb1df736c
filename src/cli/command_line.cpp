#include "cli/command_line.h"

#include <algorithm>

#include "cli/module_files.h"
#include "cli/text.h"
#include "support/error.h"

namespace whittle::cli {
namespace {

constexpr uint32_t kMaxJobs = 1024;

constexpr api::Option kOptions[] = {
    {"-o", "PATH", "The output file, or a batch's folder; - is standard output"},
    {"-j", "N", "Work on N modules at once; the default is one a core"},
    {"-Oconfig", "FILE", "Read more flags from FILE"},
    {"--variants", "FILE", "Write a module for each set of constants in a JSON list"},
    {"--remarks", "", "Say what was done, and what was skipped and why"},
    {"--stats", "json", "Print sizes and times for scripts"},
    {"--report", "FILE", "Write a web page of sizes, times, code and remarks"},
    {"--time-report", "", "Print the time and memory that each pass took"},
    {"--print-all", "", "Print the IR after each stage"},
    {"--check", "", "Run the result beside the input, and write it only if they agree"},
    {"--validate", "", "Run Khronos's validator on the input"},
    {"--validate-after-all", "", "Run Khronos's validator on the input and after each pass"},
    {"--skip-validation", "", "Do not run Khronos's validator on the input"},
    {"--before-hlsl-legalization", "", "Accept what HLSL compilers leave for legalization"},
    {"--relax-logical-pointer", "", "Accept variables that hold pointers"},
    {"--relax-struct-store", "", "Accept stores between structs of the same layout"},
    {"--relax-block-layout", "", "Validate with relaxed block layout"},
    {"--scalar-block-layout", "", "Validate with scalar block layout"},
    {"--workgroup-scalar-block-layout", "", "Validate workgroup blocks with scalar layout"},
    {"--skip-block-layout", "", "Do not validate block layout"},
    {"--list-passes", "", "Name the transforms that --disable takes"},
    {"--list-flags", "", "Describe every flag"},
    {"--help", "", "Show the usual commands"},
    {"--version", "", "Show the version"},
};

/// Splits a flag file into words at blanks, except within double quotes. "#" begins a comment.
std::vector<std::string> words_in(const std::string& path) {
  const std::string text = read_text(path);
  std::vector<std::string> words;
  std::string_view rest = text;
  while (const auto line = take_line(rest)) {
    bool is_quoted = false;
    bool is_in_word = false;
    for (const char letter : *line) {
      if (!is_quoted && kBlanks.find(letter) != std::string_view::npos) {
        is_in_word = false;
        continue;
      }
      if (!is_in_word && letter == '#') break;
      if (!is_in_word) words.emplace_back();
      is_in_word = true;
      if (letter == '"') {
        is_quoted = !is_quoted;
      } else {
        words.back() += letter;
      }
    }
    if (is_quoted) throw Error(path + ": a quote is not closed in: " + std::string(*line));
  }
  return words;
}

class Parser {
 public:
  void parse(std::span<const char* const> words) {
    api::Arguments arguments(words);
    bool has_ended_flags = false;
    while (!arguments.at_end()) {
      const std::string_view word = arguments.next();
      if (has_ended_flags || word.size() < 2 || word.front() != '-') {
        command_.inputs.emplace_back(word);
      } else if (word == "--") {
        has_ended_flags = true;
      } else if (!take_valued_option(arguments) && !take_flag(command_.request, arguments) &&
                 !take_validator_flag(word) && !take_switch(word)) {
        api::refuse_flag(word, kOptions);
      }
    }
  }

  CommandLine finish(bool is_spirv_opt) && {
    if (command_.action != CommandLine::Action::Optimize) return std::move(command_);
    if (command_.output.empty()) {
      throw Error("no output: give -o FILE, or -o - for standard output; see --help");
    }
    if (command_.inputs.empty()) command_.inputs.emplace_back("-");
    for (const std::string& input : command_.inputs) {
      if (!input.starts_with('@')) continue;
      command_.lists.emplace(input,
                             read_text(command_.settings_files.emplace_back(input.substr(1))));
    }
    api::Request& request = command_.request;
    if (!command_.variants.empty() || std::ranges::any_of(request.steps, api::is_specialization)) {
      api::specialize_first(request, {});
    }
    command_.validates_input = (command_.validates_input || is_spirv_opt) && !skips_validation_;
    if (command_.validates_input || command_.validates_each_step) add_implied_validator_flags();
    return std::move(command_);
  }

 private:
  bool take_valued_option(api::Arguments& arguments) {
    const std::string_view flag = arguments.flag();
    if (flag == "-o") {
      if (!command_.output.empty()) throw Error("-o is given twice");
      command_.output = arguments.value();
    } else if (flag.starts_with("-j")) {
      const std::string_view count = flag == "-j" ? arguments.value() : arguments.word().substr(2);
      command_.jobs = api::parse_count("-j", count, 1, kMaxJobs);
    } else if (flag == "-Oconfig") {
      parse_flag_file(std::string(arguments.value()));
    } else if (flag == "--variants") {
      if (!command_.variants.empty()) throw Error("--variants is given twice");
      command_.variants = read_variants(command_.settings_files.emplace_back(arguments.value()));
    } else if (flag == "--report") {
      command_.report = arguments.value();
      // In `--report a.spv b.spv` the page's name was left out. Taking a.spv for that name would
      // overwrite a shader with the page.
      if (is_module_name(command_.report)) {
        throw Error("--report takes the name of a web page, not " + command_.report);
      }
    } else if (flag == "--check") {
      command_.check_flags = arguments.attached_value();
    } else if (flag == "--stats") {
      if (arguments.value() != "json") throw Error("--stats has one form: --stats=json");
      command_.prints_stats = true;
    } else {
      return false;
    }
    return true;
  }

  bool take_validator_flag(std::string_view word) {
    const bool relaxes_types = word == "--before-hlsl-legalization" ||
                               word == "--relax-logical-pointer" || word == "--relax-struct-store";
    const bool is_layout =
        word.ends_with("-block-layout") && std::ranges::count(kOptions, word, &api::Option::flag);
    if (!relaxes_types && !is_layout) return false;
    if (relaxes_types) command_.request.relax_types();
    command_.validator_flags.emplace_back(word);
    return true;
  }

  bool take_switch(std::string_view word) {
    using enum CommandLine::Action;
    if (word == "--validate") {
      command_.validates_input = true;
    } else if (word == "--validate-after-all") {
      command_.validates_input = command_.validates_each_step = true;
    } else if (word == "--skip-validation") {
      skips_validation_ = true;
    } else if (word == "--remarks") {
      command_.prints_remarks = true;
    } else if (word == "--time-report") {
      command_.prints_times = true;
    } else if (word == "--print-all") {
      command_.prints_ir = true;
    } else if (word == "--help" || word == "-h") {
      command_.action = Help;
    } else if (word == "--version") {
      command_.action = Version;
    } else if (word == "--list-flags") {
      command_.action = ListFlags;
    } else if (word == "--list-passes") {
      command_.action = ListTransforms;
    } else {
      return false;
    }
    return true;
  }

  void parse_flag_file(const std::string& path) {
    if (is_in_flag_file_) throw Error("-Oconfig cannot be used inside a flag file");
    const std::vector<std::string> words = words_in(path);
    command_.settings_files.push_back(path);
    std::vector<const char*> pointers(words.size());
    std::ranges::transform(words, pointers.begin(), &std::string::c_str);
    is_in_flag_file_ = true;
    try {
      parse(pointers);
    } catch (const Error& error) {
      throw Error(path + ": " + error.what());
    }
    is_in_flag_file_ = false;
  }

  void add_implied_validator_flags() {
    std::vector<std::string>& flags = command_.validator_flags;
    flags.push_back("--max-id-bound=" + std::to_string(command_.request.max_id_bound));
    for (const spirv::Step& step : command_.request.steps) {
      if (step.pass->has(spirv::kLegalizes)) flags.emplace_back("--before-hlsl-legalization");
    }
  }

  CommandLine command_;
  bool skips_validation_ = false;
  bool is_in_flag_file_ = false;
};

}  // namespace

std::span<const api::Option> program_options() { return kOptions; }

CommandLine parse_command_line(std::span<const char* const> arguments, bool is_spirv_opt) {
  Parser parser;
  parser.parse(arguments);
  return std::move(parser).finish(is_spirv_opt);
}

}  // namespace whittle::cli
