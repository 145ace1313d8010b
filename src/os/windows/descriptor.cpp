// These go around the C library, which would change line ends and stop at Ctrl-Z.

#include "os/descriptor.h"

#include <algorithm>

#include "os/windows/win32.h"

namespace irlens {
namespace {

DWORD at_once(std::size_t size) {
  return static_cast<DWORD>(std::min<std::size_t>(size, 1U << 24U));
}

std::int64_t read_file(int descriptor, std::span<char> bytes, OVERLAPPED* place) {
  DWORD count = 0;
  if (::ReadFile(win32::handle_of(descriptor), bytes.data(), at_once(bytes.size()), &count,
                 place) != 0)
    return count;
  if (::GetLastError() == ERROR_HANDLE_EOF || ::GetLastError() == ERROR_BROKEN_PIPE) return 0;
  win32::set_errno();
  return -1;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) ::_close(number_);
}

std::int64_t read_some(int descriptor, std::span<char> bytes) {
  return read_file(descriptor, bytes, nullptr);
}

std::int64_t read_some_at(int descriptor, std::span<char> bytes, std::uint64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  return read_file(descriptor, bytes, &place);
}

std::int64_t write_some(int descriptor, std::string_view bytes) {
  DWORD count = 0;
  if (::WriteFile(win32::handle_of(descriptor), bytes.data(), at_once(bytes.size()), &count,
                  nullptr) != 0)
    return count;
  win32::set_errno();
  return -1;
}

}  // namespace irlens
