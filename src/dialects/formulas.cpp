#include "dialects/formulas.h"

#include <algorithm>
#include <map>
#include <string>

#include "base/strings.h"

namespace irlens::dialects {
namespace {

constexpr Work kNoFormula{.missing = Work::Missing::formula};

constexpr unsigned kBothFactors = 0b11;

struct EinsumAxis {
  Count size = 1;
  unsigned factors = 0;  // A bit for each in which it is longer than 1.
};

// An axis is keyed by its letter. An axis under an ellipsis is keyed by its negative position from
// the end of the ellipsis.
bool add_axes(std::map<std::int64_t, EinsumAxis>& axes, std::string_view term, const Type& type,
              unsigned factor) {
  const std::size_t dots = term.find("...");
  const auto letters = std::ssize(term) - (dots == std::string_view::npos ? 0 : 3);
  const auto unlettered = std::ssize(type.dims) - letters;
  if (unlettered < 0 || (unlettered > 0 && dots == std::string_view::npos)) return false;
  std::vector<std::int64_t> keys;
  for (std::size_t i = 0; i < term.size(); ++i) {
    if (term[i] != '.') keys.push_back(static_cast<unsigned char>(term[i]));
    if (i != dots) continue;
    for (std::int64_t position = -unlettered; position < 0; ++position) keys.push_back(position);
  }
  if (keys.size() != type.dims.size()) return false;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (type.dims[i].size == 1) continue;
    axes[keys[i]].size = extent(type, static_cast<std::int64_t>(i))
                             .otherwise(axes[keys[i]].factors != 0 ? axes[keys[i]].size : Count());
    axes[keys[i]].factors |= factor;
  }
  return true;
}

}  // namespace

Work no_formula(const Call& /*call*/) { return kNoFormula; }

Work hidden_work(const Call& /*call*/) { return {.missing = Work::Missing::contents}; }

Count weights_per_channel(const Type& image, Count weights, Count channels) {
  return elements(image) * (weights / channels);
}

Work matrix_product(const Type& result, const Type& a, std::optional<std::int64_t> is_a_swapped,
                    const Type& b, std::optional<std::int64_t> is_b_swapped) {
  if (!is_a_swapped || !is_b_swapped) return kNoFormula;
  const Count from_a = extent(a, *is_a_swapped != 0 && a.dims.size() > 1 ? -2 : -1);
  const Count from_b = extent(b, *is_b_swapped != 0 || b.dims.size() == 1 ? -1 : -2);
  return elements(result) * from_a.otherwise(from_b);
}

Work contraction(const Type& result, const Type& factor,
                 const std::optional<std::vector<std::int64_t>>& axes) {
  if (!axes) return kNoFormula;
  Count count = elements(result);
  for (const std::int64_t axis : *axes) count = count * extent(factor, axis);
  return count;
}

// With three factors the work depends on the order in which a runtime takes them. An axis that
// only one factor has, and the result has not, is summed before anything is multiplied.
Work einsum(std::string_view equation, std::span<const Type* const> operands) {
  if (operands.size() == 1 && operands[0]->kind != Type::Kind::sequence && !equation.empty() &&
      equation.find(',') == std::string_view::npos)
    return Count(0);
  if (operands.size() != 2 || equation.empty()) return kNoFormula;
  std::string text(equation);
  std::erase(text, ' ');
  std::string_view result = text;
  std::string_view terms = take_until(result, "->");
  const bool is_implicit = terms.size() == text.size();
  std::map<std::int64_t, EinsumAxis> axes;
  for (unsigned i = 0; i < 2; ++i) {
    if (!operands[i]->ranked) return Count();
    if (!add_axes(axes, take_until(terms, ","), *operands[i], 1U << i)) return kNoFormula;
  }
  Count product = 1;
  for (const auto& [key, axis] : axes) {
    const char letter = key < 0 ? '.' : static_cast<char>(key);
    const bool is_kept = is_implicit ? key < 0 || std::ranges::count(text, letter) == 1
                                     : result.find(letter) != std::string_view::npos;
    if (is_kept || axis.factors == kBothFactors) product = product * axis.size;
  }
  return product;
}

Work einsum_of_inputs(const Call& call) {
  std::vector<const Type*> operands;
  operands.reserve(call.node.inputs.size());
  for (std::size_t i = 0; i < call.node.inputs.size(); ++i) operands.push_back(&call.input(i));
  return einsum(call.text("equation"), operands);
}

Work recurrent(const Call& call, std::initializer_list<std::size_t> weights) {
  Count each_step = 0;
  for (const std::size_t i : weights) {
    if (call.has_input(i)) each_step = each_step + elements(call.input(i));
  }
  return elements_without(call.input(0), -1) * (each_step.is(0) ? Count() : each_step);
}

Count attention(const Type& query, const Type& result, Count keys) {
  // The queries may be broadcast, so the result tells how many there are.
  return elements_without(result, -1) * (extent(query, -1) + extent(result, -1)) * keys;
}

}  // namespace irlens::dialects
