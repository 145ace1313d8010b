#include "requests/check.h"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "base/fail.h"
#include "cli/model_command.h"
#include "cli/terminal.h"
#include "os/output_file.h"

namespace irlens::cli {
namespace {

class CheckCommand : public CommandFor<requests::CheckRequest> {
 public:
  requests::Options options() override {
    return {
        {"--json", &json_, "Write JSON"},
        requests::Option("--markdown", &markdown_,
                         "Write Markdown, for a pull request or a job summary")
            .excludes("json"),
        {"--junit FILE", &junit_, "Also write JUnit XML to this file"},
    };
  }

  void run() override {
    if (!junit_) return ModelCommand::run();
    load.files().refuse_to_overwrite(*junit_);
    const std::optional<std::filesystem::path>& expect = request.settings.expect;
    if (expect && weakly_canonical(*junit_) == weakly_canonical(*expect))
      fail("{} holds the expectations; choose another path for --junit", junit_->string());
    try {
      ModelCommand::run();
    } catch (const Error& error) {
      // CI would otherwise show the report of an earlier run, or none.
      if (writes_errors_to_junit_)
        write_file(*junit_, junit_error(error.what(), load.file.string()));
      throw;
    }
  }

 private:
  void use(const requests::Input& input) override {
    const Model& model = *input.model;
    // If the path turns out to be a weight file, not even that error may be written there.
    writes_errors_to_junit_ = false;
    if (junit_) input.refuse_to_overwrite(*junit_);
    writes_errors_to_junit_ = true;

    const CheckResult result = request.run(input);
    writes_errors_to_junit_ = false;
    if (junit_)
      write_file(*junit_, report(model, result, {ReportFormat::junit, load.file.string()}));
    set_exit_code(static_cast<int>(result.outcome));
    const ReportFormat format = json_       ? ReportFormat::json
                                : markdown_ ? ReportFormat::markdown
                                            : ReportFormat::text;
    print(report(model, result, {format, input.title}));
    const auto unanswered =
        std::ranges::find(result.findings, Outcome::unanswered, &Finding::outcome);
    if (unanswered != result.findings.end())
      fail("cannot check {}: {}", unanswered->check, unanswered->message);
    // A failed check of the structure has listed the warnings already.
    hides_warnings = std::ranges::any_of(result.findings, [](const Finding& finding) {
      return finding.check == "structure" && finding.outcome == Outcome::failed;
    });
  }

  bool json_ = false;
  bool markdown_ = false;
  std::optional<std::filesystem::path> junit_;
  bool writes_errors_to_junit_ = true;
};

}  // namespace

std::unique_ptr<Command> make_check() { return std::make_unique<CheckCommand>(); }

}  // namespace irlens::cli
