#include <algorithm>
#include <set>

#include "analysis/delegation/delegation.h"
#include "base/json_writer.h"
#include "base/markdown.h"
#include "base/markup.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "irlens/check.h"
#include "render/text/delegation_report.h"

namespace irlens {
namespace {

// Indexed by Outcome.
constexpr std::string_view kOutcomes[] = {"passed", "failed", "unanswered"};

std::size_t count_of(const CheckResult& result, Outcome outcome) {
  return std::ranges::count(result.findings, outcome, &Finding::outcome);
}

// Where the finding's nodes come from. A fault's message already names its node, so that is listed
// again only if it has a location.
std::string details(const Model& model, const Finding& finding) {
  std::string lines;
  for (const std::string& line : finding.contributors) append(lines, "    ", line, '\n');
  if (!lines.empty()) return lines;
  const auto has_source = [&](NodeId id) { return !location_text(model, model[id]).empty(); };
  if (finding.check == "structure" && std::ranges::none_of(finding.nodes, has_source)) return {};
  return render::node_lines(model, finding.nodes);
}

std::string as_text(const Model& model, const CheckResult& result) {
  std::string out;
  std::set<std::string> shown_causes;  // One cause may leave many checks unanswered.
  for (const Finding& finding : result.findings) {
    if (!finding.note.empty()) append(out, "note: ", finding.note, '\n');
    if (finding.outcome == Outcome::passed ||
        (finding.outcome == Outcome::unanswered &&
         !shown_causes.insert(finding.check + finding.message).second))
      continue;
    append(out,
           finding.outcome == Outcome::failed ? "" : concat("cannot check ", finding.check, ": "),
           finding.message, '\n', details(model, finding));
  }
  const std::size_t total = result.findings.size();
  if (result.outcome == Outcome::passed)
    return concat(
        out, "passed: ", total == 1 ? result.findings[0].message : counted(total, "check"), '\n');
  std::vector<std::string> counts;
  for (const Outcome outcome : {Outcome::failed, Outcome::unanswered, Outcome::passed}) {
    if (const std::size_t count = count_of(result, outcome); count > 0)
      counts.push_back(concat(with_commas(count), ' ', kOutcomes[row(outcome)]));
  }
  return concat(out, counted(total, "check"), ": ", join(counts, ", "), '\n');
}

std::string as_json(const Model& model, const CheckResult& result) {
  JsonWriter json;
  json.object([&] {
    json.field("outcome", kOutcomes[row(result.outcome)]);
    json.key("checks").records(result.findings, [&](const Finding& finding) {
      json.field("outcome", kOutcomes[row(finding.outcome)]);
      json.field("check", finding.check);
      json.field("subject", finding.subject);
      json.field("message", finding.message);
      finding.expected.empty() ? json.key("expected").null()
                               : json.field("expected", finding.expected);
      finding.note.empty() ? json.key("note").null() : json.field("note", finding.note);
      json.field("actual", finding.actual);
      if (!finding.contributors.empty()) {
        json.key("contributors").array(finding.contributors, [&](const std::string& line) {
          json.value(line);
        });
      }
      render::write_nodes(
          json.key("nodes"), model,
          finding.outcome == Outcome::passed ? std::vector<NodeId>() : finding.nodes);
    });
  });
  return json.finish();
}

template <class Details>
std::string as_junit(const CheckResult& result, std::string_view name, Details details_of) {
  const std::string suite = escaped_markup(printable(name.empty() ? "irlens" : name));
  const std::string counts = concat(" tests=\"", result.findings.size(), "\" failures=\"",
                                    count_of(result, Outcome::failed), "\" errors=\"",
                                    count_of(result, Outcome::unanswered), '"');
  std::string out = concat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites", counts,
                           ">\n<testsuite name=\"", suite, '"', counts, ">\n");
  std::map<std::string, unsigned> title_counts;
  for (const Finding& finding : result.findings) {
    // CI services merge test cases of one name.
    std::string title =
        concat(finding.check, finding.subject.empty() ? "" : " ", printable(finding.subject));
    if (const unsigned number = ++title_counts[title]; number > 1) append(title, ' ', number);
    append(out, "<testcase classname=\"", suite, "\" name=\"", escaped_markup(title), "\">");
    if (finding.outcome != Outcome::passed) {
      const std::string_view tag = finding.outcome == Outcome::failed ? "failure" : "error";
      append(out, '<', tag, " message=\"", escaped_markup(finding.message), "\">",
             escaped_markup(concat(finding.message, '\n', details_of(finding))), "</", tag, '>');
    }
    if (!finding.note.empty())
      append(out, "<system-out>", escaped_markup(finding.note), "</system-out>");
    out += "</testcase>\n";
  }
  return out + "</testsuite>\n</testsuites>\n";
}

}  // namespace

std::string report(const Model& model, const CheckResult& result, const ReportOptions& options) {
  if (options.format == ReportFormat::json) return as_json(model, result);
  if (options.format == ReportFormat::text) return as_text(model, result);
  if (options.format == ReportFormat::markdown) {
    constexpr std::string_view kVerdicts[] = {"**Passed:**", "**Failed:**", "**Unanswered:**"};
    return markdown_report(concat(kVerdicts[row(result.outcome)], " irlens check of ",
                                  options.name.empty() ? "the model" : markdown_code(options.name)),
                           as_text(model, result));
  }
  return as_junit(result, options.name,
                  [&](const Finding& finding) { return details(model, finding); });
}

std::string junit_error(std::string_view message, std::string_view name) {
  return as_junit({Outcome::unanswered, {{Outcome::unanswered, "check", {}, printable(message)}}},
                  name, [](const Finding&) { return ""; });
}

}  // namespace irlens
