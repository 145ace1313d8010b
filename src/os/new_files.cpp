#include "os/new_files.h"

#include <cerrno>
#include <random>

#include "base/fail.h"
#include "base/strings.h"
#include "os/files.h"

namespace irlens {

bool create_exclusively(const std::filesystem::path& path) {
  const Descriptor file = create_file(path);
  if (!file && errno != EEXIST)
    fail("cannot write in {}: {}", path.parent_path().string(), system_error_text());
  return static_cast<bool>(file);
}

std::filesystem::path create_private_folder() {
  while (true) {
    std::filesystem::path folder =
        std::filesystem::temp_directory_path() / concat("irlens-", std::random_device()());
    if (create_folder_of_user(folder)) return folder;
    if (errno != EEXIST) fail("cannot make a temporary folder: {}", system_error_text());
  }
}

}  // namespace irlens
