#include "cli/file_set.h"

#include <optional>
#include <vector>

#include "platform/files.h"
#include "platform/folders.h"

namespace whittle::cli {
namespace {

/// A write, and what it takes to undo it. One to a device or a pipe cannot be undone.
struct PlannedWrite {
  const FileToWrite* file;
  bool is_new;
  std::optional<std::string> old_bytes;
};

/// It finds the usual faults, so that those leave even the time stamps as they were.
PlannedWrite plan_write(const FileToWrite& file) {
  if (is_folder(file.path)) throw Error("cannot write " + file.path + ": it is a folder");
  refuse_read_only(file.path);
  PlannedWrite write{&file, !is_name_taken(file.path), std::nullopt};
  if (is_regular_file(file.path)) write.old_bytes = read_file(file.path);
  return write;
}

/// Returns what the user must know if that fails.
std::string undo_write(const PlannedWrite& write) {
  try {
    if (write.is_new) remove_file(write.file->path);
    if (write.old_bytes) write_file(write.file->path, *write.old_bytes);
    return "";
  } catch (const Error&) {
    return "; " + write.file->path + " is new, and could not be put back";
  }
}

}  // namespace

void write_all_or_none(std::span<const FileToWrite> files, bool only_if_changed) {
  std::vector<PlannedWrite> writes;
  for (const FileToWrite& file : files) {
    if (!only_if_changed || !file_holds(file.path, file.bytes)) writes.push_back(plan_write(file));
  }
  for (size_t done = 0; done < writes.size(); ++done) {
    const FileToWrite& file = *writes[done].file;
    try {
      write_file(file.path, file.bytes, {.waits_for_reader = false, .source = file.source.c_str()});
    } catch (const Error& error) {
      std::string message = error.what();
      for (size_t i = 0; i < done; ++i) message += undo_write(writes[i]);
      throw Error(message);
    }
  }
}

}  // namespace whittle::cli
