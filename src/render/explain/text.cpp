#include <utility>

#include "analysis/cost/ranking.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "model/failure_site.h"
#include "model/names.h"
#include "model/source_lines.h"
#include "render/explain/facts.h"
#include "render/explain/forms.h"
#include "render/text/listing.h"
#include "render/text/table.h"

namespace irlens::render {
namespace {

constexpr std::size_t kLabelWidth = 13;

// Two columns: a label, and any number of lines beside it.
class Sheet {
 public:
  explicit Sheet(bool colour) : colour_(colour) {}

  void add(std::string_view label, std::string_view lines) {
    if (lines.empty()) lines = "none";
    while (!lines.empty()) {
      paint(out_, label, Ink::heading, colour_);
      out_.append(kLabelWidth - std::exchange(label, "").size(), ' ') += take_until(lines, "\n");
      end_line(out_);
    }
  }
  void add(std::string_view label, const Table& table) {
    std::string lines;
    table.write(lines, "", colour_);
    add(label, lines);
  }
  std::string finish() { return std::move(out_); }

 private:
  bool colour_;
  std::string out_;
};

void add_fact(Sheet& sheet, const Fact& fact, bool colour) {
  if (!fact.columns.empty()) {
    Table table(fact.columns);
    for (const Fact::Line& line : fact.lines) table.add(line.cells);
    sheet.add(fact.label, table);
    return;
  }
  std::string text(fact.lines.empty() ? fact.otherwise : "");
  for (const Fact::Line& line : fact.lines) {
    paint(text, line.cells[0], line.is_stressed ? Ink::heading : Ink::plain, colour);
    text += '\n';
  }
  sheet.add(fact.label, text);
}

Table series_table(const Model& model, Subject subject, const ShownSeries& shown) {
  Table table({{}, kNumber, {Ink::dim}});
  for (const Series* series : shown.series) {
    const Figure figure = ShownSeries::figure_of(*series, subject);
    const Figure whole = total(model, *series);
    std::string note;
    if (figure.is_partial) {
      note = concat("`irlens stats --series ", series->name, "` says why it is not known");
    } else if (figure.number && whole.number && has_shares(*series)) {
      note = concat(share_text(*figure.number, *whole.number), " of ", series->text(whole));
    }
    table.add({name_cell(series->title), figure.is_empty() ? "-" : series->text(figure), note});
  }
  return table;
}

void add_subject(Sheet& sheet, const Model& model, Subject subject, const ShownSeries& shown,
                 bool colour) {
  for (const Fact& fact : facts_about(model, subject)) add_fact(sheet, fact, colour);
  if (!shown.series.empty()) sheet.add("Series", series_table(model, subject, shown));
  sheet.add("Listing", listing_around(model, subject, shown, colour));
}

}  // namespace

std::string subject_text(const Model& model, Subject subject, const ShownSeries& shown,
                         bool colour) {
  Sheet sheet(colour);
  add_subject(sheet, model, subject, shown, colour);
  return sheet.finish();
}

std::string lines_text(const Model& model, std::span<const SourceLine> lines,
                       const ShownSeries& shown, bool colour) {
  std::string out;
  for (const auto& [frame, nodes] : lines) {
    if (!out.empty()) out += '\n';
    paint(
        out,
        concat(printable(frame->file), ':', frame->line, " makes ", counted(nodes.size(), "node")),
        Ink::heading, colour);
    append(out, '\n', printable_lines(frame->code, "    "), '\n');
    std::vector<Column> columns{{Ink::dim}, {Ink::op}, {}, {Ink::type, false, kMostTypeWidth},
                                {},         {Ink::dim}};
    columns.insert(columns.begin() + 1, shown.series.size(), kNumber);
    Table table(columns);
    std::vector<std::string> headings{""};
    for (const Series* series : shown.series) headings.push_back(name_cell(series->title));
    if (!shown.series.empty()) table.add_heading(headings);
    for (const NodeId id : nodes) {
      const Node& node = model[id];
      std::string types;
      append_joined(types, node.outputs, ", ", [&](ValueId result) {
        types += result == ValueId::none ? "_" : to_string(model[result].type);
      });
      const Frame& own = *source_frame(model, node);
      const bool is_here = own.file == frame->file && own.line == frame->line;
      std::vector<std::string> cells{node_address(model, id)};
      for (const Series* series : shown.series) cells.push_back(series->text((*series)[id]));
      cells.insert(cells.end(),
                   {printable(shown_op(node)), printable(node.name), types,
                    node.scope == ScopeId::none ? "" : printable(model[node.scope].path),
                    is_here ? "" : concat("by way of ", printable(file_and_line(own)))});
      table.add(std::move(cells));
    }
    table.write(out, "", colour);
  }
  return out;
}

std::string failure_text(const Model& model, Attributes failure, const ShownSeries& shown,
                         bool colour) {
  Sheet sheet(colour);
  const auto add_text = [&](std::string_view label, std::string_view key) {
    const auto* text = find<std::string_view>(failure, key);
    if (text != nullptr && !text->empty()) sheet.add(label, printable_lines(*text));
  };
  const auto add_list = [&](std::string_view label, std::string_view key) {
    for (const AttributeValue& item : list_items(failure, key)) {
      if (const auto* text = item.as<std::string_view>())
        sheet.add(std::exchange(label, ""), printable(*text));
    }
  };
  add_text("Error", "error");
  if (const auto site = find_failure_site(model)) {
    add_subject(sheet, model, *site, shown, colour);
  } else {
    sheet.add("Node", "not known");
  }
  add_text("Traceback", "traceback");
  add_list("Attached", "attachments");
  add_list("Not written", "problems");
  return sheet.finish();
}

}  // namespace irlens::render
