#include "render/text/series_report.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "analysis/cost/ranking.h"
#include "analysis/cost/series_groups.h"
#include "base/format.h"
#include "base/strings.h"
#include "model/names.h"
#include "render/text/module_rows.h"
#include "render/text/table.h"

namespace irlens::render {
namespace {

constexpr std::size_t kMostOperatorRows = 15;
constexpr std::string_view kNoModule = "(no module)";

bool adds_up(Fold fold) { return fold == Fold::sum || fold == Fold::ratio; }

std::vector<ScopeId> modules_with_figures(const Model& model, const SeriesGroups& groups) {
  return modules_in_order(model,
                          [&](ScopeId id) { return !groups.modules[row(id)].figure.is_empty(); });
}

void write_series_number(JsonWriter& json, std::optional<double> number) {
  if (!number) return json.null();
  if (!std::isfinite(*number)) return json.value(formatted("{}", *number));
  if (is_whole_number(*number)) return json.value(static_cast<std::int64_t>(*number));
  json.value(*number);
}

}  // namespace

SeriesReport::SeriesReport(const Model& model, SeriesTable& table, const Series& whole,
                           const Selection& selection)
    : model_(model), series_(table.selected_part(whole, selection)) {
  // A picture marks where such numbers are largest, but a table is there to add them up.
  if (series_.is_fold_assumed) series_.fold = Fold::sum;
  ranked_ = ranked_nodes(model, series_);
  total_ = total(model, series_);
  Series refolded = whole;
  refolded.fold = series_.fold;
  whole_ = total(model, refolded);
  // A selection in another stage or optimization profile can exceed the one that the whole counts.
  has_shares_ = has_shares(refolded) && whole_.number && total_.number <= whole_.number;
  if (whole.name != "time" || whole.unit != units::kMilliseconds) return;
  for (const char* name : {"macs_per_second", "bytes_per_second"}) {
    const Series* rate = table.find(name);
    if (rate == nullptr ||
        std::ranges::none_of(rate->nodes, [](const Figure& each) { return each.number > 0; }))
      continue;
    Series part = table.selected_part(*rate, selection);
    SeriesGroups groups(model, part);
    rates_.emplace_back(std::move(part), std::move(groups));
  }
}

SeriesReport::RateOf SeriesReport::rate_of_node(NodeId id) {
  return [id](const Series& rate, const SeriesGroups&) { return rate[id]; };
}

SeriesReport::RateOf SeriesReport::rate_of_operator(const std::string& name) {
  return [name](const Series&, const SeriesGroups& groups) {
    const auto found = std::ranges::find(groups.operators, name, &SeriesGroups::Operator::name);
    return found == groups.operators.end() ? Figure() : found->figure;
  };
}

SeriesReport::RateOf SeriesReport::rate_of_module(ScopeId id) {
  return [id](const Series&, const SeriesGroups& groups) { return groups.modules[row(id)].figure; };
}

Table SeriesReport::table_with(std::initializer_list<Column> others) const {
  std::vector<Column> columns(2 + rates_.size(), kNumber);
  columns.insert(columns.end(), others);
  return Table(std::move(columns));
}

std::vector<std::string> SeriesReport::cells(const Figure& figure, std::vector<std::string> others,
                                             const RateOf& rate_of) const {
  for (const auto& [rate, groups] : std::views::reverse(rates_)) {
    const Figure own = rate_of ? rate_of(rate, groups) : Figure();
    others.insert(others.begin(), own.number == 0 ? "-" : rate.text(own));
  }
  const std::string text = series_.text(figure);
  const bool shows_share = has_shares_ && figure.number && text != "?";
  others.insert(others.begin(),
                {text.empty() ? "-" : text,
                 shows_share ? share_text(*figure.number, whole_.number.value_or(0)) : ""});
  return others;
}

std::vector<std::string> SeriesReport::heading(std::vector<std::string> others) const {
  for (const auto& [rate, groups] : std::views::reverse(rates_))
    others.insert(others.begin(), rate.title);
  others.insert(others.begin(), {name_cell(series_.title), has_shares_ ? "Share" : ""});
  return others;
}

std::string SeriesReport::total_label() const {
  constexpr std::string_view kLabels[] = {"Total", "Largest", "Smallest", "Overall"};
  return std::string(kLabels[row(series_.fold)]);
}

std::vector<std::string> SeriesReport::summary_cells() const {
  if (total_.is_empty()) return {name_cell(series_.title), "none"};
  const bool is_all_on_ranked_nodes = !total_.is_partial && series_.unassigned.empty();
  const char* noun = series_.unit == units::kMilliseconds ? "layer" : "node";
  return {
      name_cell(series_.title),
      concat(series_.fold == Fold::sum ? "" : lowercase(total_label()) + ' ', series_.text(total_),
             is_all_on_ranked_nodes ? " in " + counted(ranked_.size(), noun) : "")};
}

void SeriesReport::write_footnotes(std::string& out, bool colour) const {
  if (!series_.method.empty())
    write_footnote(out, concat(series_.title, ": ", series_.method, '.'), colour);
  for (const auto& [rate, groups] : rates_) {
    if (std::ranges::any_of(rate.nodes, &Figure::is_partial) && !rate.gaps.empty())
      write_footnote(out, concat("?: ", rate.gaps[0], '.'), colour);
  }
  for (const std::string& gap : series_.gaps) write_footnote(out, concat("?: ", gap, '.'), colour);
  if (has_shares_ && whole_.is_partial)
    write_footnote(out, "Shares are of the part of the total that is known.", colour);
  if (series_.is_fold_assumed) {
    write_footnote(
        out,
        R"(These numbers are added up. If they should not be, give them a "fold" in the file.)",
        colour);
  }
}

void SeriesReport::write_nodes(std::string& out, std::size_t most_rows, bool colour) const {
  Table table = table_with({{Ink::dim}, {Ink::op}, {}});
  table.add_heading(heading(
      {"Node", "Operator", series_.unit == units::kMilliseconds ? "Slowest layers" : "Name"}));
  std::vector<NodeId> others;
  for (std::size_t rows = 0; const NodeId id : ranked_) {
    const bool adds_nothing = adds_up(series_.fold) && series_[id].number == 0;
    if (adds_nothing || rows == most_rows) {
      others.push_back(id);
      continue;
    }
    ++rows;
    table.add(cells(
        series_[id],
        {node_address(model_, id), name_cell(shown_op(model_[id])), name_cell(model_[id].name)},
        rate_of_node(id)));
  }
  if (!others.empty())
    table.add(cells(series_.fold_over(others), {"", "", counted(others.size(), "other node")}));
  if (const std::size_t unknown = unknown_nodes(model_, series_).size(); unknown > 0)
    table.add(cells({.is_partial = true}, {"", "", counted(unknown, "node") + " not known"}));
  for (const auto& [name, figure] : series_.unassigned) table.add(cells(figure, {"", "", name}));
  table.add_heading(cells(total_, {"", "", total_label()}));
  table.write(out += '\n', "", colour);
  write_footnotes(out, colour);
}

void SeriesReport::write_ranked_groups(std::string& out,
                                       const std::vector<SeriesGroups::Operator>& groups,
                                       bool are_lines, bool colour) const {
  if (groups.empty()) return;
  Table table = table_with({kNumber, {are_lines ? Ink::plain : Ink::op}});
  std::vector<std::string> titles = heading({"Nodes", are_lines ? "Source line" : "Operator"});
  if (are_lines) std::fill_n(titles.begin() + 2, rates_.size(), "");
  table.add_heading(titles);
  SeriesGroups::Operator others;
  for (std::size_t rows = 0; const auto& [name, nodes, figure] : groups) {
    const bool adds_nothing = adds_up(series_.fold) && figure.number == 0 && !figure.is_partial;
    if (adds_nothing || rows == kMostOperatorRows) {
      others.nodes += nodes;
      others.figure.add(figure, series_.fold);
      continue;
    }
    ++rows;
    table.add(cells(figure, {with_commas(nodes), name_cell(name)},
                    are_lines ? RateOf() : rate_of_operator(name)));
  }
  if (others.nodes > 0) table.add(cells(others.figure, {with_commas(others.nodes), "(others)"}));
  table.write(out += '\n', "", colour);
}

void SeriesReport::write_groups(std::string& out, bool colour) const {
  const SeriesGroups groups(model_, series_);
  write_ranked_groups(out, groups.operators, false, colour);
  write_ranked_groups(out, groups.lines, true, colour);

  std::vector<ScopeId> scopes = modules_with_figures(model_, groups);
  if (scopes.empty()) return;
  const std::size_t dropped = drop_deep_modules(model_, scopes);
  Table modules = table_with({Column()});
  modules.add_heading(heading({"Module"}));
  for (const ScopeId id : scopes) {
    const auto& [figure, guessed_nodes] = groups.modules[row(id)];
    modules.add(cells(figure, {module_cell(model_, id, guessed_nodes > 0)}, rate_of_module(id)));
  }
  if (!groups.no_module.is_empty()) modules.add(cells(groups.no_module, {std::string(kNoModule)}));
  for (const auto& [name, figure] : series_.unassigned) modules.add(cells(figure, {name}));
  modules.add_heading(cells(total_, {total_label()}));
  modules.write(out += '\n', "", colour);
  write_module_footnotes(out, model_, groups.modules[row(ScopeId::root)].guessed_nodes, dropped,
                         colour);
}

void SeriesReport::write_figure(JsonWriter& json, const Figure& figure) const {
  write_figure_fields(json, figure);
  const double whole = has_shares_ ? whole_.number.value_or(0) : 0;
  json.field("share",
             figure.number && whole > 0 ? std::optional(*figure.number / whole) : std::nullopt);
}

void SeriesReport::write_rates(JsonWriter& json, const RateOf& rate_of) const {
  for (const auto& [rate, groups] : rates_)
    write_series_number(json.key(rate.name), rate_of(rate, groups).number);
}

void SeriesReport::write_node(JsonWriter& json, NodeId id) const {
  json.field("node", node_address(model_, id));
  json.field("name", model_[id].name);
  json.field("op", model_[id].op);
}

void SeriesReport::write_fields(JsonWriter& json) const {
  json.field("unit", series_.unit);
  json.field("fold", to_string(series_.fold));
  write_series_number(json.key("total"), total_.number);
  json.field("is_partial", total_.is_partial);
  json.key("lacks").array(series_.gaps, [&](const std::string& gap) { json.value(gap); });

  std::vector<NodeId> nodes = ranked_;
  std::ranges::copy(unknown_nodes(model_, series_), std::back_inserter(nodes));
  json.key("by_node").records(nodes, [&](NodeId id) {
    write_node(json, id);
    write_figure(json, series_[id]);
    write_rates(json, rate_of_node(id));
  });
  json.key("unassigned").records(series_.unassigned, [&](const Series::Unassigned& part) {
    json.field("name", part.name);
    write_figure(json, part.figure);
  });

  const SeriesGroups groups(model_, series_);
  json.key("by_operator").records(groups.operators, [&](const SeriesGroups::Operator& group) {
    json.field("name", group.name);
    json.field("nodes", group.nodes);
    write_figure(json, group.figure);
    write_rates(json, rate_of_operator(group.name));
  });
  if (!series_.method.empty()) {
    json.field("method", series_.method);
    json.key("by_line").records(groups.lines, [&](const SeriesGroups::Operator& group) {
      json.field("name", group.name);
      json.field("nodes", group.nodes);
      write_figure(json, group.figure);
    });
  }
  // The root stands for the nodes outside all modules.
  std::vector<ScopeId> scopes = modules_with_figures(model_, groups);
  if (!scopes.empty() && !groups.no_module.is_empty()) scopes.push_back(ScopeId::root);
  json.key("by_module").records(scopes, [&](ScopeId id) {
    const bool is_root = id == ScopeId::root;
    const auto module = is_root ? SeriesGroups::Module{groups.no_module} : groups.modules[row(id)];
    json.field("name", is_root ? kNoModule : model_[id].path);
    write_figure(json, module.figure);
    if (!is_root) write_rates(json, rate_of_module(id));
    json.field("depth", is_root ? 1 : model_[id].depth);
    json.field("guessed_nodes", module.guessed_nodes);
    if (model_[id].is_discovered()) json.field("discovered", true);
  });
}

void SeriesReport::write_json(JsonWriter& json, const std::vector<SeriesReport>& reports) {
  if (reports.empty()) return;
  for (const SeriesReport& report : reports) {
    const Series& series = report.series_;
    if (series.name != "time" || series.unit != units::kMilliseconds || !report.has_shares_)
      continue;
    json.field("time_ms", report.total_.number);
    json.key("by_time").records(report.ranked_, [&](NodeId id) {
      report.write_node(json, id);
      json.field("time_ms", series[id].number);
    });
  }
  json.key("series").object([&] {
    for (const SeriesReport& report : reports)
      json.key(report.series_.name).object([&] { report.write_fields(json); });
  });
}

std::vector<SeriesReport> series_reports(const Model& model, const PrintOptions& options) {
  SeriesTable table(model, options.data);
  std::vector<SeriesReport> reports;
  for (const Series* series : table.measured_and(options.series)) {
    // A profile may time only a graph that is not in view.
    if (options.series.empty() && !options.data &&
        total(model, *series, options.selection).is_empty())
      continue;
    reports.emplace_back(model, table, *series, options.selection);
  }
  return reports;
}

void write_figure_fields(JsonWriter& json, const Figure& figure) {
  write_series_number(json.key("value"), figure.number);
  json.field("is_partial", figure.is_partial);
}

}  // namespace irlens::render
