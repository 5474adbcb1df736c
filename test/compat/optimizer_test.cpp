// The replacement library, used only through Khronos's headers.

#include <gtest/gtest.h>

#include <cstring>
#include <spirv-tools/optimizer.hpp>
#include <sstream>
#include <thread>

namespace spvtools {
namespace {

using Words = std::vector<uint32_t>;

// Nothing uses %buffer, %unused or %tunable. The vector in %Block needs scalar layout.
constexpr const char* kShader = R"(
  OpCapability Shader
  OpMemoryModel Logical GLSL450
  OpEntryPoint Fragment %main "main" %in %unused %out
  OpExecutionMode %main OriginUpperLeft
  OpName %main "main"
  OpDecorate %in Location 2
  OpDecorate %unused Location 7
  OpDecorate %out Location 0
  OpDecorate %tunable SpecId 5
  OpDecorate %Block BufferBlock
  OpMemberDecorate %Block 0 Offset 4
  OpDecorate %buffer DescriptorSet 0
  OpDecorate %buffer Binding 3
  %void = OpTypeVoid
  %action = OpTypeFunction %void
  %float = OpTypeFloat 32
  %vec4 = OpTypeVector %float 4
  %Block = OpTypeStruct %vec4
  %to_block = OpTypePointer Uniform %Block
  %to_input = OpTypePointer Input %float
  %to_output = OpTypePointer Output %float
  %to_local = OpTypePointer Function %float
  %tunable = OpSpecConstant %float 1
  %buffer = OpVariable %to_block Uniform
  %in = OpVariable %to_input Input
  %unused = OpVariable %to_input Input
  %out = OpVariable %to_output Output
  %main = OpFunction %void None %action
  %entry = OpLabel
  %local = OpVariable %to_local Function
  %a = OpLoad %float %in
  OpStore %local %a
  %b = OpLoad %float %local
  OpStore %out %b
  OpReturn
  OpFunctionEnd)";

class Library : public testing::Test {
 protected:
  Library() {
    EXPECT_TRUE(tools.Assemble(kShader, &input));
    optimizer.SetMessageConsumer([this](spv_message_level_t, const char*, const spv_position_t&,
                                        const char* message) { messages += message; });
    options.set_run_validator(false);
  }

  bool run() { return optimizer.Run(input.data(), input.size(), &output, options); }

  bool result_has(const std::string& part) {
    EXPECT_TRUE(run()) << messages;
    return output_has(part);
  }

  bool output_has(const std::string& part) {
    std::string text;
    EXPECT_TRUE(tools.Disassemble(output, &text));
    return text.find(part) != std::string::npos;
  }

