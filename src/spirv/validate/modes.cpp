// Execution modes: which model has which, and which go together.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

using Mode = spv::ExecutionMode;

Stages stages_of(const State& s, Mode mode) {
  using enum Mode;
  if ((mode >= StencilRefUnchangedFrontAMD && mode <= StencilRefLessBackAMD) ||
      (mode >= PixelInterlockOrderedEXT && mode <= ShadingRateInterlockUnorderedEXT) ||
      (mode >= NonCoherentColorAttachmentReadEXT && mode <= NonCoherentStencilAttachmentReadEXT)) {
    return kFragment;
  }
  switch (mode) {
    case Invocations:
    case InputPoints:
    case InputLines:
    case InputLinesAdjacency:
    case InputTrianglesAdjacency:
    case OutputLineStrip:
    case OutputTriangleStrip: return kGeometry;
    case OutputPoints: return kGeometry | kMesh;
    case SpacingEqual:
    case SpacingFractionalEven:
    case SpacingFractionalOdd:
    case VertexOrderCw:
    case VertexOrderCcw:
    case PointMode:
    case Quads:
    case Isolines: return kTessellation;
    case Triangles: return kGeometry | kTessellation;
    case OutputVertices: return kGeometry | kTessellation | kMesh;
    case OutputLinesEXT:
    case OutputTrianglesEXT:
    case OutputPrimitivesEXT: return kMesh;
    case PixelCenterInteger:
    case OriginUpperLeft:
    case OriginLowerLeft:
    case EarlyFragmentTests:
    case DepthReplacing:
    case DepthGreater:
    case DepthLess:
    case DepthUnchanged:
    case EarlyAndLateFragmentTestsAMD:
    case PostDepthCoverage:
    case StencilRefReplacingEXT:
    case RequireFullQuadsKHR:
    case NonCoherentTileAttachmentReadQCOM: return kFragment;
    case QuadDerivativesKHR: return kFragment | kGlCompute;
    case TileShadingRateQCOM: return s.is_vulkan() ? kGlCompute : kAnyStage;
    case LocalSize:
    case LocalSizeId: return kWorkgroups | kKernel;
    case LocalSizeHint:
    case LocalSizeHintId:
    case VecTypeHint:
    case ContractionOff: return kKernel;
    default: return kAnyStage;
  }
}

/// The first operand of these is a float's width or type, and each may be set once for each.
bool is_typed(Mode mode) {
  using enum Mode;
  return (mode >= DenormPreserve && mode <= RoundingModeRTZ) ||
         (mode >= RoundingModeRTPINTEL && mode <= FloatingPointModeIEEEINTEL) ||
         mode == FPFastMathDefault;
}

void check_fast_math_default(State& s, const Instruction& inst) {
  constexpr uint32_t kKnownFlags = 0x7001F;
  s.require(s[inst[2]].is(kIsType) && s.type_of(inst[2]).is(kFloat | kEncodedFloat, kScalar),
            "the target type must be a float scalar");
  const std::optional<uint64_t> flags = s.integer(inst[3]);
  s.require(flags && s.type_of(inst[3]).is_int32(),
            "the flags must be an OpConstant of a 32-bit integer");
  s.require((*flags & ~kKnownFlags) == 0 && !has_flag(*flags, spv::FPFastMathModeMask::Fast),
            "the flags must be those of FPFastMathMode, without Fast");
  check_fast_math_flags(s, *flags);
}

void check_mode_operands(State& s, const Instruction& inst, Mode mode) {
  using enum Mode;
  const bool takes_ids =
      *find_enumerant(OperandKind::ExecutionMode, inst[1])->parameters() == OperandKind::kId;
  s.require(takes_ids == (inst.op == Op::ExecutionModeId), "{} needs {}", mode,
            takes_ids ? Op::ExecutionModeId : Op::ExecutionMode);
  if (mode == FPFastMathDefault) return check_fast_math_default(s, inst);
  const bool takes_constants = is_any(mode, LocalSizeId, LocalSizeHintId, SubgroupsPerWorkgroupId,
                                      newer::kOpacityMicromapIdKhr);
  for (const uint32_t id : inst.from(takes_constants ? 2 : inst.count)) {
    const Traits kind = mode == newer::kOpacityMicromapIdKhr ? kBool : kInteger;
    s.require(s[id].is(kIsConstant) && s.type_of(id).is(kind, kScalar), "{} must be a constant {}",
              Named{id}, kind == kBool ? "Boolean" : "integer");
  }
  s.require(
      mode != TileShadingRateQCOM || (std::has_single_bit(inst[2]) && std::has_single_bit(inst[3])),
      "x and y must be powers of two");
  if (!s.is_vulkan()) return;
  s.require(mode != OriginLowerLeft, "Vulkan has only OriginUpperLeft",
            Vuid{"OriginLowerLeft-04653"});
  s.require(mode != PixelCenterInteger, "in Vulkan, the centres of pixels lie at halves",
            Vuid{"PixelCenterInteger-04654"});
  s.require(mode != LocalSizeId || s.environment.api_version >= 13 || s.options.allow_localsizeid,
            "LocalSizeId needs Vulkan 1.3 or, with maintenance4, --allow-localsizeid");
}

