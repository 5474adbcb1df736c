#pragma once

#include <cstdint>

namespace whittle::spirv::validation {

/// What is known of an id, in one word, so that most operands are checked by a single comparison.
/// A type has one bit each of kKinds, kShapes and kWidths, and a value has the bits of its type.
using Traits = uint32_t;

inline constexpr Traits kBool = 1U << 0;
inline constexpr Traits kSigned = 1U << 1;
inline constexpr Traits kUnsigned = 1U << 2;
inline constexpr Traits kFloat = 1U << 3;
/// A float with an encoding operand, such as BFloat16. Few instructions take those.
inline constexpr Traits kEncodedFloat = 1U << 4;
inline constexpr Traits kPointer = 1U << 5;
inline constexpr Traits kVoid = 1U << 6;
inline constexpr Traits kOtherKind = 1U << 7;
inline constexpr Traits kKinds = 0xFFU;
inline constexpr Traits kInteger = kSigned | kUnsigned;
inline constexpr Traits kNumber = kInteger | kFloat | kEncodedFloat;

inline constexpr Traits kScalar = 1U << 8;
inline constexpr Traits kVector2 = 1U << 9;
inline constexpr Traits kVector3 = 1U << 10;
inline constexpr Traits kVector4 = 1U << 11;
inline constexpr Traits kOtherVector = 1U << 12;
inline constexpr Traits kMatrix = 1U << 13;
inline constexpr Traits kCooperativeMatrix = 1U << 14;
inline constexpr Traits kOtherShape = 1U << 15;
inline constexpr Traits kShapes = 0xFF00U;
inline constexpr Traits kVectors = kVector2 | kVector3 | kVector4 | kOtherVector;

inline constexpr Traits kWidth8 = 1U << 16;
inline constexpr Traits kWidth16 = 1U << 17;
inline constexpr Traits kWidth32 = 1U << 18;
inline constexpr Traits kWidth64 = 1U << 19;
inline constexpr Traits kOtherWidth = 1U << 20;
inline constexpr Traits kWidths = 0x1F0000U;
/// All the traits of a struct, an array or an opaque type.
inline constexpr Traits kNoNumber = kOtherKind | kOtherShape | kOtherWidth;

/// It holds 8- or 16-bit numbers that the capabilities allow to be loaded, stored and converted,
/// and nothing else.
inline constexpr Traits kStorageOnly = 1U << 21;

// These describe the id and not its type.
inline constexpr Traits kIsDefined = 1U << 22;
/// It was used before its definition, which has yet to come.
inline constexpr Traits kIsAwaited = 1U << 23;
inline constexpr Traits kIsType = 1U << 24;
inline constexpr Traits kIsValue = 1U << 25;
/// A constant or a specialization constant.
inline constexpr Traits kIsConstant = 1U << 26;
inline constexpr Traits kIsUndef = 1U << 27;
/// The result of OpSampledImage, which only image instructions in the same block may use.
inline constexpr Traits kCombined = 1U << 28;
/// A logical pointer that is chosen at run time.
inline constexpr Traits kIsVariablePointer = 1U << 29;

/// What a type is or contains, without looking through pointers.
using Contents = uint32_t;

inline constexpr Contents kHasBool = 1U << 0;
inline constexpr Contents kHasStorageOnly8 = 1U << 1;
inline constexpr Contents kHasStorageOnly16 = 1U << 2;
inline constexpr Contents kHasBFloat16 = 1U << 3;
inline constexpr Contents kHasFloat8 = 1U << 4;  ///< Or a still narrower one.
inline constexpr Contents kHasSubByteFloat = 1U << 5;
inline constexpr Contents kHasLongVector = 1U << 6;
inline constexpr Contents kHasSpecializedVector = 1U << 7;
inline constexpr Contents kHasMatrix = 1U << 8;
inline constexpr Contents kHasCooperativeMatrix = 1U << 9;
inline constexpr Contents kHasRuntimeArray = 1U << 10;
inline constexpr Contents kHasDescriptor = 1U << 11;
inline constexpr Contents kHasOtherOpaque = 1U << 12;
inline constexpr Contents kHasLogicalPointer = 1U << 13;
inline constexpr Contents kHasPhysicalPointer = 1U << 14;
inline constexpr Contents kHasBlock = 1U << 15;
/// A decoration that gives an offset, a stride or a matrix's order, or makes a block.
inline constexpr Contents kHasLayout = 1U << 16;
inline constexpr Contents kHasNoNullValue = 1U << 17;

/// The entry points in which an instruction may run. The low bits are execution models. The others
/// are properties that an entry point may have, and a set without one rules those out.
using Stages = uint32_t;

inline constexpr Stages kWithoutDerivativeGroup = 1U << 20;
inline constexpr Stages kWithoutInterlock = 1U << 21;
inline constexpr Stages kWithFastMathDefault = 1U << 22;
inline constexpr Stages kWithMaximalReconvergence = 1U << 23;
inline constexpr Stages kAnyModes = 0xF00000U;
inline constexpr Stages kAnyStage = ~0U;

inline constexpr Stages kVertex = 1U << 0 | kAnyModes;
inline constexpr Stages kTessellationControl = 1U << 1 | kAnyModes;
inline constexpr Stages kTessellationEvaluation = 1U << 2 | kAnyModes;
inline constexpr Stages kGeometry = 1U << 3 | kAnyModes;
inline constexpr Stages kFragment = 1U << 4 | kAnyModes;
inline constexpr Stages kGlCompute = 1U << 5 | kAnyModes;
inline constexpr Stages kKernel = 1U << 6 | kAnyModes;
inline constexpr Stages kTaskNv = 1U << 7 | kAnyModes;
inline constexpr Stages kMeshNv = 1U << 8 | kAnyModes;
inline constexpr Stages kRayGeneration = 1U << 9 | kAnyModes;
inline constexpr Stages kIntersection = 1U << 10 | kAnyModes;
inline constexpr Stages kAnyHit = 1U << 11 | kAnyModes;
inline constexpr Stages kClosestHit = 1U << 12 | kAnyModes;
inline constexpr Stages kMiss = 1U << 13 | kAnyModes;
inline constexpr Stages kCallable = 1U << 14 | kAnyModes;
inline constexpr Stages kTaskExt = 1U << 15 | kAnyModes;
inline constexpr Stages kMeshExt = 1U << 16 | kAnyModes;

/// The spv::ExecutionModel of each of the low bits.
inline constexpr uint32_t kModelOfBit[] = {0,    1,    2,    3,    4,    5,    6,    5267, 5268,
                                           5313, 5314, 5315, 5316, 5317, 5318, 5364, 5365};

inline constexpr Stages kNoStage = kAnyModes;
inline constexpr Stages kTessellation = kTessellationControl | kTessellationEvaluation;
inline constexpr Stages kTask = kTaskNv | kTaskExt;
inline constexpr Stages kMesh = kMeshNv | kMeshExt;
inline constexpr Stages kWorkgroups = kGlCompute | kTask | kMesh;
inline constexpr Stages kTracing = kRayGeneration | kClosestHit | kMiss;
inline constexpr Stages kRayStages = kTracing | kIntersection | kAnyHit | kCallable;
inline constexpr Stages kDerivatives = (kFragment | kWorkgroups) & ~kWithoutDerivativeGroup;
inline constexpr Stages kInterlocked = kFragment & ~kWithoutInterlock;

/// `stages` without the models of `excluded`.
constexpr Stages except(Stages stages, Stages excluded) {
  return stages & ~(excluded & ~kAnyModes);
}
constexpr bool share_model(Stages a, Stages b) { return (a & b & ~kAnyModes) != 0; }

}  // namespace whittle::spirv::validation
