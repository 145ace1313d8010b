#include "irlens/check.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "cli/commands.h"
#include "cli/model_arguments.h"
#include "cli/terminal.h"
#include "os/output_file.h"

namespace irlens::cli {
namespace {

struct Check {
  ModelArguments source;
  std::optional<std::string> expect;
  std::optional<std::string> junit;
  CheckOptions options;
  bool update = false;
  bool json = false;
  bool has_reported = false;

  void run() {
    if (expect) options.expect = *expect;
    if (junit) source.refuse_to_overwrite(*junit);
    if (junit && expect &&
        std::filesystem::weakly_canonical(*junit) == std::filesystem::weakly_canonical(*expect))
      fail("{} holds the expectations; choose another path for --junit", *junit);
    if (update && expect) source.refuse_to_overwrite(*expect);
    try {
      source.with_model([this](const Model& model, const Selection&) { judge(model); });
    } catch (const Error& error) {
      // CI would otherwise show the report of an earlier run, or none.
      if (junit && !has_reported) write_file(*junit, junit_error(error.what(), source.file));
      throw;
    }
  }

  void judge(const Model& model) {
    // Until the path is known to be no weight file, not even an error is written there.
    const std::optional<std::string> report_path = std::exchange(junit, std::nullopt);
    if (report_path) source.refuse_to_overwrite(model, *report_path);
    junit = report_path;
    if (update) update_expectations(model, options);

    const CheckResult result = check(model, options);
    has_reported = true;
    if (junit) write_file(*junit, report(model, result, {ReportFormat::junit, source.file}));
    set_exit_code(static_cast<int>(result.outcome));
    print(report(model, result, {json ? ReportFormat::json : ReportFormat::text}));
    const auto open = std::ranges::find(result.findings, Outcome::unanswered, &Finding::outcome);
    if (open != result.findings.end()) fail("cannot check {}: {}", open->check, open->message);
    source.hide_warnings = std::ranges::any_of(result.findings, [](const Finding& finding) {
      return finding.check == "structure" && finding.outcome == Outcome::failed;
    });
  }
};

}  // namespace

void declare_check(Command program) {
  Command command = program.subcommand(
      "check", "Fail if delegation, operators, types or sizes differ, or the graph is broken",
      "irlens check model.pte --expect expected.toml");
  const auto check = std::make_shared<Check>();
  check->source.declare_file(command);
  command.optional("--expect", "FILE", check->expect, "The expectations, in TOML");
  command.flag("--update", check->update, "Write that file from the model first");
  command.number("--delegates", check->options.delegates, "Exactly this many delegate calls");
  command.flag("--no-fallback", check->options.no_fallback, "No operator outside the delegates");
  command.flag("--ignore-quantize", check->options.ignore_quantize,
               "Quantize and dequantize nodes are no fallback");
  command.repeated("--forbid", "OP", 1, check->options.forbidden,
                   "Operators that must not occur, written as for --op");
  command.repeated("--require", "OP", 1, check->options.required, "Operators that must each occur");
  command.flag("--json", check->json, "Write JSON");
  command.optional("--junit", "FILE", check->junit, "Also write JUnit XML to this file");
  check->source.declare_loading(command);
  command.on_run([check] { check->run(); });
}

}  // namespace irlens::cli
