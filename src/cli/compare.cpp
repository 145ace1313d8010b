#include "requests/compare.h"

#include <algorithm>

#include "base/fail.h"
#include "base/progress.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "cli/frameworks.h"
#include "cli/model_command.h"
#include "cli/terminal.h"
#include "os/new_files.h"

namespace irlens::cli {
namespace {

class TemporaryFolder {
 public:
  TemporaryFolder() = default;
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  const std::filesystem::path path = create_private_folder();
};

class CompareCommand : public Command {
 public:
  requests::Options options() override {
    return requests::under_heading(
        "Running both models, through the Python package",
        {
            {"--run", &runs_, "Execute both, in place of --values"},
            requests::Option("--inputs FILE", &inputs_,
                             "Their inputs, by name; by default, seeded random ones")
                .needs("run", "is for running the models"),
            requests::Option("--seed N", &seed_, "Another seed for random inputs")
                .needs("run", "is for running the models")
                .excludes("inputs"),
        });
  }
  std::vector<Request*> parts() override { return {&request_}; }

  void run() override {
    validate();
    request_.validate();
    if (runs_ != request_.values.empty())
      fail("give either --values for each model, or --run to execute both");
    auto [load_a, load_b] = request_.loads();
    const requests::Input a = load_with_progress(load_a);
    const requests::Input b = load_with_progress(load_b);
    std::optional<TemporaryFolder> folder;
    if (runs_) {
      request_.require_valid_sizes(a, b);
      run_both(folder.emplace().path, {load_a.file, load_b.file});
    }
    requests::ComparedRuns compared = request_.compare(a, b);
    RunComparison& found = compared.comparison;
    if (runs_ && inputs_.empty())
      found.notes.push_back(
          concat("The inputs were random, with seed ", seed_.value_or(0),
                 ". Give real ones with --inputs, above all for a quantized model."));
    const Extracted written = request_.write(compared);
    folder.reset();
    set_exit_code(static_cast<int>(found.verdict));
    print(request_.json ? comparison_json(found) : comparison_text(found, request_.nodes));
    for (const auto& file : written.files) {
      if (!request_.json) print(concat("Wrote ", printable(file.string()), '\n'));
    }
    for (const std::string& warning : written.warnings) complain(warning);
    report_warnings(load_a, *a.model);
    report_warnings(load_b, *b.model);
  }

 private:
  void run_both(const std::filesystem::path& folder,
                const std::array<std::filesystem::path, 2>& files) {
    if (std::ranges::count(files, "-") != 0)
      fail("--run cannot read a model from standard input; name a file");
    std::vector<std::string> arguments{concat("--run-into=", folder.string()),
                                       concat("--seed=", seed_.value_or(0))};
    if (!inputs_.empty()) arguments.push_back(concat("--inputs=", inputs_.string()));
    for (const requests::Option& option : request_.options()) {
      const auto pass_on = [&](const std::string& text) {
        arguments.push_back(concat(option.name(), '=', text));
      };
      if (!option.is_set()) continue;
      if (option.takes_named_values())
        std::ranges::for_each(*std::get<std::vector<std::string>*>(option.target), pass_on);
      if (option.keyword() == "graph") pass_on(*std::get<std::string*>(option.target));
      if (option.keyword() == "external_data_dir")
        pass_on(std::get<std::filesystem::path*>(option.target)->string());
    }
    arguments.insert(arguments.end(), {"--", files[0].string(), files[1].string()});
    announce("running");
    run_python_helper(std::move(arguments), "the models' runtimes");
    request_.values = {folder / "a", folder / "b"};
    request_.has_same_inputs = true;
  }

  requests::CompareRequest request_{caller()};
  bool runs_ = false;
  std::filesystem::path inputs_;
  std::optional<unsigned> seed_;
};

}  // namespace

std::unique_ptr<Command> make_compare() { return std::make_unique<CompareCommand>(); }

}  // namespace irlens::cli
