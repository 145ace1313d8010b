#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/delegation/delegation.h"
#include "analysis/select/operator_pattern.h"
#include "irlens/check.h"

namespace irlens::checks {

/// Why the operators that went into some delegates, or those that their backends made, are unknown.
std::string source_is_hidden(const Model& model, const Delegation& delegation);
std::string payload_is_hidden(const Model& model, const Delegation& delegation);

/// Looks for reasons not to trust a pattern that matched nothing: it may be misspelt, or the model
/// may hide the operators that it looks for.
class PatternDoubts {
 public:
  PatternDoubts(const Model& model, const Delegation& delegation,
                std::span<const OperatorName> names);

  /// For a pattern that matched none of the names. Leaves the finding as it is, adds a note to it,
  /// or makes it unanswered.
  void review_spelling(Finding& finding, const OperatorPattern& pattern);
  /// Makes the finding unanswered if the operator may be in a part that the model does not show.
  void review_visibility(Finding& finding, const OperatorPattern& pattern);

 private:
  // The operators that the model's format can hold, as the dialects list them.
  struct Vocabulary {
    explicit Vocabulary(const Model& model);

    std::vector<OperatorUse> uses;
    std::vector<OperatorName> source;
    std::vector<OperatorName> backends;
  };

  const Vocabulary& vocabulary();
  bool is_for_backends(const OperatorPattern& pattern);
  std::string why_malformed(const OperatorPattern& pattern) const;
  std::string why_other_dialect(const OperatorPattern& pattern);
  std::string why_misspelt(const OperatorPattern& pattern);
  std::string why_hidden(const OperatorPattern& pattern);

  const Model& model_;
  const Delegation& delegation_;
  std::span<const OperatorName> names_;
  std::optional<Vocabulary> vocabulary_;
  std::optional<NodeId> call_without_body_;
};

}  // namespace irlens::checks
