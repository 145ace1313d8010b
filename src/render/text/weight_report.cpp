#include "render/text/weight_report.h"

#include <array>
#include <cmath>

#include "analysis/weights/selected_weights.h"
#include "analysis/weights/weight_summary.h"
#include "base/format.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "render/text/table.h"

namespace irlens::render {
namespace {

struct Row {
  const Value* weight;
  WeightSummary summary;
};

std::vector<Row> rows_of(const Model& model, const Selection& selection) {
  std::vector<Row> rows;
  std::vector<TensorId> tensors;
  std::vector<bool> is_listed(model.tensors().size());
  for (const ValueId id : selected_weights(model, selection)) {
    const Value& value = model[id];
    if (value.kind != Value::Kind::weight || is_listed[row(value.tensor)]) continue;
    is_listed[row(value.tensor)] = true;
    rows.push_back({&value});
    tensors.push_back(value.tensor);
  }
  for (std::size_t i = 0; WeightSummary & summary : summarize(model, tensors))
    rows[i++].summary = std::move(summary);
  return rows;
}

std::array<std::pair<std::string_view, double>, 4> figures_of(const Moments& moments) {
  return {{{"least", moments.least},
           {"most", moments.most},
           {"mean", moments.mean},
           {"deviation", moments.deviation()}}};
}

}  // namespace

void write_weights(std::string& out, const Model& model, const Selection& selection, bool colour) {
  Table table({{}, {Ink::type}, kNumber, kNumber, kNumber, kNumber, kNumber, kNumber, {Ink::dim}});
  table.add_heading(
      {"Weight", "Type", "Least", "Most", "Mean", "Deviation", "Zeros", "Not finite"});
  for (const auto& [weight, summary] : rows_of(model, selection)) {
    std::vector<std::string> cells{name_cell(weight->name),
                                   printable(to_string(model[weight->tensor].type))};
    for (const auto& [name, figure] : figures_of(summary))
      cells.push_back(summary.finite > 0 ? formatted("{:.4g}", figure) : "-");
    for (const std::uint64_t count : {summary.zeros, summary.not_finite})
      cells.push_back(summary.unread.empty() ? with_commas(count) : "-");
    cells.push_back(printable(summary.unread));
    table.add(std::move(cells));
  }
  table.write(out += '\n', "", colour);
}

void write_weights(JsonWriter& json, const Model& model, const Selection& selection) {
  json.key("weights").records(rows_of(model, selection), [&](const Row& entry) {
    const WeightSummary& summary = entry.summary;
    json.field("name", entry.weight->name);
    json.field("type", to_string(model[entry.weight->tensor].type));
    if (!summary.unread.empty()) return json.field("unread", summary.unread);
    for (const auto& [name, figure] : figures_of(summary))
      json.field(
          name, summary.finite > 0 && std::isfinite(figure) ? std::optional(figure) : std::nullopt);
    json.field("zeros", summary.zeros);
    json.field("not_finite", summary.not_finite);
  });
}

}  // namespace irlens::render
