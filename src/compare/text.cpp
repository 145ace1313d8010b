#include <algorithm>

#include "base/format.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "compare/evidence.h"
#include "model/names.h"
#include "render/text/table.h"

namespace irlens {
namespace {

constexpr std::size_t kCulpritsInFull = 3;
constexpr std::size_t kNoisiestShown = 5;

std::string figure_text(std::optional<double> number) {
  return number ? formatted("{:.2g}", *number) : "?";
}

std::string decibels_text(std::optional<double> sqnr) {
  return !sqnr ? "?" : std::isinf(*sqnr) ? "exact" : formatted("{:.1f} dB", *sqnr);
}

class ComparisonWriter {
 public:
  explicit ComparisonWriter(const RunComparison& comparison)
      : found_(comparison), b_(*comparison.b) {}
  std::string write(bool nodes) &&;

 private:
  void write_culprit(const Culprit& culprit, std::size_t place);
  void write_table(std::string_view title, const std::vector<std::optional<std::size_t>>& rows);
  std::vector<std::optional<std::size_t>> chain_through(std::size_t value) const;
  std::vector<std::optional<std::size_t>> noisiest() const;
  std::string remark_on(std::size_t place) const;
  double relative(std::optional<std::size_t> place) const {
    return place ? found_.values[*place].relative.value_or(HUGE_VAL) : 0;
  }

