// spvtools::Optimizer, as Khronos's installed header declares it, on whittle's pass table.

#include <algorithm>
#include <mutex>

#include "api/pass_through.h"
#include "api/run.h"
#include "compat/run_options.h"
#include "compat/token.h"
#include "support/error.h"

namespace whittle::compat {
namespace {

struct Configuration {
  spv_target_env environment;
  spvtools::MessageConsumer consumer;
  /// The copies of a configuration share them.
  std::shared_ptr<std::vector<Token::Impl>> passes = std::make_shared<std::vector<Token::Impl>>();
  std::ostream* listings = nullptr;
  std::ostream* times = nullptr;
  bool validates_each_step = false;
  bool has_dropped_passes = false;

  void warn(const std::string& message) const {
    if (consumer) consumer(SPV_MSG_WARNING, "", {}, message.c_str());
  }

  bool complain(const std::string& message) const {
    if (consumer) consumer(SPV_MSG_ERROR, nullptr, {}, message.c_str());
    return false;
  }
};

/// The consumer has the reason already.
struct RefusedByKhronos {};

/// One call of Optimizer::Run.
class Run {
 public:
  Run(const Configuration& configuration, const RunOptions& options)
      : configuration_(configuration), options_(options) {}

  /// If the module is not valid, the consumer gets the reason.
  bool is_valid(std::span<const uint32_t> words) const {
    spvtools::SpirvTools tools(configuration_.environment);
    tools.SetMessageConsumer(configuration_.consumer);
    return tools.Validate(words.data(), words.size(), options_.validator);
  }

  std::vector<uint32_t> optimize(std::span<const uint32_t> words) const {
    api::Request request = make_request();
    if (options_.runs_validator && request.validation.is_skipped &&
        !api::is_newer_module(api::as_bytes(words)))
      request.validation.khronos(api::as_bytes(words));
    api::Watch watch = make_watch();
    request.steps.reserve(configuration_.passes->size());
    for (const Token::Impl& token : *configuration_.passes) {
      if (token.analysis) {
        watch.analyses.push_back({request.steps.size(), token.name, token.analysis});
        continue;
      }
      if (token.pass == nullptr)
        throw Error("whittle does not have the pass " + std::string(token.name));
      add_step(request, *token.pass, token.late_value ? token.late_value() : token.value);
      request.settings.preserve_interface |= token.preserves_interface;
    }
    api::Findings findings;
    std::vector<uint32_t> result =
        api::run(api::Input(api::as_bytes(words)), request, watch, findings);
    if (configuration_.times != nullptr) *configuration_.times << findings.time_report;
    return result;
  }

 private:
  api::Request make_request() const {
    api::Request request;
    request.max_id_bound = options_.max_id_bound;
    // A compiler may go on with further runs, so what is not legal yet does not fail this one.
    request.allows_illegal_result = true;
    // shaderc asks for --strip-debug by itself whenever it optimizes without -g.
    request.allows_partial_strip = true;
    request.warn = [this](const std::string& message) { configuration_.warn(message); };
    request.settings.preserve_bindings = options_.preserves_bindings;
    request.settings.preserve_spec_constants = options_.preserves_spec_constants;
    // HLSL compilers switch the validator off because their modules are not valid yet.
    const spirv::ValidationOptions& validator = options_.validation;
    if (validator.relax_struct_store || validator.relax_logical_pointer || !options_.runs_validator)
      request.relax_types();
    const spirv::Environment* environment = covered_environment(configuration_.environment);
    request.validation = {.is_skipped = !options_.runs_validator || environment == nullptr,
                          .options = validator,
                          .environment = environment};
    request.validation.khronos = [this](std::string_view binary) {
      if (!is_valid(
              {reinterpret_cast<const uint32_t*>(binary.data()), binary.size() / sizeof(uint32_t)}))
        throw RefusedByKhronos();
    };
    return request;
  }

  api::Watch make_watch() const {
    api::Watch watch{.reports_times = configuration_.times != nullptr};
    if (configuration_.listings != nullptr) {
      watch.list_binary = [this](std::string_view stage, const std::vector<uint32_t>& words) {
        std::string text;
        spvtools::SpirvTools(configuration_.environment).Disassemble(words, &text);
        *configuration_.listings << "; IR after " << stage << "\n" << text << "\n";
      };
    }
    if (configuration_.validates_each_step) {
      watch.validate = [this](std::span<const uint32_t> words, const std::string& fault) {
        if (!is_valid(words)) throw Error(fault);
      };
    }
    return watch;
  }

  const Configuration& configuration_;
  const RunOptions& options_;
};

}  // namespace
}  // namespace whittle::compat

namespace spvtools {

using whittle::compat::flag;
using whittle::compat::token;

struct Optimizer::Impl {
  /// Each run works on its own copy, because a run that ends on another thread clears the passes.
  whittle::compat::Configuration copy_configuration() {
    const std::lock_guard lock(mutex);
    return configuration;
  }

  /// As in SPIRV-Tools, a run that succeeds uses its passes up.
  void drop_passes() {
    const std::lock_guard lock(mutex);
    configuration.has_dropped_passes |= !configuration.passes->empty();
    configuration.passes = std::make_shared<std::vector<PassToken::Impl>>();
  }

