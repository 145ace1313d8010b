#include "os/descriptor.h"

#include <cerrno>
#include <system_error>

#include "base/fail.h"

namespace irlens {

std::string system_error_text() { return std::generic_category().message(errno); }

std::string read_all(int descriptor) {
  std::string bytes;
  char chunk[1 << 16];
  while (const std::int64_t count = read_some(descriptor, chunk)) {
    if (count < 0) fail("cannot read it: {}", system_error_text());
    bytes.append(chunk, static_cast<std::size_t>(count));
  }
  return bytes;
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const std::int64_t count = write_some(descriptor, bytes);
    if (count < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

}  // namespace irlens
