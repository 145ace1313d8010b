#pragma once

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <io.h>
#include <windows.h>

#include <cerrno>
#include <filesystem>
#include <string>
#include <system_error>

#include "os/descriptor.h"

namespace irlens::win32 {

/// Sets errno from the last call of the Windows API, so that all systems report alike.
inline void set_errno() {
  const DWORD error = ::GetLastError();
  const std::error_condition meaning =
      std::system_category().default_error_condition(static_cast<int>(error));
  const bool has_no_reader =
      error == ERROR_NO_DATA || error == ERROR_BROKEN_PIPE || error == ERROR_PIPE_NOT_CONNECTED;
  errno = has_no_reader                                   ? EPIPE
          : error == ERROR_INVALID_NAME                   ? ENOENT
          : meaning.category() == std::generic_category() ? meaning.value()
                                                          : EIO;
}

inline HANDLE handle_of(int descriptor) {
  return reinterpret_cast<HANDLE>(
      ::_get_osfhandle(descriptor));  // NOLINT(performance-no-int-to-ptr)
}

/// Others may still write, rename and delete the file, as they may on other systems.
inline Descriptor open(const std::filesystem::path& path, DWORD access, DWORD creation,
                       DWORD flags = 0) {
  HANDLE file =
      ::CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                    nullptr, creation, flags, nullptr);
  if (file != INVALID_HANDLE_VALUE)
    return Descriptor(::_open_osfhandle(reinterpret_cast<std::intptr_t>(file), 0));
  set_errno();
  return Descriptor();
}

// MinGW's paths convert between UTF-16 and UTF-8.
inline std::string narrow(const wchar_t* text) { return std::filesystem::path(text).string(); }
inline std::wstring wide(const std::string& text) { return std::filesystem::path(text).native(); }

}  // namespace irlens::win32
