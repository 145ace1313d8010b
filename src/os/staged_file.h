#pragma once

#include <filesystem>
#include <string>

#include "os/descriptor.h"

namespace irlens {

/// The next content of a regular file, kept out of sight until it is whole. Unless `commit` is
/// reached, the destructor leaves the folder as it was. Each step throws Error on failure.
class StagedFile {
 public:
  /// `target` is where `path` leads, and is no link.
  StagedFile(std::filesystem::path path, std::filesystem::path target);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  int descriptor() const { return file_.get(); }

  /// Ends the writing.
  void close();
  /// Moves the old file out of the way, if there is one, so that `place` can be undone.
  void set_old_aside();
  /// Gives the new file its name.
  void place();
  void commit() { is_committed_ = true; }

 private:
  std::filesystem::path temporary_name() const;
  void check(bool has_succeeded) const;

  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;  // Empty while the new file has no name, or has its own.
  std::filesystem::path old_;
  Descriptor file_;
  bool is_placed_ = false;
  bool is_committed_ = false;
};

[[noreturn]] void fail_to_write(const std::filesystem::path& path, const std::string& reason);

}  // namespace irlens
