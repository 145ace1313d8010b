#include "base/strings.h"
#include "base/unicode.h"
#include "check/checks.h"

namespace irlens::checks {

Finding compare_count(std::string_view check, std::string_view subject, std::string_view what,
                      Range expected, std::uint64_t actual) {
  Finding finding{.outcome = expected.contains(actual) ? Outcome::passed : Outcome::failed,
                  .check = std::string(check),
                  .subject = std::string(subject),
                  .message = printable(what),
                  .expected = expected.text(),
                  .actual = actual};
  const bool is_exact = expected.least == expected.most;
  if (actual > expected.most) {
    append(finding.message, " rose from ", is_exact ? "" : "at most ", expected.most, " to ",
           actual);
  } else if (actual < expected.least) {
    append(finding.message, " fell from ", is_exact ? "" : "at least ", expected.least, " to ",
           actual);
  } else {
    append(finding.message, ": ", actual);
  }
  return finding;
}

Finding unanswered(std::string_view check, std::string_view subject, std::string message) {
  return {Outcome::unanswered, std::string(check), std::string(subject), std::move(message)};
}

Finding structure_fault(std::string_view subject, std::string message,
                        const std::vector<NodeId>& nodes, std::string_view what_all_do) {
  if (nodes.size() > 1) append(message, "; ", counted(nodes.size(), "node"), ' ', what_all_do);
  return {.outcome = Outcome::failed,
          .check = "structure",
          .subject = std::string(subject),
          .message = std::move(message),
          .actual = nodes.size(),
          .nodes = nodes};
}

std::string quoted_name(const Value& value) {
  constexpr std::size_t kLongestName = 100;
  return in_quotes(shortened(value.name, kLongestName));
}

}  // namespace irlens::checks
