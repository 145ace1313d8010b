#include "irlens/check.h"

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "check/checks.h"
#include "model/metadata_keys.h"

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
    // A file that says only `structure = false` is useful together with flags.
    const bool has_flags = options.delegates || options.no_fallback || !options.forbidden.empty() ||
                           !options.required.empty();
    if (expected.is_empty() && (options.expect || options.expect_text) &&
        !(has_flags && expected.structure == false))
      fail("nothing is expected, so nothing could fail");
  });
  if (options.delegates) expected.delegates = checks::Range::exactly(*options.delegates);
  if (options.no_fallback) expected.fallback.emplace();
  expected.ignore_quantize = expected.ignore_quantize || options.ignore_quantize;
  add_names(expected.forbidden, options.forbidden);
  add_names(expected.required, options.required);
  if (expected.is_empty()) expected.structure = true;
  return expected;
}

// Returns whether the model was read whole.
bool check_structure(checks::Findings& findings, const Model& model, const Expectations& expected) {
  // A file that lists only its nodes' names is incomplete but not damaged, so its structure is
  // unanswered.
  const bool is_damage = expected.is_only_structure() &&
                         std::ranges::count(model.nodes(), keys::kUnknownOp, &Node::op) == 0;
  for (const Diagnostic& diagnostic : model.diagnostics()) {
    if (diagnostic.kind != Diagnostic::Kind::incomplete) continue;
    findings.push_back({is_damage ? Outcome::failed : Outcome::unanswered, "structure", "fault",
                        printable(diagnostic.message)});
    if (diagnostic.node != NodeId::none) findings.back().nodes = {diagnostic.node};
  }
  const bool is_whole = findings.empty();
  if (expected.structure != false) checks::check_faults(findings, model);
  if (expected.structure != true) return is_whole;
  // In an incomplete model, a node may look dead because its users are missing.
  if (is_whole) checks::check_dead_nodes(findings, model);
  if (findings.empty()) {
    findings.push_back({.check = "structure",
                        .message = "no dangling input, cycle, duplicate, dead node or bad weight"});
  }
  return is_whole;
}

// The missing part of a model could break any check that passed, and could hold a required operator
// that was not found.
void mark_inconclusive_findings(checks::Findings& findings) {
  for (Finding& finding : findings) {
    if (finding.outcome == (finding.check == "required" ? Outcome::failed : Outcome::passed))
      finding = checks::unanswered(finding.check, finding.subject, "part of the model is missing");
  }
}

}  // namespace

CheckResult check(const Model& model, const CheckOptions& options) {
  const Expectations expected = expectations_of(options);
  CheckResult result;
  checks::Findings& findings = result.findings;
  const bool is_whole = check_structure(findings, model, expected);
  const Delegation delegation(model);
  checks::check_delegation(findings, model, delegation, expected);
  checks::check_operators(findings, model, delegation, expected);
  checks::check_types(findings, model, expected);
  checks::check_budgets(findings, model, expected);
  if (!is_whole) mark_inconclusive_findings(findings);
  for (const Finding& finding : findings)
    result.outcome = std::max(result.outcome, finding.outcome);
  return result;
}

}  // namespace irlens
