#pragma once

#include <array>
#include <memory>

#include "spirv/ir/module.h"
#include "support/compiler.h"

namespace whittle::spirv {

/// Turns instructions into words. Ids are numbered densely, in the order in which they are met.
class Encoder {
 public:
  explicit Encoder(const Module& module);
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;

  uint32_t fresh_id() { return bound_++; }
  uint32_t bound() const { return bound_; }
  WHITTLE_ALWAYS_INLINE uint32_t number(Id id) {
    uint32_t& number = numbers_[id.index];
    if (number == 0) number = fresh_id();
    return number;
  }

  size_t size() const { return size_; }
  uint32_t& operator[](size_t at) { return words_[at]; }
  std::span<const uint32_t> words(size_t from, size_t to) const {
    return {&words_[from], to - from};
  }

  /// Writes an instruction's first word and returns the place for the `operands` that follow.
  WHITTLE_ALWAYS_INLINE uint32_t* begin(Op op, size_t operands) {
    const size_t length = operands + 1;
    if (size_ + length > capacity_ || length > spv::OpCodeMask) [[unlikely]] {
      make_room(length);
    }
    uint32_t* out = &words_[std::exchange(size_, size_ + length)];
    *out = static_cast<uint32_t>(length << spv::WordCountShift) | static_cast<uint32_t>(op);
    return out + 1;
  }
  void write(Op op, std::initializer_list<uint32_t> operands) {
    std::ranges::copy(operands, begin(op, operands.size()));
  }
  void write(Id id);
  /// Writes the instructions from `first` on, each with its location, and stops before the head of
  /// the list, a terminator or a marker. Returns the last that it wrote, or what precedes `first`.
  Id write_run(Id first, bool in_code);
  /// The names or the decorations of all that has been written so far.
  void write_annotations(Id Inst::* list);

  /// Notes a result that the caller has written itself.
  void define(Id id) {
    if (module_[id].names || module_[id].decorations) annotated_.push_back(id);
  }

  /// Writes what it takes for the next instruction to have this location. Outside blocks, and
  /// before the first instruction proper of one, only OpLine may stand.
  void locate(Id location, bool in_code) {
    if (location != location_) change_location(location, in_code);
  }
  /// A new block starts without a location.
  void forget_location() { location_ = line_ = scope_ = {}; }

 private:
  /// Stands for a location of which only a part has been written.
  static constexpr Id kPartialLocation{~0U};

  void make_room(size_t length);
  uint32_t* write_operands(uint32_t* out, const Inst& inst);
  void write_with_result(const Inst& inst, uint32_t result);
  void write_inline(Id id, const Inst& inst);
  bool is_variable_pointer(Id type) const;
  void write_annotation(const Inst& node, uint32_t target);
  void write_switch(const Inst& inst);
  void change_location(Id location, bool in_code);
  void change_part(Id& current, Id wanted, uint32_t debug_op_for_none);

  const Module& module_;
  /// A usual shader fits here, and needs no allocation.
  std::array<uint32_t, 2048> inline_words_;
  std::unique_ptr<uint32_t[]> allocated_words_;
  uint32_t* words_ = inline_words_.data();
  size_t size_ = 0;
  size_t capacity_ = inline_words_.size();
  SmallVector<uint32_t, 512> numbers_;
  uint32_t bound_ = 1;
  SmallVector<Id, 64> annotated_;
  Id glsl_import_;
  Id opencl_import_;
  Id location_;
  Id line_;
  Id scope_;
};

}  // namespace whittle::spirv
