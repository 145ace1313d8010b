#include "diff/facts.h"

#include <memory>
#include <utility>

#include "dialects/fusion_parameters.h"
#include "model/metadata_keys.h"

namespace irlens::diffing {

Difference as_difference(Facts facts) {
  const Difference::Kind kind = facts.kind;
  return {.kind = kind, .facts = std::make_shared<const Facts>(std::move(facts))};
}

std::vector<Difference> as_differences(std::vector<Facts> all) {
  std::vector<Difference> differences;
  differences.reserve(all.size());
  for (Facts& facts : all) differences.push_back(as_difference(std::move(facts)));
  return differences;
}

const Facts& facts_of(const Difference& difference) {
  static const Facts blank;
  return difference.facts ? *difference.facts : blank;
}

bool is_quantization(const Subject& subject) {
  return subject.property == Property::metadata && subject.name == keys::kQuantization;
}

Category category_of(const Facts& facts) {
  const auto is_computed = [&](int side) {
    const auto* source = facts.state<Source>(side);
    return facts.kind == Difference::Kind::constant && source != nullptr && source->is_computed;
  };
  if (facts.subject.property == Property::attribute && names_tactic(facts.subject.name))
    return Category::tactic;
  if (facts.kind == Difference::Kind::operand) return Category::rewired;
  if (is_quantization(facts.subject) || facts.largest_error()) return Category::numbers;
  if (is_computed(0) && !facts.is_absent(1)) return Category::became_constant;
  if (is_computed(1) && !facts.is_absent(0)) return Category::became_computed;
  return facts.only_element_type ? Category::element_type : Category::exact;
}

}  // namespace irlens::diffing
