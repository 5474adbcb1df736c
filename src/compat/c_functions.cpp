// The C functions of the optimizer, which libspirv.h declares.

#include <algorithm>
#include <spirv-tools/optimizer.hpp>

struct spv_optimizer_t : spvtools::Optimizer {
  using Optimizer::Optimizer;
};

spv_optimizer_t* spvOptimizerCreate(spv_target_env env) { return new spv_optimizer_t(env); }

void spvOptimizerDestroy(spv_optimizer_t* optimizer) { delete optimizer; }

void spvOptimizerSetMessageConsumer(spv_optimizer_t* optimizer, spv_message_consumer consumer) {
  optimizer->SetMessageConsumer([consumer](spv_message_level_t level, const char* source,
                                           const spv_position_t& position, const char* message) {
    if (consumer != nullptr) consumer(level, source, &position, message);
  });
}

void spvOptimizerRegisterLegalizationPasses(spv_optimizer_t* optimizer) {
  optimizer->RegisterLegalizationPasses();
}

void spvOptimizerRegisterPerformancePasses(spv_optimizer_t* optimizer) {
  optimizer->RegisterPerformancePasses();
}

void spvOptimizerRegisterSizePasses(spv_optimizer_t* optimizer) { optimizer->RegisterSizePasses(); }

bool spvOptimizerRegisterPassFromFlag(spv_optimizer_t* optimizer, const char* flag) {
  return optimizer->RegisterPassFromFlag(flag);
}

bool spvOptimizerRegisterPassesFromFlags(spv_optimizer_t* optimizer, const char** flags,
                                         const size_t flag_count) {
  return optimizer->RegisterPassesFromFlags(std::vector<std::string>(flags, flags + flag_count));
}

bool spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(spv_optimizer_t* optimizer,
                                                                    const char** flags,
                                                                    const size_t flag_count) {
  return optimizer->RegisterPassesFromFlags(std::vector<std::string>(flags, flags + flag_count),
                                            /*preserve_interface=*/true);
}

spv_result_t spvOptimizerRun(spv_optimizer_t* optimizer, const uint32_t* binary,
                             const size_t word_count, spv_binary* optimized_binary,
                             const spv_optimizer_options options) {
  std::vector<uint32_t> words;
  if (!optimizer->Run(binary, word_count, &words, options)) return SPV_ERROR_INTERNAL;
  // spvBinaryDestroy frees these with delete[] and delete.
  auto* code = new uint32_t[words.size()];
  std::ranges::copy(words, code);
  *optimized_binary = new spv_binary_t{code, words.size()};
  return SPV_SUCCESS;
}
