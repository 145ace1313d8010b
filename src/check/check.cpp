#include "irlens/check.h"

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "check/checks.h"

namespace irlens {
namespace {

using checks::Expectations;

void add_names(std::vector<std::string>& names, const std::vector<std::string>& more) {
  for (const std::string& name : more) {
    if (trimmed(name).empty()) fail("an operator's name is empty");
    names.emplace_back(trimmed(name));
  }
}

Expectations expectations_of(const CheckOptions& options) {
  Expectations expected;
  checks::with_document(options, [&](const checks::Document& document) {
    expected = Expectations(document);
    if (expected.is_empty() && (options.expect || options.expect_text))
      fail("nothing is expected, so nothing could fail");
  });
  if (options.delegates) expected.delegates = checks::Range::exactly(*options.delegates);
  if (options.no_fallback) expected.fallback.emplace();
  expected.ignore_quantize = expected.ignore_quantize || options.ignore_quantize;
  add_names(expected.forbidden, options.forbidden);
  add_names(expected.required, options.required);
  expected.structure = expected.structure || expected.is_empty();
  return expected;
}

}  // namespace

CheckResult check(const Model& model, const CheckOptions& options) {
  const Expectations expected = expectations_of(options);
  CheckResult result;
  checks::Findings& findings = result.findings;
  if (expected.structure) checks::check_structure(findings, model);
  // What holds of half a graph says nothing of the whole.
  for (const Diagnostic& diagnostic : model.diagnostics()) {
    if (diagnostic.kind == Diagnostic::Kind::incomplete && !expected.structure)
      findings.push_back(checks::unanswered("structure", "fault", printable(diagnostic.message)));
  }
  const Delegation delegation(model);
  checks::check_delegation(findings, model, delegation, expected);
  checks::check_operators(findings, model, delegation, expected);
  checks::check_types(findings, model, expected);
  checks::check_budgets(findings, model, delegation, expected);
  for (const Finding& finding : findings)
    result.outcome = std::max(result.outcome, finding.outcome);
  return result;
}

}  // namespace irlens
