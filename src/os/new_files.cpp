#include "os/new_files.h"

#include <fcntl.h>

#include <cerrno>
#include <cstdlib>
#include <string>

#include "base/fail.h"
#include "os/descriptor.h"

namespace irlens {

bool create_exclusively(const std::filesystem::path& path) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file && errno != EEXIST)
    fail("cannot write in {}: {}", path.parent_path().string(), system_error_text());
  return static_cast<bool>(file);
}

std::filesystem::path create_private_folder() {
  std::string folder = (std::filesystem::temp_directory_path() / "irlens-XXXXXX").string();
  if (::mkdtemp(folder.data()) == nullptr)
    fail("cannot make a temporary folder: {}", system_error_text());
  return folder;
}

}  // namespace irlens
