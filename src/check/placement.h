#pragma once

#include "check/interface.h"

namespace whittle::check {

/// The target is a square grid with this many cells. Each has two triangles of a vertex shader, one
/// patch, or all that a geometry shader makes of one primitive.
inline constexpr uint32_t kGridCells = 16;

/// `Interface::mesh_positions` has room for this many vertices of each mesh workgroup.
inline constexpr uint32_t kMeshVertices = 256;

/// The last stage before the rasterizer, changed so that its primitives land on the target, in
/// perspective. With random matrices they would hardly ever do so.
///
/// A vertex's place depends only on which vertex it is, so rounding cannot make two pipelines cover
/// different pixels. The shader's own position is overwritten last and has to be compared by other
/// means; a mesh shader, which has no transform feedback, stores it in `Interface::mesh_positions`.
///
/// Each `rounding` scales the positions by a few more units in the last place. That covers the same
/// pixels, but makes interpolation round differently.
Words with_positions_on_target(const Shader& shader, const Interface& interface, uint32_t rounding);

}  // namespace whittle::check
