#include "formats/bundle/schema.h"

#include "base/strings.h"

namespace irlens::bundle_format {

std::filesystem::path numbered_folder(const std::filesystem::path& first, unsigned number) {
  if (number == 1) return first;
  std::filesystem::path folder = first.has_filename() ? first : first.parent_path();
  if (folder.filename() == "." || folder.filename() == "..")
    folder = std::filesystem::canonical(folder);
  return folder += concat('-', number);
}

}  // namespace irlens::bundle_format
