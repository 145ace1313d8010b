#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "irlens/model.h"

namespace irlens {

/// With no expectations at all, a check is of the model's structure.
struct CheckOptions {
  std::optional<std::filesystem::path> expect;  ///< An expectation file.
  std::optional<std::string> expect_text;       ///< The same TOML, in place of a file.
  // These go before what the file says, or add to its lists.
  std::optional<unsigned> delegates;
  bool no_fallback = false;
  bool ignore_quantize = false;
  // Operators in any usual spelling, whole or shortened, globs, or lists of those with commas.
  std::vector<std::string> forbidden;
  std::vector<std::string> required;
};

/// From best to worst. The numbers are the command's exit codes.
enum class Outcome : std::uint8_t { passed, failed, unanswered };

struct Finding {
  Outcome outcome = Outcome::passed;
  std::string check;    ///< The expectation's key, such as `fallback`.
  std::string subject;  ///< The operator, backend or graph, if it is about one.
  std::string message;
  std::string expected;  ///< For counts and budgets: `2`, `1..3`, `1..` or `..3`.
  std::optional<std::uint64_t> actual;
  std::vector<NodeId> nodes;
  std::string note;  ///< Why a pass may mean less than it seems to.
  /// For a budget that is exceeded: a printable line for each of the largest parts.
  std::vector<std::string> contributors;
};

struct CheckResult {
  Outcome outcome = Outcome::passed;  ///< The worst of its findings.
  std::vector<Finding> findings;      ///< Those that passed too.
};

/// Throws Error for expectations that are missing, misspelt or empty.
CheckResult check(const Model& model, const CheckOptions& options = {});

/// Writes `options.expect` from the model. Of an existing file, only the counts and signatures that
/// no longer hold change.
void update_expectations(const Model& model, const CheckOptions& options);

enum class ReportFormat : std::uint8_t { text, json, junit, markdown };

struct ReportOptions {
  ReportFormat format = ReportFormat::text;
  std::string name;  ///< What to call the model in JUnit XML and Markdown.
};

std::string report(const Model& model, const CheckResult& result,
                   const ReportOptions& options = {});

/// JUnit XML for a check that could not be made, as when the model does not open.
std::string junit_error(std::string_view message, std::string_view name);

}  // namespace irlens