void attach_mode(State& s, const Instruction& inst) {
  const auto mode = inst.as<Mode>(1);
  if (s.op_of(inst[0]) == Op::Function && s.has(Capability::SpecConditionalINTEL)) return;
  s.require(
      s.op_of(inst[0]) == Op::Function && s.functions[s[inst[0]].origin].entry_models != kNoStage,
      "{} is not an entry point", Named{inst[0]});
  FunctionFacts& function = s.functions[s[inst[0]].origin];
  const Stages allowed = stages_of(s, mode);
  s.require((function.entry_models & ~allowed) == 0, "{} is not for {} shaders, but for {}", mode,
            Models{function.entry_models & ~allowed}, Models{allowed});
  check_mode_operands(s, inst, mode);
  if (is_typed(mode)) s.typed_modes.push_back({function.id, inst[1], inst[2], s.at});
  for (uint32_t index = function.first_mode; index != 0; index = s.modes[index].next) {
    if (s.instruction_at(s.modes[index].word)[1] != inst[1]) continue;
    s.require(is_typed(mode), "the entry point has this mode already");
    return;
  }
  s.modes.push_back({s.at, std::exchange(function.first_mode, s.modes.size())});
}

/// An entry point's modes, of which there are few.
class ModeSet {
 public:
  ModeSet(State& state, const EntryPoint& entry) : s(state) {
    for (uint32_t index = s.functions[entry.function].first_mode; index != 0;
         index = s.modes[index].next) {
      modes_.push_back(s.instruction_at(s.modes[index].word).as<Mode>(1));
    }
  }

  size_t count(std::initializer_list<Mode> choices) const {
    return std::ranges::count_if(
        modes_, [&](Mode mode) { return std::ranges::find(choices, mode) != choices.end(); });
  }
  void at_most_one(std::initializer_list<Mode> choices) const {
    if (count(choices) > 1)
      s.refuse("the entry point can have only one of the execution modes {}", names(choices));
  }
  void exactly_one(std::initializer_list<Mode> choices) const {
    if (count(choices) != 1)
      s.refuse("the entry point needs the execution mode {}{}", names(choices),
               choices.size() > 1 ? ", and only one of them" : "");
  }
  size_t size() const { return modes_.size(); }

 private:
  static std::string names(std::initializer_list<Mode> choices) {
    std::vector<std::string_view> each;
    for (const Mode mode : choices)
      each.push_back(
          find_enumerant(OperandKind::ExecutionMode, static_cast<uint32_t>(mode))->name());
    return alternatives(each);
  }

  State& s;
  SmallVector<Mode, 8> modes_;
};

constexpr std::initializer_list<Mode> kInterlocks = {
    Mode::PixelInterlockOrderedEXT,       Mode::PixelInterlockUnorderedEXT,
    Mode::SampleInterlockOrderedEXT,      Mode::SampleInterlockUnorderedEXT,
    Mode::ShadingRateInterlockOrderedEXT, Mode::ShadingRateInterlockUnorderedEXT};

void check_mode_groups(Stages model, const ModeSet& modes) {
  using enum Mode;
  if (model == kFragment) modes.exactly_one({OriginUpperLeft, OriginLowerLeft});
  if (model == kGeometry) {
    modes.exactly_one(
        {InputPoints, InputLines, InputLinesAdjacency, Triangles, InputTrianglesAdjacency});
    modes.exactly_one({OutputPoints, OutputLineStrip, OutputTriangleStrip});
  }
  if (model == kMeshExt) {
    modes.exactly_one({OutputPoints, OutputLinesEXT, OutputTrianglesEXT});
    modes.exactly_one({OutputVertices});
    modes.exactly_one({OutputPrimitivesEXT});
  }
  if (modes.size() < 2) return;
  modes.at_most_one({DepthGreater, DepthLess, DepthUnchanged});
  modes.at_most_one(kInterlocks);
  modes.at_most_one(
      {StencilRefUnchangedFrontAMD, StencilRefGreaterFrontAMD, StencilRefLessFrontAMD});
  modes.at_most_one({StencilRefUnchangedBackAMD, StencilRefGreaterBackAMD, StencilRefLessBackAMD});
  modes.at_most_one({SpacingEqual, SpacingFractionalEven, SpacingFractionalOdd});
  modes.at_most_one({Triangles, Quads, Isolines});
  modes.at_most_one({VertexOrderCw, VertexOrderCcw});
  modes.at_most_one({FPFastMathDefault, ContractionOff});
  modes.at_most_one({FPFastMathDefault, SignedZeroInfNanPreserve});
  modes.at_most_one({TileShadingRateQCOM, LocalSize});
  modes.at_most_one({TileShadingRateQCOM, LocalSizeId});
}

