#include "base/strings.h"
#include "base/unicode.h"
#include "check/checks.h"
#include "model/compilations.h"
#include "model/source_lines.h"

namespace irlens::checks {
namespace {

constexpr std::size_t kMostCausesListed = 10;

Finding check_events(std::string_view subject, std::string_view what, std::uint64_t budget,
                     std::size_t count, bool is_all, std::vector<std::string> causes) {
  if (count <= budget && !is_all)
    return unanswered(
        "budget", subject,
        concat("this file may not list all ", what, "; check a log that TORCH_TRACE wrote"));
  Finding finding = compare_count("budget", subject, what, {.most = budget}, count);
  if (count <= budget) return finding;
  for (std::string& cause : causes) cause = printable(cause);
  append(finding.message, ": ", join_some(causes, kMostCausesListed));
  return finding;
}

}  // namespace

void check_compile_budgets(Findings& findings, const Model& model, const Expectations& expected) {
  if (!expected.recompilations && !expected.graph_breaks) return;
  const CompileLog log = compile_log_of(model).value_or(CompileLog());
  std::vector<std::string> causes;
  for (const Compilation& own : log.compilations) {
    if (own.is_recompilation())
      causes.push_back(concat(
          own.name(), ' ', own.function,
          own.reason.empty() ? ""
                             : concat(" (", own.reason.substr(0, own.reason.find('\n')), ')')));
  }
  if (expected.recompilations) {
    findings.push_back(check_events("recompilations", "recompilations", *expected.recompilations,
                                    log.count_recompilations(), log.lists_all_compilations,
                                    causes));
  }
  causes.clear();
  for (const GraphBreak& each : log.graph_breaks) {
    const std::string place = file_and_line({each.file, static_cast<std::uint32_t>(each.line)});
    causes.push_back(each.file.empty() ? each.reason : concat(place, " (", each.reason, ')'));
  }
  if (expected.graph_breaks) {
    findings.push_back(check_events("graph_breaks", "graph breaks", *expected.graph_breaks,
                                    causes.size(), log.lists_all_graph_breaks, causes));
  }
}

}  // namespace irlens::checks
