#include "cli/frameworks.h"

#include <filesystem>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/load.h"
#include "os/environment.h"
#include "os/process.h"
#include "profiles/load.h"

namespace irlens::cli {
namespace {

namespace fs = std::filesystem;

// pip puts it beside the command, in an environment that need not be on the PATH.
std::string converter() {
  constexpr const char* kName = "irlens-convert";
  std::error_code missing;
  const fs::path beside = executable_path().parent_path() / kName;
  return beside.is_absolute() && fs::exists(beside, missing) ? beside.string() : kName;
}

std::string run_converter(std::string_view framework, std::vector<std::string> arguments,
                          std::string_view input = {}) {
  arguments.insert(arguments.begin(), converter());
  ProgramRun outcome = run_program(arguments, input);
  if (!outcome.not_started.empty()) {
    fail(
        "that takes the Python packages irlens and {}; install both with pip, and use the irlens "
        "command that comes with them",
        framework);
  }
  if (outcome.signal != 0) fail("{} crashed on it, with signal {}", framework, outcome.signal);
  if (!outcome.has_succeeded) {
    const std::string_view messages = trimmed(outcome.messages);
    throw Error(std::string(messages.substr(messages.rfind('\n') + 1)));
  }
  return std::move(outcome.output);
}

Model convert(const std::string& file, const LoadOptions& options, std::string_view framework,
              std::vector<std::string> arguments) {
  std::error_code missing;
  if (!fs::is_regular_file(file, missing) || file == "-")
    fail("{} cannot read from a pipe; name a file", framework);
  if (!options.external_data_dir.empty())
    arguments.push_back(concat("--external-data-dir=", options.external_data_dir.string()));
  arguments.insert(arguments.end(), {"--", file});
  return load_in_place_of(file, run_converter(framework, std::move(arguments)), options);
}

Model convert_onnx(const std::string& file, const LoadOptions& options,
                   const Conversion& conversion) {
  const Model model = load(file, {.ignore_external_data = true});
  try {
    if (model.info().format != "onnx") fail("it is for ONNX files, and this is none");
    std::vector<std::string> arguments;
    if (conversion.infer_shapes) arguments.emplace_back("--shape-inference");
    if (conversion.as_network) arguments.emplace_back("--display-as=trt");
    if (conversion.weights) arguments.emplace_back("--weights");
    return convert(file, options, conversion.as_network ? "tensorrt" : "onnx", arguments);
  } catch (const Error& error) {
    fail("{}: {}: {}", file, conversion.as_network ? "--display-as" : "--shape-inference",
         error.what());
  }
}

}  // namespace

Model with_inferred_ranks(std::string_view onnx) {
  return load_bytes(run_converter("onnx", {"--shape-inference", "--ranks", "/dev/stdin"}, onnx),
                    {.ignore_external_data = true});
}

Model load_with_frameworks(const std::string& file, const LoadOptions& options,
                           const Conversion& conversion) {
  try {
    if (conversion.infer_shapes || conversion.as_network)
      return convert_onnx(file, options, conversion);
    return load(file, options);
  } catch (const PlanError& plan) {
    try {
      return convert(file, options, "tensorrt", {});
    } catch (const Error& error) {
      fail("{}. To open it directly: {}", plan.what(), error.what());
    }
  }
}

}  // namespace irlens::cli
