#include "os/descriptor.h"

#include <poll.h>

#include <cerrno>
#include <system_error>

#include "base/fail.h"

namespace irlens {

std::string system_error_text() { return std::generic_category().message(errno); }

std::string read_all(int descriptor) {
  std::string bytes;
  char chunk[1 << 16];
  while (true) {
    const ssize_t count = ::read(descriptor, chunk, sizeof chunk);
    if (count == 0) return bytes;
    if (count > 0) {
      bytes.append(chunk, static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      fail("cannot read it: {}", system_error_text());
    }
  }
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno == EAGAIN) {  // Whoever shares the descriptor made it non-blocking.
      pollfd wanted{descriptor, POLLOUT, 0};
      ::poll(&wanted, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace irlens
