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
    {"--manifest", "FILE", "Write each output's hash and what it still uses, as JSON"},
    {"--if-changed", "", "Leave an output alone if it has those bytes already"},
    {"--pack-varyings", "", "With whittle pipeline, pack the varyings into the fewest locations"},
    {"--remarks", "[NAME,...]",
     "Say what all or these transforms did, and what they skipped and why"},
    {"--stats", "json", "Print sizes and times for scripts"},
    {"--report", "FILE", "Write a web page of sizes, times, code and remarks"},
    {"--time-report", "", "Print the time and memory that each pass took"},
    {"--print-all", "", "Print the IR after each stage"},
    {"--check", "", "Run the result beside the input, and write it only if they agree"},
    {"--validate", "", "Validate the input with Khronos's validator, and not whittle's"},
    {"--validate-after-all", "", "Run Khronos's validator on the input and after each pass"},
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

/// In `--report a.spv b.spv` the page's name was left out. Taking a.spv for that name would
/// overwrite a shader with the page.
std::string take_summary_path(api::Arguments& arguments, const std::string& kind) {
  const std::string flag(arguments.flag());
  std::string path(arguments.value());
  if (is_module_name(path)) throw Error(flag + " takes the name of " + kind + ", not " + path);
  return path;
}

/// Those that the current argument names after "=", as --disable takes them, or else all.
spirv::TransformSet take_transforms(api::Arguments& arguments) {
  if (arguments.word() == arguments.flag()) return spirv::TransformSet::all();
  const std::string word = "--disable=" + std::string(arguments.value());
  const char* const words[] = {word.c_str()};
  api::Arguments disabling(words);
  disabling.next();
  api::Request request;
  take_flag(request, disabling);
  return request.settings.disabled;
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
                 !take_switch(word)) {
        api::refuse_flag(word, kOptions);
      }
    }
  }

  CommandLine finish(Mode mode) && {
    if (command_.action != CommandLine::Action::Optimize) return std::move(command_);
    if (mode == Mode::Pipeline) {
      if (command_.inputs.empty()) throw Error("no stages; see whittle pipeline --help");
      if (command_.output.empty())
        throw Error("no output: give -o FOLDER; see whittle pipeline --help");
    } else if (command_.request.settings.packs_varyings) {
      throw Error(
          "--pack-varyings must change all stages alike, so only whittle pipeline takes it");
    }
    if (command_.output.empty()) {
      throw Error("no output: give -o FILE, or -o - for standard output; see --help");
    }
    if (command_.inputs.empty()) command_.inputs.emplace_back("-");
    read_lists(command_);
    // Listings are printed as they are made, so those of several threads would mix.
    if (command_.prints_ir && command_.jobs == 0) command_.jobs = 1;
    api::Request& request = command_.request;
    if (command_.variants.are_given() ||
        std::ranges::any_of(request.steps, api::is_specialization)) {
      api::specialize_first(request, {});
    }
    api::Validation& validation = request.validation;
    command_.validates_with_khronos &= !validation.is_skipped;
    validation.is_skipped |= command_.validates_with_khronos;
    if (mode == Mode::SpirvOpt) {
      validation.khronos = [environment = request.target_env,
                            options = validation_options(request)](std::string_view binary) {
        validate_with_khronos(binary, environment, options, "not valid: ");
      };
    }
    return std::move(command_);
  }

 private:
  bool take_valued_option(api::Arguments& arguments) {
    const std::string_view flag = arguments.flag();
    if (flag == "-o") {
      if (!command_.output.empty()) throw Error("-o is given twice");
      command_.output = arguments.value();
    } else if (flag.starts_with("-j")) {
      command_.jobs = take_job_count(arguments);
    } else if (flag == "-Oconfig") {
      parse_flag_file(std::string(arguments.value()));
    } else if (flag == "--variants") {
      if (command_.variants.are_given()) throw Error("--variants is given twice");
      command_.variants = Variants(command_.settings_files.emplace_back(arguments.value()));
    } else if (flag == "--report") {
      command_.report = take_summary_path(arguments, "a web page");
    } else if (flag == "--manifest") {
      if (!command_.manifest.empty()) throw Error("--manifest is given twice");
      command_.manifest = take_summary_path(arguments, "a JSON file");
    } else if (flag == "--remarks") {
      command_.printed_remarks = command_.printed_remarks | take_transforms(arguments);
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

  bool take_switch(std::string_view word) {
    using enum CommandLine::Action;
    if (word == "--validate") {
      command_.validates_with_khronos = true;
    } else if (word == "--validate-after-all") {
      command_.validates_with_khronos = command_.validates_each_step = true;
    } else if (word == "--if-changed") {
      command_.writes_only_changes = true;
    } else if (word == "--pack-varyings") {
      command_.request.settings.packs_varyings = true;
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

  CommandLine command_;
  bool is_in_flag_file_ = false;
};

}  // namespace

uint32_t take_job_count(api::Arguments& arguments) {
  const std::string_view count =
      arguments.flag() == "-j" ? arguments.value() : arguments.word().substr(2);
  return api::parse_count("-j", count, 1, kMaxJobs);
}

void read_lists(CommandLine& command) {
  for (const std::string& input : command.inputs) {
    if (!input.starts_with('@')) continue;
    command.lists.emplace(input, read_text(command.settings_files.emplace_back(input.substr(1))));
  }
}

std::span<const api::Option> program_options() { return kOptions; }

CommandLine parse_command_line(std::span<const char* const> arguments, Mode mode) {
  Parser parser;
  parser.parse(arguments);
  return std::move(parser).finish(mode);
}

}  // namespace whittle::cli