  whittle::compat::Configuration configuration;
  std::mutex mutex;
};

Optimizer::PassToken::PassToken(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
// Such a pass works on SPIRV-Tools' own IR, so `Run` refuses it. The caller keeps the object.
Optimizer::PassToken::PassToken(std::unique_ptr<opt::Pass>&& /*pass*/)
    : impl_(new Impl{"of the caller's own class"}) {}
// NOLINTBEGIN(performance-noexcept-move-constructor): the header declares them so.
Optimizer::PassToken::PassToken(PassToken&&) = default;
Optimizer::PassToken& Optimizer::PassToken::operator=(PassToken&&) = default;
// NOLINTEND(performance-noexcept-move-constructor)
Optimizer::PassToken::~PassToken() = default;

Optimizer::Optimizer(spv_target_env env) : impl_(new Impl{{env}}) {}
Optimizer::~Optimizer() = default;

void Optimizer::SetMessageConsumer(MessageConsumer consumer) {
  impl_->configuration.consumer = std::move(consumer);
}

const MessageConsumer& Optimizer::consumer() const { return impl_->configuration.consumer; }

void Optimizer::SetTargetEnv(const spv_target_env env) { impl_->configuration.environment = env; }

Optimizer& Optimizer::SetPrintAll(std::ostream* out) {
  impl_->configuration.listings = out;
  return *this;
}

Optimizer& Optimizer::SetTimeReport(std::ostream* out) {
  impl_->configuration.times = out;
  return *this;
}

Optimizer& Optimizer::SetValidateAfterAll(bool validate) {
  impl_->configuration.validates_each_step = validate;
  return *this;
}

Optimizer& Optimizer::RegisterPass(PassToken&& pass) {
  impl_->configuration.passes->push_back(std::move(*pass.impl_));
  return *this;
}

Optimizer& Optimizer::RegisterPerformancePasses() { return RegisterPerformancePasses(false); }
Optimizer& Optimizer::RegisterSizePasses() { return RegisterSizePasses(false); }
Optimizer& Optimizer::RegisterLegalizationPasses() { return RegisterLegalizationPasses(false); }

Optimizer& Optimizer::RegisterPerformancePasses(bool preserve_interface) {
  return RegisterPass(flag("-O", {}, preserve_interface));
}

Optimizer& Optimizer::RegisterSizePasses(bool preserve_interface) {
  return RegisterPass(flag("-Os", {}, preserve_interface));
}

Optimizer& Optimizer::RegisterLegalizationPasses(bool preserve_interface) {
  return RegisterPass(flag("--legalize-hlsl", {}, preserve_interface));
}

bool Optimizer::RegisterPassesFromFlags(const std::vector<std::string>& flags) {
  return RegisterPassesFromFlags(flags, false);
}

bool Optimizer::RegisterPassesFromFlags(const std::vector<std::string>& flags,
                                        bool preserve_interface) {
  return std::ranges::all_of(flags, [&](const std::string& flag) {
    return RegisterPassFromFlag(flag, preserve_interface);
  });
}

bool Optimizer::RegisterPassFromFlag(const std::string& flag) {
  return RegisterPassFromFlag(flag, false);
}

bool Optimizer::RegisterPassFromFlag(const std::string& flag, bool preserve_interface) {
  if (!FlagHasValidForm(flag)) return false;
  const std::string name = flag.substr(0, flag.find('='));
  const std::string argument = flag.substr(std::min(name.size() + 1, flag.size()));
  const whittle::spirv::Pass* pass = whittle::spirv::find_pass(name);
  if (pass == nullptr) return impl_->configuration.complain("unknown flag '" + flag + "'");
  try {
    RegisterPass(token({pass->name.data(), pass, read_value(*pass, argument), preserve_interface}));
  } catch (const whittle::Error& error) {
    return impl_->configuration.complain(error.what());
  }
  return true;
}

bool Optimizer::FlagHasValidForm(const std::string& flag) const {
  if (flag == "-O" || flag == "-Os" || (flag.starts_with("--") && flag != "--")) return true;
  return impl_->configuration.complain("'" + flag + "' is neither -O, -Os nor --PASS[=VALUE]");
}

std::vector<const char*> Optimizer::GetPassNames() const {
  std::vector<const char*> names;
  for (const PassToken::Impl& pass : *impl_->configuration.passes) {
    names.push_back(pass.name + std::string_view(pass.name).find_first_not_of('-'));
  }
  return names;
}

bool Optimizer::Run(const uint32_t* original_binary, size_t original_binary_size,
                    std::vector<uint32_t>* optimized_binary) const {
  return Run(original_binary, original_binary_size, optimized_binary, OptimizerOptions());
}

bool Optimizer::Run(const uint32_t* original_binary, const size_t original_binary_size,
                    std::vector<uint32_t>* optimized_binary, const ValidatorOptions& options,
                    bool skip_validation) const {
  OptimizerOptions all_options;
  all_options.set_validator_options(options);
  all_options.set_run_validator(!skip_validation);
  return Run(original_binary, original_binary_size, optimized_binary, all_options);
}

// The output may be the vector that holds the input, so it changes only once all has succeeded.
bool Optimizer::Run(const uint32_t* original_binary, const size_t original_binary_size,
                    std::vector<uint32_t>* optimized_binary,
                    const spv_optimizer_options opt_options) const {
  if (opt_options == nullptr) return Run(original_binary, original_binary_size, optimized_binary);
  const std::span<const uint32_t> words(original_binary, original_binary_size);
  try {
    const whittle::compat::RunOptions options = whittle::compat::read_options(opt_options);
    const whittle::compat::Configuration configuration = impl_->copy_configuration();
    if (configuration.has_dropped_passes && configuration.passes->empty()) {
      configuration.warn("no pass runs: an earlier Run has used up those that were registered");
    }
    const whittle::compat::Run run(configuration, options);
    *optimized_binary = run.optimize(words);
    impl_->drop_passes();
    return true;
  } catch (const whittle::compat::RefusedByKhronos&) {
    return false;
  } catch (const std::exception& error) {
    return impl_->configuration.complain(error.what());
  }
}

}  // namespace spvtools