  SpirvTools tools{SPV_ENV_VULKAN_1_0};
  Optimizer optimizer{SPV_ENV_VULKAN_1_0};
  OptimizerOptions options;
  Words input;
  Words output;
  std::string messages;
};

TEST_F(Library, RunsOnlyWhatIsRegistered) {
  optimizer.RegisterPass(CreateStripDebugInfoPass()).RegisterPass(CreateNullPass());
  EXPECT_FALSE(result_has("OpName"));
  EXPECT_TRUE(output_has("OpVariable %_ptr_Function"));
  optimizer.RegisterPass(CreateSSARewritePass());
  EXPECT_STREQ(optimizer.GetPassNames().back(), "ssa-rewrite");
  EXPECT_FALSE(result_has("OpVariable %_ptr_Function"));
}

TEST_F(Library, ARunUsesItsPassesUp) {
  optimizer.RegisterPass(CreateStripDebugInfoPass());
  EXPECT_FALSE(result_has("OpName"));
  EXPECT_TRUE(optimizer.GetPassNames().empty());
  optimizer.RegisterPass(CreateSSARewritePass());
  EXPECT_TRUE(result_has("OpName"));
  EXPECT_EQ(messages, "");
  EXPECT_TRUE(result_has("OpVariable %_ptr_Function"));
  EXPECT_NE(messages.find("no pass runs"), std::string::npos);
}

TEST_F(Library, KeepsItsPassesAfterARefusedInput) {
  optimizer.RegisterPass(CreateStripDebugInfoPass());
  EXPECT_FALSE(optimizer.Run(input.data(), input.size(), &output));
  EXPECT_FALSE(optimizer.Run(input.data(), input.size() - 1, &output, options));
  EXPECT_FALSE(result_has("OpName"));
}

TEST_F(Library, MakesOneVariantAfterAnother) {
  for (const std::string value : {"10", "20"}) {
    const std::unordered_map<uint32_t, std::string> values{{5, value}};
    optimizer.RegisterPass(CreateSetSpecConstantDefaultValuePass(values));
    optimizer.RegisterPass(CreateFreezeSpecConstantValuePass());
    EXPECT_TRUE(result_has("OpConstant %float " + value));
  }
}

TEST_F(Library, HonoursEachPreserveOptionAlone) {
  for (const bool bindings : {false, true}) {
    for (const bool constants : {false, true}) {
      optimizer.RegisterPerformancePasses();
      options.set_preserve_bindings(bindings);
      options.set_preserve_spec_constants(constants);
      EXPECT_EQ(result_has("Binding 3"), bindings);
      EXPECT_EQ(output_has("SpecId 5"), constants);
      EXPECT_FALSE(output_has("Location 7"));
    }
  }
}

TEST_F(Library, PreservesTheInterfaceOnRequest) {
  optimizer.RegisterSizePasses(/*preserve_interface=*/true);
  EXPECT_TRUE(result_has("Location 7"));
}

TEST_F(Library, HonoursTheIdBound) {
  options.set_max_id_bound(5);
  EXPECT_FALSE(run());
  EXPECT_NE(messages.find("limit of 5"), std::string::npos);
}

TEST_F(Library, ValidatesWithTheCallersOptions) {
  EXPECT_FALSE(optimizer.Run(input.data(), input.size(), &output));
  EXPECT_NE(messages.find("layout"), std::string::npos);
  ValidatorOptions scalar;
  EXPECT_TRUE(optimizer.Run(input.data(), input.size(), &output, scalar, /*skip_validation=*/true));
  scalar.SetScalarBlockLayout(true);
  EXPECT_TRUE(optimizer.Run(input.data(), input.size(), &output, scalar, false));
}

TEST_F(Library, ValidatesWithTheCallersLimits) {
  ValidatorOptions few;
  few.SetScalarBlockLayout(true);
  few.SetUniversalLimit(spv_validator_limit_max_global_variables, 3);
  EXPECT_FALSE(optimizer.Run(input.data(), input.size(), &output, few, false));
  EXPECT_NE(messages.find("--max-global-variables"), std::string::npos) << messages;
  few.SetUniversalLimit(spv_validator_limit_max_global_variables, 4);
  EXPECT_TRUE(optimizer.Run(input.data(), input.size(), &output, few, false));
}

TEST_F(Library, AsksKhronosValidatorBeyondOurCoverage) {
  // OpenCL allows no logical addressing, which is not among the rules that whittle knows.
  const SpirvTools opencl(SPV_ENV_OPENCL_1_2);
  ASSERT_TRUE(opencl.Assemble(R"(OpCapability Kernel
                                 OpCapability Linkage
                                 OpMemoryModel Logical OpenCL)",
                              &input));
  Optimizer for_opencl(SPV_ENV_OPENCL_1_2);
  for_opencl.SetMessageConsumer([](auto&&...) {});
  EXPECT_FALSE(for_opencl.Run(input.data(), input.size(), &output));
  EXPECT_TRUE(for_opencl.Run(input.data(), input.size(), &output, options));
}

TEST_F(Library, ValidatesAfterEachPassOnRequest) {
  optimizer.RegisterPass(CreateStripDebugInfoPass()).SetValidateAfterAll(true);
  EXPECT_FALSE(run());
  EXPECT_NE(messages.find("after --strip-debug"), std::string::npos);
}

TEST_F(Library, PrintsListingsAndTimes) {
  std::ostringstream listings;
  std::ostringstream times;
  optimizer.RegisterSizePasses().SetPrintAll(&listings).SetTimeReport(&times);
  EXPECT_TRUE(run());
  EXPECT_NE(listings.str().find("after -Os\nOpCapability"), std::string::npos);
  EXPECT_NE(times.str().find("\n-Os "), std::string::npos);
}

TEST_F(Library, LeavesAnAliasedOutputAloneAfterAFault) {
  input.resize(input.size() - 1);
  const Words before = input;
  EXPECT_FALSE(optimizer.Run(input.data(), input.size(), &input, options));
  EXPECT_EQ(input, before);
  EXPECT_NE(messages.find("cut short"), std::string::npos);
}

TEST_F(Library, TakesTheExtremesOfLoopParameters) {
  optimizer.RegisterPass(CreateLoopUnrollPass(/*fully_unroll=*/false));
  for (const size_t registers : {size_t{0}, SIZE_MAX}) {
    optimizer.RegisterPass(CreateLoopFissionPass(registers));
    optimizer.RegisterPass(CreateLoopFusionPass(registers));
  }
  EXPECT_TRUE(run()) << messages;
}

TEST_F(Library, RefusesBadFlags) {
  for (const char* flag : {"strip-debug", "--no-such-pass", "--strip-debug=1", ""}) {
    messages.clear();
    EXPECT_FALSE(optimizer.RegisterPassFromFlag(flag));
    EXPECT_FALSE(messages.empty());
  }
}

