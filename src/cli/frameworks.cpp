#include "cli/frameworks.h"

#include <filesystem>

#include "base/fail.h"
#include "base/strings.h"
#include "os/environment.h"
#include "os/process.h"

namespace irlens::cli {
namespace {

// pip puts it beside the command, in an environment that need not be on the PATH.
std::string converter_program() {
  constexpr const char* kName = "irlens-convert";
  std::error_code missing;
  const std::filesystem::path own = executable_path();
  const std::filesystem::path beside = (own.parent_path() / kName) += own.extension();
  return beside.is_absolute() && exists(beside, missing) ? beside.string() : kName;
}

}  // namespace

std::string run_python_helper(std::vector<std::string> arguments, std::string_view framework,
                              std::string_view input) {
  arguments.insert(arguments.begin(), converter_program());
  ProgramRun outcome = run_program(arguments, input);
  if (!outcome.not_started.empty()) {
    fail(
        "that takes the Python packages irlens and {}; install both with pip, and use the irlens "
        "command that comes with them",
        framework);
  }
  if (outcome.signal != 0) fail("{} crashed on it, with signal {}", framework, outcome.signal);
  if (!outcome.has_succeeded) {
    // The last line is the reason. The framework's own log comes before it.
    const std::string_view messages = trimmed(outcome.messages);
    throw Error(std::string(messages.substr(messages.rfind('\n') + 1)));
  }
  return std::move(outcome.output);
}

requests::Converted run_converter(const requests::Conversion& conversion) {
  std::vector<std::string> arguments;
  if (conversion.shape_inference) arguments.emplace_back("--shape-inference");
  if (conversion.as_network) arguments.emplace_back("--display-as=trt");
  if (conversion.weights) arguments.emplace_back("--weights");
  if (!conversion.external_data_dir.empty())
    arguments.push_back(concat("--external-data-dir=", conversion.external_data_dir.string()));
  arguments.emplace_back("--");
  arguments.push_back(conversion.file.empty() ? "/dev/stdin" : conversion.file.string());

  return run_python_helper(std::move(arguments), conversion.framework(), conversion.content);
}

}  // namespace irlens::cli
