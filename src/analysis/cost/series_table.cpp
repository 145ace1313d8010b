#include "analysis/cost/series_table.h"

#include <algorithm>

#include "analysis/cost/costs.h"
#include "analysis/cost/data_file.h"
#include "analysis/cost/measurements.h"
#include "base/fail.h"
#include "base/strings.h"
#include "base/suggest.h"
#include "base/unicode.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"
#include "model/value_errors.h"
#include "profiles/stored_profile.h"

namespace irlens {

namespace {

void fill_time(Series& series, Costs& costs) {
  fill_measured(series, costs.model, costs.selection, keys::kTime);
}
void fill_cycles(Series& series, Costs& costs) {
  fill_measured(series, costs.model, costs.selection, keys::kCycles);
}
void fill_error(Series& series, Costs& costs) {
  fill_value_errors(series, costs.model, costs.selection);
}
bool has_times(const Model& model) { return has_measured(model, keys::kTime); }
bool has_cycles(const Model& model) { return has_measured(model, keys::kCycles); }

constexpr std::string_view kProfileAdvice = "add a profile with --profile";
constexpr std::string_view kCompareAdvice =
    "`irlens compare -o FILE.json` writes a model that has it";

struct SeriesRow {
  std::string_view name;
  std::string_view title;
  std::string_view unit;
  Fold fold;
  FillSeries* fill;
  // Only for a series that is measured in a run: whether a model has it, and how to add it.
  bool (*is_present)(const Model&) = nullptr;
  std::string_view advice;
  bool is_shown_unasked = false;
};

constexpr SeriesRow kSeriesRows[] = {
    {"time", "Time", units::kMilliseconds, Fold::sum, fill_time, has_times, kProfileAdvice, true},
    {"cycles", "Cycles", units::kCycles, Fold::sum, fill_cycles, has_cycles,
     "add Vela's estimate with --profile", true},
    {"relative_error", "Relative error", "", Fold::max, fill_error, has_value_errors,
     kCompareAdvice, true},
    {"largest_error", "Largest error", "", Fold::max, fill_error, has_value_errors, kCompareAdvice},
    {"cosine", "Cosine", "", Fold::min, fill_error, has_value_errors, kCompareAdvice},
    {"sqnr", "SQNR", "dB", Fold::min, fill_error, has_value_errors, kCompareAdvice},
    {"macs", "MACs", units::kMacs, Fold::sum, fill_macs},
    {"weight_bytes", "Weight bytes", units::kBytes, Fold::sum, fill_weight_bytes},
    {"activation_bytes", "Activation bytes", units::kBytes, Fold::sum, fill_activation_bytes},
    {"bytes_read", "Bytes read", units::kBytes, Fold::sum, fill_bytes_read},
    {"bytes_written", "Bytes written", units::kBytes, Fold::sum, fill_bytes_written},
    {"intensity", "Intensity", units::kMacsPerByte, Fold::ratio, fill_intensity},
    {"macs_per_second", "MACs a second", units::kMacsPerSecond, Fold::ratio, fill_macs_per_second,
     has_times, kProfileAdvice},
    {"bytes_per_second", "Bytes a second", units::kBytesPerSecond, Fold::ratio,
     fill_bytes_per_second, has_times, kProfileAdvice},
};

const SeriesRow* find_series_row(std::string_view name) {
  const auto* found = std::ranges::find(kSeriesRows, normal_series_name(name), &SeriesRow::name);
  return found == std::end(kSeriesRows) ? nullptr : found;
}

bool can_give(const Model& model, const SeriesRow& entry) {
  return entry.is_present == nullptr || entry.is_present(model);
}

Series compute_series(const SeriesRow& entry, Costs& costs) {
  const Model& model = costs.model;
  Series series{std::string(entry.name), std::string(entry.title), std::string(entry.unit),
                entry.fold, std::vector<Figure>(model.nodes().size())};
  entry.fill(series, costs);
  if (series.values.empty()) return series;
  Figure inputs;
  for (const ValueId id : value_ids(model)) {
    const NodeId producer = model[id].producer;
    Figure& owner = producer == NodeId::none ? inputs : series.nodes[row(producer)];
    owner.add(series.values[row(id)], series.fold);
  }
  if (!inputs.is_empty() && series.fold == Fold::sum)
    series.unassigned.push_back({"(inputs)", inputs});
  return series;
}

}  // namespace

std::string normal_series_name(std::string_view name) {
  std::string normal = lowercase(name);
  std::ranges::replace_if(normal, [](char c) { return c == '-' || c == ' '; }, '_');
  return normal;
}

SeriesTable::SeriesTable(const Model& model, const std::optional<std::filesystem::path>& data)
    : model_(model) {
  if (!data) return;
  for (Series& series : read_data_file(model, *data)) {
    // The user's series must not hide one of the model's own.
    if (const SeriesRow* entry = find_series_row(series.name); entry && can_give(model, *entry))
      series.title = series.name += " (data)";
    series_.push_back(std::move(series));
  }
  user_series_ = series_.size();
}

std::vector<std::string> SeriesTable::names() const {
  std::vector<std::string> names;
  names.reserve(user_series_ + std::size(kSeriesRows));
  for (std::size_t i = 0; i < user_series_; ++i) names.push_back(series_[i].name);
  for (const SeriesRow& entry : kSeriesRows) {
    if (can_give(model_, entry)) names.emplace_back(entry.name);
  }
  return names;
}

const Series* SeriesTable::find(std::string_view name) {
  auto found = std::ranges::find(series_, name, &Series::name);
  if (found == series_.end()) {
    found = std::ranges::find(series_, normal_series_name(name),
                              [](const Series& series) { return normal_series_name(series.name); });
  }
  if (found != series_.end()) return &*found;
  const SeriesRow* entry = find_series_row(name);
  if (entry == nullptr || !can_give(model_, *entry)) return nullptr;
  static const Selection kEverything;
  if (!costs_) costs_ = std::make_shared<Costs>(model_, kEverything);
  return &series_.emplace_back(compute_series(*entry, *costs_));
}

const Series& SeriesTable::get(std::string_view name) {
  if (const Series* series = find(name)) return *series;
  if (const SeriesRow* entry = find_series_row(name))
    fail("the model has no series {}; {}", in_quotes(entry->name), entry->advice);
  const std::vector<std::string> all = names();
  const std::string hint =
      did_you_mean(name, std::vector<std::string_view>(all.begin(), all.end()));
  fail("there is no series {}; {}", in_quotes(name),
       hint.empty() ? "the model has " + join(all, ", ") : hint);
}

std::vector<const Series*> SeriesTable::measured() { return measured_and({}); }

std::vector<const Series*> SeriesTable::measured_and(std::span<const std::string> names) {
  std::vector<const Series*> chosen;
  const auto choose = [&](const Series* series) {
    if (series != nullptr && std::ranges::find(chosen, series) == chosen.end())
      chosen.push_back(series);
  };
  for (std::size_t i = 0; i < user_series_; ++i) choose(&series_[i]);
  for (const SeriesRow& entry : kSeriesRows) {
    if (entry.is_shown_unasked) choose(find(entry.name));
  }
  for (const std::string& name : names) choose(&get(name));
  return chosen;
}

Series SeriesTable::selected_part(const Series& series, const Selection& selection) const {
  if (selection.is_everything()) return series;
  for (std::size_t i = user_series_; i < series_.size(); ++i) {
    if (&series_[i] != &series) continue;
    Costs costs(model_, selection);
    return compute_series(*find_series_row(series.name), costs);
  }
  Series part = series;
  for (const NodeId id : node_ids(model_)) {
    if (!selection.contains(id)) part.nodes[row(id)] = {};
  }
  return part;
}

}  // namespace irlens
