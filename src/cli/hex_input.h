#pragma once

// Modules as hexadecimal text. The way in which the magic number is written tells the form:
//
//   0x07230203, 0x00010000, ...     words
//   0x03, 0x02, 0x23, 0x07, ...     bytes, in either byte order
//   03 02 23 07 00000100 ...        pairs of digits, in either byte order
//
// The 0 of 0x is optional. Blanks, commas and C comments part the numbers, and braces may enclose
// them all, and a C declaration may precede those. So what `glslang -x`, `glslang --vn` and
// `glslc -mfmt=c` write can be read.

#include <string>

namespace whittle::cli {

/// The binary that a file's `contents` spell, or else `contents` itself if they do not begin with a
/// hexadecimal number. Throws an Error that gives `name`, the line and the column.
std::string decode_if_hexadecimal(std::string contents, const std::string& name);

}  // namespace whittle::cli
