#include "diff/wording/totals.h"

#include <algorithm>
#include <map>

#include "analysis/cost/macs_formula.h"
#include "analysis/cost/tally_text.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "model/entry_graphs.h"
#include "shapes/infer_shapes.h"

namespace irlens::diffing {
namespace {

struct Totals {
  explicit Totals(const Model& compared) {
    // Models are compared as their files state them, but counting needs every shape.
    const std::optional<Model> inferred = with_missing_shapes(compared);
    const Model& model = inferred ? *inferred : compared;
    const Statistics statistics(model, {});
    all = statistics.total;
    delegated = statistics.in_delegates.nodes;
    if (const MacsFormula symbolic(model, {}, statistics.work_gaps); symbolic.is_whole)
      formula = symbolic.text;
    count_elements(model);
  }

  // Of all values, the commonest first.
  void count_elements(const Model& model) {
    const std::vector<bool> in_view = graphs_in_view(model);
    std::map<ElementType, std::size_t> counts;
    for (const Value& value : model.values()) {
      const Type& type = value.tensor != TensorId::none ? model[value.tensor].type : value.type;
      if (in_view[row(value.graph)] && type.element != ElementType::unknown) ++counts[type.element];
    }
    std::vector<std::pair<ElementType, std::size_t>> sorted(counts.begin(), counts.end());
    std::ranges::stable_sort(sorted, std::greater(),
                             [](const auto& entry) { return entry.second; });
    for (const auto& [element, count] : sorted) elements.emplace_back(to_string(element));
  }

  std::string operators() const {
    return concat(with_commas(all.nodes),
                  delegated > 0 ? concat(" (and ", with_commas(delegated), " in delegates)") : "");
  }
  std::string macs() const { return formula.empty() ? macs_figure(all) : printable(formula); }

  Tally all;
  std::uint64_t delegated = 0;
  std::string formula;
  std::vector<std::string> elements;
};

}  // namespace

std::string totals_text(const Diff& diff) {
  const Totals a(*diff.a);
  const Totals b(*diff.b);
  const auto line = [](std::string_view label, const std::string& before, const std::string& after,
                       std::string_view if_empty) {
    return concat(label, before.empty() ? if_empty : before, " → ",
                  after.empty() ? if_empty : after, '\n');
  };
  constexpr std::size_t kLongestFormula = 40;
  const std::string macs = std::max(a.formula.size(), b.formula.size()) <= kLongestFormula
                               ? line("MACs       ", a.macs(), b.macs(), "0")
                           : a.formula == b.formula
                               ? "MACs       the same formula; --dim gives numbers\n"
                               : "MACs       depend on symbolic sizes; --dim gives numbers\n";
  return concat(line("Operators  ", a.operators(), b.operators(), "0"),
                line("Weights    ", weights_figure(a.all), weights_figure(b.all), "0 B"),
                line("Types      ", join(a.elements, ", "), join(b.elements, ", "), "?"), macs,
                '\n');
}

void write_totals(JsonWriter& json, const Diff& diff) {
  const std::array both{Totals(*diff.a), Totals(*diff.b)};
  const auto write = [&](std::string_view key, auto figure) {
    json.key(key).array(both, [&](const Totals& totals) { json.value(figure(totals)); });
  };
  const auto if_exact = [](std::uint64_t number, std::uint64_t lacking) {
    return lacking == 0 ? std::optional(number) : std::nullopt;
  };
  json.object([&] {
    write("operators", [](const Totals& each) { return each.all.nodes; });
    write("operators_in_delegates", [](const Totals& each) { return each.delegated; });
    write("weight_bytes", [&](const Totals& each) {
      return if_exact(each.all.weight_bytes, each.all.unknown_weights);
    });
    write("macs",
          [&](const Totals& each) { return if_exact(each.all.macs, each.all.nodes_without_macs); });
    json.key("element_types").array(both, [&](const Totals& totals) {
      json.array(totals.elements, [&](const std::string& name) { json.value(name); });
    });
  });
}

}  // namespace irlens::diffing
