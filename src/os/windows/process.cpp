#include "os/process.h"

#include "os/program_files.h"
#include "os/windows/win32.h"
// It needs windows.h.
#include <shellapi.h>

namespace irlens {
namespace {

// The inverse of CommandLineToArgvW: backslashes are doubled only in front of a quote.
std::wstring command_line_of(const std::vector<std::string>& arguments) {
  std::string line;
  for (const std::string& argument : arguments) {
    line += line.empty() ? "\"" : " \"";
    std::size_t backslashes = 0;
    for (const char c : argument) {
      if (c == '"') line.append(backslashes + 1, '\\');
      backslashes = c == '\\' ? backslashes + 1 : 0;
      line += c;
    }
    line.append(backslashes, '\\') += '"';
  }
  return win32::wide(line);
}

HANDLE inherited(const Descriptor& file) {
  ::SetHandleInformation(win32::handle_of(file.get()), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  return win32::handle_of(file.get());
}

// Null, with errno set, if it did not start.
HANDLE spawn(const std::vector<std::string>& arguments, const ProgramFiles* files) {
  STARTUPINFOW start{.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES};
  if (files != nullptr) {
    start.hStdInput = inherited(files->input);
    start.hStdOutput = inherited(files->output);
    start.hStdError = inherited(files->messages);
  }
  // Otherwise a program beside a downloaded model would be found before the one on the PATH.
  ::SetEnvironmentVariableW(L"NoDefaultCurrentDirectoryInExePath", L"1");
  PROCESS_INFORMATION child{};
  if (::CreateProcessW(nullptr, command_line_of(arguments).data(), nullptr, nullptr,
                       files != nullptr ? TRUE : FALSE, 0, nullptr, nullptr, &start, &child) == 0) {
    win32::set_errno();
    return nullptr;
  }
  ::CloseHandle(child.hThread);
  return child.hProcess;
}

}  // namespace

// NOLINTBEGIN(performance-unnecessary-value-param): POSIX needs arguments that it may write to.
bool launch_program(std::vector<std::string> arguments) {
  HANDLE child = spawn(arguments, nullptr);
  return child != nullptr && ::CloseHandle(child) != 0;
}

ProgramRun run_program(std::vector<std::string> arguments, std::string_view input) {
  const ProgramFiles files(input);
  HANDLE child = spawn(arguments, &files);
  if (child == nullptr) return {.not_started = system_error_text()};
  DWORD code = 1;
  ::WaitForSingleObject(child, INFINITE);
  ::GetExitCodeProcess(child, &code);
  ::CloseHandle(child);
  return files.results(code == 0, 0);
}
// NOLINTEND(performance-unnecessary-value-param)

bool open_with_default_program(const std::filesystem::path& file) {
  constexpr std::intptr_t kLastErrorCode = 32;
  return reinterpret_cast<std::intptr_t>(::ShellExecuteW(nullptr, L"open", absolute(file).c_str(),
                                                         nullptr, nullptr, SW_SHOWNORMAL)) >
         kLastErrorCode;
}

}  // namespace irlens