  const RunComparison& found_;
  const Model& b_;
  std::string out_;
};

void ComparisonWriter::write_culprit(const Culprit& culprit, std::size_t place) {
  constexpr std::size_t kStretchShown = 6;
  const ValueError& error = found_.values[culprit.value];
  append(out_, '\n', place == 0 ? "Culprit" : "Also", culprit.is_guess ? " (a guess)" : "", ": ",
         describe(b_, culprit.node), '\n');
  render::Table facts({{}, {}});
  const auto add = [&](const char* label, std::string_view text) {
    if (!text.empty()) facts.add({label, printable(text)});
  };
  add("module", culprit.module);
  add("source", culprit.source);
  if (culprit.counterpart != NodeId::none) add("in A", describe(*found_.a, culprit.counterpart));
  if (error.relative && error.non_finite == 0 && *error.relative > error.explained)
    add("error", concat(figure_text(error.relative), ", where its inputs and ",
                        found_.evidence->precisions[culprit.value], " explain ",
                        figure_text(error.explained)));
  add("cause", culprit.cause);
  for (const std::string& change : culprit.changes) add("changed", change);
  if (culprit.stretch.size() > 1) {
    std::vector<std::string> nodes;
    nodes.reserve(culprit.stretch.size());
    for (const NodeId id : culprit.stretch)
      nodes.push_back(concat(node_address(b_, id), ' ', b_[id].op));
    add("stretch", join_some(nodes, kStretchShown) + "; no value between them was compared");
  }
  facts.write(out_, "  ", false);
}

std::string ComparisonWriter::remark_on(std::size_t place) const {
  const ValueError& error = found_.values[place];
  std::vector<std::string> words;
  if (error.is_output) words.emplace_back("output");
  if (error.non_finite > 0) words.push_back(with_commas(error.non_finite) + " NaN or infinite");
  if (error.saturated > 0) words.push_back(with_commas(error.saturated) + " saturated");
  if (std::ranges::count(found_.culprits, place, &Culprit::value) != 0)
    words.emplace_back("← comes in here");
  return join(words, ", ");
}

// An empty row stands for those that are left out.
void ComparisonWriter::write_table(std::string_view title,
                                   const std::vector<std::optional<std::size_t>>& rows) {
  constexpr std::size_t kLongestName = 44;
  if (rows.empty()) return;
  render::Table table({render::kNumber,
                       {},
                       {},
                       render::kNumber,
                       render::kNumber,
                       render::kNumber,
                       render::kNumber,
                       {}});
  table.add_heading({"#", "operator", "value", "relative", "largest", "cosine", "SQNR", ""});
  for (const std::optional<std::size_t>& place : rows) {
    if (!place) {
      table.add({"", "…", "", "", "", "", "", ""});
      continue;
    }
    const ValueError& error = found_.values[*place];
    const NodeId producer = b_[error.b].producer;
    table.add(
        {producer == NodeId::none || b_[producer].is_implied ? "" : concat(b_[producer].index),
         producer == NodeId::none ? "(input)" : render::name_cell(shown_op(b_[producer])),
         printable(shortened(b_[error.b].name, kLongestName)), figure_text(error.relative),
         figure_text(error.largest), error.cosine ? formatted("{:.5f}", *error.cosine) : "?",
         decibels_text(error.sqnr), remark_on(*place)});
  }
  append(out_, '\n', title, '\n');
  table.write(out_, "  ", false);
}

// From a little before the value to the worst output that inherits its error.
std::vector<std::optional<std::size_t>> ComparisonWriter::chain_through(std::size_t value) const {
  constexpr std::size_t kBefore = 2;
  constexpr std::size_t kAfter = 3;
  std::vector<bool> inherits(found_.values.size());
  inherits[value] = true;
  std::size_t last = value;
  for (std::size_t i = value + 1; i < inherits.size(); ++i) {
    const std::optional<std::size_t> from = found_.values[i].from;
    inherits[i] = from && inherits[*from];
    if (inherits[i] && (!found_.values[last].is_output ||
                        (found_.values[i].is_output && relative(i) > relative(last))))
      last = i;
  }
  std::vector<std::optional<std::size_t>> rows;
  std::size_t before = 0;
  for (std::optional<std::size_t> at = last; at && before <= kBefore;
       at = found_.values[*at].from) {
    rows.push_back(at);
    before += *at <= value ? 1 : 0;
  }
  if (rows.size() - before > kAfter + 2) {
    rows.erase(rows.begin() + 2, rows.end() - static_cast<std::ptrdiff_t>(before + kAfter));
    rows[1].reset();
  }
  std::ranges::reverse(rows);
  return rows;
}

// Independent errors add up in their squares.
std::vector<std::optional<std::size_t>> ComparisonWriter::noisiest() const {
  const auto added = [&](std::optional<std::size_t> place) {
    const ValueError& error = found_.values[place.value_or(0)];
    return error.relative ? std::pow(*error.relative, 2) - std::pow(relative(error.from), 2) : 0;
  };
  std::vector<std::optional<std::size_t>> rows;
  for (std::size_t i = 0; i < found_.values.size(); ++i) {
    // Where the signal has cancelled, a relative error means nothing.
    if (added(i) > 0 && relative(i) < 1) rows.emplace_back(i);
  }
  std::ranges::stable_sort(rows, std::greater(), added);
  rows.resize(std::min(rows.size(), kNoisiestShown));
  return rows;
}

std::string ComparisonWriter::write(bool nodes) && {
  constexpr std::size_t kOutputsShown = 8;
  append(out_, printable(found_.summary), '\n');
  std::vector<std::string> others;
  for (std::size_t i = 0; i < found_.culprits.size(); ++i) {
    if (i < kCulpritsInFull) {
      write_culprit(found_.culprits[i], i);
    } else {
      others.push_back(describe(b_, found_.culprits[i].node));
    }
  }
  if (!others.empty()) append(out_, "\nAlso: ", join(others, ", "), '\n');
  std::vector<std::optional<std::size_t>> rows;
  for (std::size_t i = 0; i < found_.values.size(); ++i) {
    if (nodes || found_.values[i].is_output) rows.emplace_back(i);
  }
  if (nodes) {
    write_table("All values", rows);
  } else if (!found_.culprits.empty()) {
    write_table("The error along the graph", chain_through(found_.culprits[0].value));
  } else {
    std::ranges::stable_sort(rows, std::greater(),
                             [&](std::optional<std::size_t> place) { return relative(place); });
    const bool has_more = rows.size() > kOutputsShown;
    rows.resize(std::min(rows.size(), kOutputsShown));
    write_table(has_more ? "The worst outputs" : "Outputs", rows);
    if (found_.values.size() > rows.size())
      write_table("Where the most noise is added", noisiest());
  }
  append(out_, "\nCompared ", counted(found_.values.size(), "value"), '.');
  if (!found_.unsure.empty())
    append(out_, " Left out ", counted(found_.unsure.size(), "unsure pair"), '.');
  if (found_.unpaired > 0)
    append(out_, " B's dump has ", with_commas(found_.unpaired), " more without a partner in A's.");
  out_ += '\n';
  for (const std::string& note : found_.notes) append(out_, printable(note), '\n');
  return std::move(out_);
}

}  // namespace

std::string comparison_text(const RunComparison& comparison, bool nodes) {
  return ComparisonWriter(comparison).write(nodes);
}

}  // namespace irlens