void check_workgroup_size(State& s, const ModeSet& modes, std::span<const uint32_t> words,
                          bool are_ids) {
  std::array<uint64_t, 3> size{};
  if (words.size() != size.size()) return;
  bool is_known = true;
  for (size_t axis = 0; axis < size.size(); ++axis) {
    const std::optional<uint64_t> value = are_ids ? s.integer(words[axis]) : words[axis];
    s.require(value != 0U, "a workgroup's size cannot be zero along any axis");
    is_known &= value.has_value();
    size[axis] = value.value_or(0);
  }
  if (!is_known) return;
  s.require(
      modes.count({Mode::DerivativeGroupQuadsKHR}) == 0 || (size[0] % 2 == 0 && size[1] % 2 == 0),
      "with DerivativeGroupQuadsKHR, x and y of the workgroup's size must be even",
      Vuid{"DerivativeGroupQuadsKHR-10151"});
  s.require(
      modes.count({Mode::DerivativeGroupLinearKHR}) == 0 || size[0] * size[1] * size[2] % 4 == 0,
      "with DerivativeGroupLinearKHR, a workgroup must have a multiple of 4 invocations",
      Vuid{"DerivativeGroupLinearKHR-10152"});
}

void check_workgroup(State& s, const EntryPoint& entry, const ModeSet& modes) {
  s.require(!s.is_vulkan() || s.workgroup_size != 0 ||
                modes.count({Mode::LocalSize, Mode::LocalSizeId, Mode::TileShadingRateQCOM}) != 0,
            "the entry point needs LocalSize, LocalSizeId or a WorkgroupSize constant",
            Vuid{"None-10685"});
  for (const Mode mode : {Mode::LocalSize, Mode::LocalSizeId}) {
    // A WorkgroupSize constant overrides both.
    if (const auto given = find_mode(s, entry, mode); given && s.workgroup_size == 0)
      check_workgroup_size(s, modes, given->from(2), mode == Mode::LocalSizeId);
  }
  if (s.workgroup_size != 0 && s.op_of(s.workgroup_size) == Op::ConstantComposite) {
    check_workgroup_size(s, modes, s.definition_of(s.workgroup_size).from(0), true);
  }
  if (entry.model != kMeshExt || !s.is_vulkan()) return;
  s.require((*find_mode(s, entry, Mode::OutputVertices))[2] != 0,
            "OutputVertices must be above zero", Vuid{"MeshEXT-07330"});
  s.require((*find_mode(s, entry, Mode::OutputPrimitivesEXT))[2] != 0,
            "OutputPrimitivesEXT must be above zero", Vuid{"MeshEXT-07331"});
}

}  // namespace

void check_execution_mode(State& s, const Instruction& /*inst*/) { s.check_later(attach_mode); }

void check_typed_modes(State& s) {
  std::ranges::sort(s.typed_modes);
  const auto* twin = std::ranges::adjacent_find(s.typed_modes, [](const auto& a, const auto& b) {
    return std::equal(a.begin(), a.end() - 1, b.begin());
  });
  if (twin == s.typed_modes.end()) return;
  s.at = twin[1].back();
  s.refuse("the entry point has this mode for the same type already");
}

std::optional<Instruction> find_mode(State& s, const EntryPoint& entry, Mode mode) {
  for (uint32_t index = s.functions[entry.function].first_mode; index != 0;
       index = s.modes[index].next) {
    const Instruction inst = s.instruction_at(s.modes[index].word);
    if (inst.as<Mode>(1) == mode) return inst;
  }
  return std::nullopt;
}

Stages check_modes_of(State& s, const EntryPoint& entry) {
  if (s.has(Capability::SpecConditionalINTEL)) return 0;
  const ModeSet modes(s, entry);
  check_mode_groups(entry.model, modes);
  Stages properties = modes.count(kInterlocks) == 0 ? kWithoutInterlock : 0;
  if (share_model(entry.model, kWorkgroups | kKernel)) {
    check_workgroup(s, entry, modes);
    if (modes.count({Mode::DerivativeGroupQuadsKHR, Mode::DerivativeGroupLinearKHR}) == 0)
      properties |= kWithoutDerivativeGroup;
  }
  if (modes.count({Mode::FPFastMathDefault}) != 0) properties |= kWithFastMathDefault;
  if (modes.count({Mode::MaximallyReconvergesKHR}) != 0) properties |= kWithMaximalReconvergence;
  return properties;
}

}  // namespace whittle::spirv::validation
