#include "os/environment.h"

#include <cstdlib>
#include <mutex>
#include <set>

#include "os/windows/win32.h"
// It needs windows.h.
#include <shellapi.h>

namespace irlens {

std::string_view environment(const char* name) {
  static std::mutex mutex;
  static std::set<std::string> converted;
  const std::scoped_lock lock(mutex);
  const wchar_t* value = ::_wgetenv(win32::wide(name).c_str());
  return *converted.insert(value == nullptr ? "" : win32::narrow(value)).first;
}

// `argv` has lost the characters that the system's code page lacks.
std::vector<std::string> program_arguments(int argc, char** /*argv*/) {
  wchar_t** words = ::CommandLineToArgvW(::GetCommandLineW(), &argc);
  std::vector<std::string> arguments;
  for (int i = 1; i < argc; ++i) arguments.push_back(win32::narrow(words[i]));
  ::LocalFree(static_cast<void*>(words));
  return arguments;
}

std::filesystem::path executable_path() {
  constexpr DWORD kLongestPath = 32768;
  std::wstring name(kLongestPath, 0);
  name.resize(::GetModuleFileNameW(nullptr, name.data(), kLongestPath));
  return name;
}

}  // namespace irlens
