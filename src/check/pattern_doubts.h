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

/// That a pattern finds nothing proves nothing if it is miswritten, or if the model does not show
/// what it looks for.
class PatternDoubts {
 public:
  PatternDoubts(const Model& model, const Delegation& delegation,
                std::span<const OperatorName> names);

  /// For a pattern that found nothing among the names: leaves the finding as it is, gives it a
  /// note, or makes it unanswered.
  void weigh_spelling(Finding& finding, const OperatorPattern& pattern);
  /// The same, where the names stand for the whole model.
  void weigh_absence(Finding& finding, const OperatorPattern& pattern);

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
  std::string why_miswritten(const OperatorPattern& pattern) const;
  std::string why_foreign(const OperatorPattern& pattern);
  std::string why_misspelt(const OperatorPattern& pattern);
  std::string why_hidden(const OperatorPattern& pattern);

  const Model& model_;
  const Delegation& delegation_;
  std::span<const OperatorName> names_;
  std::optional<Vocabulary> vocabulary_;
  std::optional<NodeId> call_without_body_;
};

}  // namespace irlens::checks