TEST_F(Library, ServesManyThreadsAtOnce) {
  std::vector<Words> results(8);
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (Words& result : results) {
      threads.emplace_back([&] {
        Optimizer own(SPV_ENV_VULKAN_1_0);
        for (int i = 0; i < 100; ++i) {
          own.RegisterPerformancePasses().Run(input.data(), input.size(), &result, options);
        }
      });
    }
  }
  optimizer.RegisterPerformancePasses();
  ASSERT_TRUE(run());
  for (const Words& result : results) EXPECT_EQ(result, output);
}

TEST_F(Library, HasTheCFunctions) {
  spv_optimizer_t* handle = spvOptimizerCreate(SPV_ENV_VULKAN_1_0);
  const char* flags[] = {"-O", "--strip-debug"};
  ASSERT_TRUE(spvOptimizerRegisterPassesFromFlags(handle, flags, 2));
  spv_binary binary = nullptr;
  ASSERT_EQ(spvOptimizerRun(handle, input.data(), input.size(), &binary, options), SPV_SUCCESS);
  optimizer.RegisterPassesFromFlags({"-O", "--strip-debug"});
  ASSERT_TRUE(run());
  EXPECT_EQ(Words(binary->code, binary->code + binary->wordCount), output);
  spvBinaryDestroy(binary);
  EXPECT_NE(spvOptimizerRun(handle, input.data(), 3, &binary, options), SPV_SUCCESS);
  spvOptimizerDestroy(handle);
}

class NewerModule : public Library {
 protected:
  NewerModule() {
    const std::string newer = R"(OpCapability !9999 OpExtension "SPV_EXT_not_yet_written")";
    EXPECT_TRUE(tools.Assemble(newer + kShader, &input));
  }
};

TEST_F(NewerModule, ComesBackUnchangedWithOrWithoutTheValidator) {
  for (const bool validates : {false, true}) {
    output.clear();
    messages.clear();
    options.set_run_validator(validates);
    optimizer.RegisterPerformancePasses();
    ASSERT_TRUE(run()) << messages;
    EXPECT_EQ(output, input);
    EXPECT_TRUE(messages.starts_with("the module declares SPV_EXT_not_yet_written")) << messages;
  }
}

TEST_F(NewerModule, CannotBeLegalized) {
  optimizer.RegisterLegalizationPasses();
  EXPECT_FALSE(run());
  EXPECT_NE(messages.find("--legalize-hlsl cannot run"), std::string::npos);
}

TEST_F(NewerModule, CannotBeAnalyzed) {
  std::unordered_set<uint32_t> locations;
  std::unordered_set<uint32_t> built_ins;
  optimizer.RegisterPass(CreateAnalyzeLiveInputPass(&locations, &built_ins));
  EXPECT_FALSE(run());
  EXPECT_NE(messages.find("SPV_EXT_not_yet_written"), std::string::npos);
}

TEST_F(Library, FindsLiveInputs) {
  std::unordered_set<uint32_t> locations;
  std::unordered_set<uint32_t> built_ins;
  optimizer.RegisterPass(CreateAnalyzeLiveInputPass(&locations, &built_ins));
  ASSERT_TRUE(run());
  EXPECT_EQ(locations, std::unordered_set<uint32_t>{2});
}

TEST_F(Library, RemovesStoresToOutputsThatAreDeadWhenItRuns) {
  std::string text = kShader;
  text.replace(text.find("Fragment"), strlen("Fragment"), "Vertex");
  text.insert(text.find("OpExecutionMode"), ";");
  ASSERT_TRUE(tools.Assemble(text, &input));
  std::unordered_set<uint32_t> locations;
  std::unordered_set<uint32_t> built_ins;
  optimizer.RegisterPass(CreateSSARewritePass());
  optimizer.RegisterPass(CreateEliminateDeadOutputStoresPass(&locations, &built_ins));
  EXPECT_FALSE(result_has("OpStore"));
  optimizer.RegisterPass(CreateSSARewritePass());
  optimizer.RegisterPass(CreateEliminateDeadOutputStoresPass(&locations, &built_ins));
  locations = {0, 5};
  EXPECT_TRUE(result_has("OpStore"));
}

TEST_F(Library, SetsDefaultsFromTextAndBits) {
  using Texts = std::unordered_map<uint32_t, std::string>;
  using Bits = std::unordered_map<uint32_t, Words>;
  optimizer.RegisterPass(CreateSetSpecConstantDefaultValuePass(Texts{{5, "2.5"}}));
  EXPECT_TRUE(result_has("OpSpecConstant %float 2.5"));
  optimizer.RegisterPass(CreateSetSpecConstantDefaultValuePass(Bits{{5, {0x40800000}}}));
  EXPECT_TRUE(result_has("OpSpecConstant %float 4"));
}

}  // namespace
}  // namespace spvtools
