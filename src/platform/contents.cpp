#include "platform/contents.h"

#include <algorithm>

namespace whittle {
namespace {

constexpr size_t kPieceBytes = 1 << 20;

}  // namespace

void Spool::append(std::string_view bytes) {
  tail_ += bytes;
  if (tail_.size() < kPieceBytes || !can_store_) return;
  if (!file_) file_.reset(std::tmpfile());
  can_store_ = file_ && std::fwrite(tail_.data(), 1, tail_.size(), file_.get()) == tail_.size() &&
               std::fflush(file_.get()) == 0;
  if (!can_store_) return;
  stored_ += tail_.size();
  tail_.clear();
}

bool Spool::for_each_piece(const PieceTaker& take) const {
  if (stored_ > 0) {
    can_store_ = false;
    if (std::fseek(file_.get(), 0, SEEK_SET) != 0) return false;
  }
  std::string piece;
  for (uint64_t left = stored_; left > 0; left -= piece.size()) {
    piece.resize(static_cast<size_t>(std::min<uint64_t>(left, kPieceBytes)));
    if (std::fread(piece.data(), 1, piece.size(), file_.get()) != piece.size()) return false;
    if (!take(piece)) return false;
  }
  return take(tail_);
}

}  // namespace whittle
