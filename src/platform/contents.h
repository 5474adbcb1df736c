#pragma once

#include <concepts>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace whittle {

/// Takes the next piece of some bytes, and returns whether to go on.
using PieceTaker = std::function<bool(std::string_view piece)>;

/// Collects bytes, which may be too many for memory. All but the last few wait in a temporary file
/// without a name. Where there can be no such file, they stay in memory.
class Spool {
 public:
  void append(std::string_view bytes);
  uint64_t size() const { return stored_ + tail_.size(); }
  /// Returns false if `take` does, or if the temporary file cannot be read.
  bool for_each_piece(const PieceTaker& take) const;

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::unique_ptr<std::FILE, Closer> file_;
  uint64_t stored_ = 0;  ///< How many bytes are in the file.
  std::string tail_;
  /// False once storing has failed, or reading has moved the file's position.
  mutable bool can_store_ = true;
};

/// A view of the bytes that a file is to hold.
class Contents {
 public:
  Contents(const std::convertible_to<std::string_view> auto& bytes) : bytes_(bytes) {}
  Contents(const Spool& spool) : spool_(&spool) {}

  uint64_t size() const { return spool_ != nullptr ? spool_->size() : bytes_.size(); }
  template <typename Take>
  bool for_each_piece(const Take& take) const {
    return spool_ != nullptr ? spool_->for_each_piece(take) : take(bytes_);
  }

 private:
  std::string_view bytes_;
  const Spool* spool_ = nullptr;
};

}  // namespace whittle
