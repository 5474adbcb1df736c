#pragma once

#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <utility>

#include "platform/contents.h"

namespace whittle {

/// Owns a file descriptor, or the -1 of a failed `open`.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  /// Keeps `errno`, which may still have to explain a failure.
  ~Descriptor() {
    const int cause = errno;
    if (number_ >= 0) close(number_);
    errno = cause;
  }

  int number() const { return number_; }
  /// A network file system may report a failed write only here.
  bool close_now() { return close(std::exchange(number_, -1)) == 0; }

 private:
  int number_;
};

/// Whether to repeat a read or write that has failed. A stream that our caller has made
/// non-blocking, as Node.js does, is waited for.
inline bool may_retry() {
  // Emscripten's `poll` does not work on real streams.
  constexpr unsigned kPauseMicroseconds = 500;
  if (errno != EAGAIN) return errno == EINTR;
  usleep(kPauseMicroseconds);
  return true;
}

inline bool write_all(int descriptor, Contents contents) {
  return contents.for_each_piece([descriptor](std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t written = write(descriptor, bytes.data(), bytes.size());
      if (written < 0 && !may_retry()) return false;
      if (written > 0) bytes.remove_prefix(written);
    }
    return true;
  });
}

}  // namespace whittle
