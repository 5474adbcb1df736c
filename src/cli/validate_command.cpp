#include "cli/validate_command.h"

#include <algorithm>
#include <atomic>

#include "api/validation.h"
#include "cli/help.h"
#include "cli/job_source.h"
#include "cli/json_writer.h"
#include "cli/module_files.h"
#include "cli/tasks.h"
#include "platform/console.h"
#include "platform/files.h"
#include "platform/resources.h"
#include "support/error.h"

namespace whittle::cli {
namespace {

constexpr api::Option kValidateOptions[] = {
    {"--target-env", "ENV", "Also apply the rules of ENV, such as vulkan1.3"},
    {"-j", "N", "Work on N modules at once; the default is one a core"},
    {"--json", "", "Print the verdicts for scripts"},
    {"--help", "", "Show this text"},
    {"--version", "", "Show the version"},
    {"--max-id-bound", "N", "Accept an id bound of N"},
};

constexpr const char* kUsage =
    R"(whittle validate checks SPIR-V modules against the rules of SPIR-V and Vulkan.

  whittle validate --target-env vulkan1.3 a.spv shaders/ @list

With no file, or with -, it reads standard input. It prints nothing for a valid module, and exits
with 1 if any is not.

)";

std::vector<api::Option> all_options() {
  std::vector<api::Option> options = api::validator_options();
  options.insert(options.begin(), std::begin(kValidateOptions), std::end(kValidateOptions));
  return options;
}

struct Judgement {
  std::string input;
  spirv::Verdict verdict;
  std::string error;  ///< The whole message, if the file cannot be read or is not valid.
};

class ValidateCommand {
 public:
  explicit ValidateCommand(bool is_spirv_val) : is_spirv_val_(is_spirv_val) {}

  /// Returns false if the arguments ask for a text, which it then has printed.
  bool parse(std::span<const char* const> words) {
    api::Arguments arguments(words);
    bool has_ended_flags = false;
    while (!arguments.at_end()) {
      const std::string_view word = arguments.next();
      if (has_ended_flags || word.size() < 2 || word.front() != '-') {
        files_.inputs.emplace_back(word);
      } else if (word == "--help" || word == "-h" || word == "--version") {
        write_file("-", word == "--version" ? kVersionText : kUsage + option_rows(all_options()));
        return false;
      } else if (word == "--") {
        has_ended_flags = true;
      } else if (word == "--json") {
        prints_json_ = true;
      } else if (word.starts_with("-j")) {
        files_.jobs = take_job_count(arguments);
      } else if (!request_.take_flag(arguments)) {
        api::refuse_option(word, all_options());
      }
    }
    read_lists(files_);
    return true;
  }

  bool run() {
    list_inputs();
    run_on_threads(thread_count(files_, judgements_.size()), [this] { work(); });
    prints_json_ ? print_json() : print_messages();
    return std::ranges::all_of(judgements_,
                               [](const Judgement& each) { return each.error.empty(); });
  }

 private:
  void list_inputs() {
    if (files_.inputs.empty() || files_.inputs == std::vector<std::string>{"-"}) {
      judgements_.push_back({"-"});
      return;
    }
    JobSource source(files_);
    while (std::optional<Job> job = source.next())
      judgements_.push_back({std::move(job->input), {}, std::move(job->error)});
    if (judgements_.empty())
      print_diagnostic("whittle: warning: no .spv or .spvasm file was found\n");
  }

  void work() {
    for (size_t index = next_++; index < judgements_.size(); index = next_++) {
      Judgement& judgement = judgements_[index];
      try {
        if (judgement.error.empty()) judge(judgement);
      } catch (const Error& error) {
        judgement.error = error.what();
      } catch (const std::bad_alloc&) {
        judgement.error = input_name(judgement.input) + ": out of memory";
      }
    }
  }

  void judge(Judgement& judgement) const {
    const std::string environment = request_.environment->name;
    const ModuleFile file = load_module(judgement.input, environment);
    const std::string place = input_name(judgement.input) + ": ";
    spirv::Verdict verdict = request_.judge(file.binary);
    if (is_spirv_val_ && !verdict.uncovered.empty())
      return validate_with_khronos(file.binary, environment, request_.options, place);
    if (auto& violation = verdict.violation) {
      const api::AssemblyMap map = file.map();
      judgement.error = place + map.explain(describe(*violation));
      violation->cause = map.with_names(violation->cause);
      violation->instruction = map.with_names(violation->instruction);
    }
    judgement.verdict = std::move(verdict);
  }

  void print_messages() const {
    for (const auto& [input, verdict, error] : judgements_) {
      if (!error.empty()) {
        print_diagnostic("whittle: error: " + error + "\n");
      } else if (!verdict.uncovered.empty()) {
        print_diagnostic("whittle: warning: " + input_name(input) + ": " +
                         api::partial_verdict_warning(verdict) + "\n");
      }
    }
  }

  static JsonObject violation_object(const spirv::Violation& violation) {
    JsonObject object;
    object.add_number("word", violation.word).add_text("message", violation.cause);
    for (const auto& [key, text] :
         {std::pair("vuid", &violation.vuid), std::pair("instruction", &violation.instruction),
          std::pair("file", &violation.file), std::pair("source", &violation.source)}) {
      if (!text->empty()) object.add_text(key, *text);
    }
    if (violation.line != 0) object.add_number("line", violation.line);
    return object;
  }

  void print_json() const {
    std::string text = "{\"modules\":[";
    size_t failed = 0;
    for (const Judgement& each : judgements_) {
      const spirv::Verdict& verdict = each.verdict;
      JsonObject object;
      object.add_text("input", each.input).add_boolean("valid", each.error.empty());
      if (!each.error.empty()) object.add_text("error", each.error);
      if (verdict.violation) object.add_object("violation", violation_object(*verdict.violation));
      if (!verdict.uncovered.empty()) object.add_text("uncovered", verdict.uncovered);
      text += (&each == judgements_.data() ? "\n" : ",\n") + object.text();
      failed += !each.error.empty();
    }
    JsonObject totals;
    totals.add_number("valid", judgements_.size() - failed).add_number("failed", failed);
    write_file("-", text + "\n],\"totals\":" + totals.text() + "}\n");
  }

  const bool is_spirv_val_;
  api::ValidationRequest request_;
  CommandLine files_;  ///< Only its inputs, lists and jobs are set.
  bool prints_json_ = false;
  std::vector<Judgement> judgements_;
  std::atomic<size_t> next_ = 0;
};

}  // namespace

bool run_validate_command(std::span<const char* const> words, bool is_spirv_val) {
  ValidateCommand command(is_spirv_val);
  return !command.parse(words) || command.run();
}

}  // namespace whittle::cli
