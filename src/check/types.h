#pragma once

#include <functional>

#include "check/block.h"
#include "check/module.h"

namespace whittle::check {

/// A scalar or vector of a stage's inputs or outputs, as far as it lies in one location.
struct Slot {
  uint32_t location;
  uint32_t component;
  Scalar scalar;
  uint32_t count;
};

/// Throws Error unless the type is an integer or a float.
Scalar scalar_of(const Instruction& type);

bool is_array(const Instruction& type);

/// The element, column or component type of an array, matrix or vector.
const Instruction& element_type(const Module& module, const Instruction& type);

/// The type of a variable, without any arrays around it.
const Instruction& innermost_type(const Module& module, const Instruction& variable);

/// Gives the index of the block that addresses of this pointee type lead to.
using AddressTarget = std::function<uint16_t(Id pointee)>;

/// Sets the size and fields of a block from the explicit layout of a type. Padding becomes byte
/// fields, so that a stray write shows. A run-time array gets a few thousand elements.
void lay_out(const Module& module, Id type, const AddressTarget& address_target, Block& block);

/// Takes an input or output apart into the slots that it occupies from this location on.
std::vector<Slot> slots_of(const Module& module, Id type, uint32_t location, uint32_t component);

}  // namespace whittle::check
