#include "os/descriptor.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace irlens {
namespace {

// macOS refuses 2 GiB at once, and a browser holds each piece twice.
constexpr std::size_t kMostBytesAtOnce = 1U << 24U;

template <class Call>
std::int64_t despite_signals(Call call) {
  std::int64_t count = call();
  while (count < 0 && errno == EINTR) count = call();
  return count;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

std::int64_t read_some(int descriptor, std::span<char> bytes) {
  return despite_signals(
      [&] { return ::read(descriptor, bytes.data(), std::min(bytes.size(), kMostBytesAtOnce)); });
}

std::int64_t read_some_at(int descriptor, std::span<char> bytes, std::uint64_t offset) {
  return despite_signals([&] {
    return ::pread(descriptor, bytes.data(), std::min(bytes.size(), kMostBytesAtOnce),
                   static_cast<off_t>(offset));
  });
}

std::int64_t write_some(int descriptor, std::string_view bytes) {
  const std::int64_t count = despite_signals(
      [&] { return ::write(descriptor, bytes.data(), std::min(bytes.size(), kMostBytesAtOnce)); });
  if (count >= 0 || errno != EAGAIN) return count;
  // Whoever shares the descriptor made it non-blocking.
  pollfd wanted{descriptor, POLLOUT, 0};
  ::poll(&wanted, 1, -1);
  return 0;
}

}  // namespace irlens
