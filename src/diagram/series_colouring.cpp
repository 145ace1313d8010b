#include <algorithm>
#include <cmath>
#include <optional>

#include "analysis/cost/ranking.h"
#include "base/strings.h"
#include "diagram/colour_scale.h"
#include "diagram/colouring.h"
#include "diagram/labels.h"
#include "diagram/palette.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"

namespace irlens::diagram {
namespace {

// A frame comes before its contents, so going backwards finishes each before the one around it.
std::vector<Figure> figures_of_boxes(const Diagram& diagram, const Series& series) {
  std::vector<Figure> figures(diagram.boxes.size());
  for (const auto [node, box] : diagram.hidden_nodes) {
    if (box != kNone) figures[box].add(series[node], series.fold);
  }
  for (std::size_t index = figures.size(); index-- > 0;) {
    const Box& box = diagram.boxes[index];
    if (box.node != NodeId::none) figures[index].add(series[box.node], series.fold);
    if (box.frame != kNone) figures[box.frame].add(figures[index], series.fold);
  }
  return figures;
}

// The figures of the boxes and folded frames that a reader sees first.
std::vector<Figure> figures_in_sight(const Diagram& diagram, const std::vector<Figure>& figures) {
  std::vector<Figure> in_sight;
  std::vector<bool> is_open(figures.size());
  for (Index index = 0; index < figures.size(); ++index) {
    const Box& box = diagram.boxes[index];
    if (box.frame != kNone && !is_open[box.frame]) continue;
    const auto folded = diagram.folded_frames.find(index);
    is_open[index] =
        folded == diagram.folded_frames.end() ? box.is_frame() : folded->second.starts_open;
    if (!is_open[index]) in_sight.push_back(figures[index]);
  }
  return in_sight;
}

class SeriesColouring : public Colouring {
 public:
  SeriesColouring(const Model& model, Series series, const Selection& selection, Medium medium)
      : model_(model),
        series_(std::move(series)),
        selection_(selection),
        medium_(medium),
        total_(total(model, series_)),
        // A share of a total that is partly unknown would be a guess.
        shows_shares_(medium == Medium::picture && !total_.is_partial && has_shares(series_)),
        is_drawn_(model.nodes().size()) {}

  std::string name() const override { return name_in_sentence(series_); }
  const Series* series() const override { return &series_; }
  std::vector<Paint> paint(const Diagram& diagram) override;
  Legend legend() const override;

 private:
  ColourScale make_scale(const std::vector<Figure>& in_sight) const;
  std::string text(const Figure& figure) const;

  const Model& model_;
  Series series_;
  const Selection& selection_;
  Medium medium_;
  Figure total_;
  bool shows_shares_;
  bool has_folded_boxes_ = false;
  bool has_open_repeats_ = false;
  std::optional<ColourScale> scale_;  // Made for the first diagram.
  std::vector<bool> is_drawn_;        // By node.
};

ColourScale SeriesColouring::make_scale(const std::vector<Figure>& in_sight) const {
  if (medium_ == Medium::picture) return {series_, in_sight};
  double largest = 0;
  for (const Figure& figure : in_sight) {
    if (figure.number && std::isfinite(*figure.number)) largest = std::max(largest, *figure.number);
  }
  return {series_, series_.nodes, largest};
}

std::string SeriesColouring::text(const Figure& figure) const {
  if (!shows_shares_ || !figure.number || figure.is_partial) return series_.text(figure);
  return concat(series_.text(figure), " · ", share_text(*figure.number, total_.number.value_or(0)));
}

std::vector<Paint> SeriesColouring::paint(const Diagram& diagram) {
  const std::vector<Figure> figures = figures_of_boxes(diagram, series_);
  if (!scale_) scale_.emplace(make_scale(figures_in_sight(diagram, figures)));
  for (const auto [node, box] : diagram.hidden_nodes) {
    is_drawn_[row(node)] = true;
    has_open_repeats_ = has_open_repeats_ || box == kNone;
  }
  std::vector<Paint> paints;
  paints.reserve(figures.size());
  for (const Box& box : diagram.boxes) {
    const Figure& figure = figures[paints.size()];
    if (box.node != NodeId::none) is_drawn_[row(box.node)] = true;
    if (box.stands_for_nodes() || (box.is_frame() && medium_ == Medium::page)) {
      has_folded_boxes_ = has_folded_boxes_ || box.shape != Shape::operation;
      paints.push_back(
          {scale_->colours_of(figure), scale_->is_zero(figure) ? "" : text(figure), figure.number});
    } else {
      paints.push_back({default_colours(box)});
    }
  }
  return paints;
}

Legend SeriesColouring::legend() const {
  constexpr std::string_view kFoldNames[] = {"Total", "Highest", "Lowest", "Overall"};
  Legend legend{label_text(series_.title)};
  if (scale_) legend.entries = scale_->legend();
  if (!total_.is_empty()) {
    legend.notes.push_back(
        concat(kFoldNames[row(series_.fold)],
               selection_.is_everything() ? ": " : " of the whole model: ", series_.text(total_)));
  }
  if (has_folded_boxes_ && series_.fold != Fold::sum) {
    legend.notes.push_back(
        concat("A module shows its ", lowercase(kFoldNames[row(series_.fold)]), " number"));
  }
  if (scale_ && scale_->has_grey())
    legend.notes.push_back(concat("Grey: ", name(), " does not apply, or was not given"));
  if (has_open_repeats_ && series_.fold == Fold::sum)
    legend.notes.emplace_back("Numbers inside a ×N frame are for one of the N");
  // Constants have no box, for example. Their numbers must not vanish without a word.
  const std::vector<bool> in_view = graphs_in_view(model_);
  Figure undrawn;
  std::size_t count = 0;
  for (const NodeId id : node_ids(model_)) {
    const Figure& figure = series_[id];
    if (is_drawn_[row(id)] || figure.is_empty() || (scale_ && scale_->is_zero(figure)) ||
        !in_view[row(model_[id].graph)] || !selection_.shows(id))
      continue;
    undrawn.add(figure, series_.fold);
    ++count;
  }
  if (count > 0)
    legend.notes.push_back(concat(counted(count, "node"), " not drawn: ", series_.text(undrawn)));
  return legend;
}

}  // namespace

std::string name_in_sentence(const Series& series) {
  const std::string lower = lowercase(series.title);
  // The user's own name stays as it is, and so does an abbreviation.
  const bool is_capitalized =
      series.title != series.name && !lower.empty() && lower.substr(1) == series.title.substr(1);
  return label_text(is_capitalized ? lower : series.title);
}

std::unique_ptr<Colouring> colour_by_series(const Model& model, Series series,
                                            const Selection& selection, Medium medium) {
  return std::make_unique<SeriesColouring>(model, std::move(series), selection, medium);
}

}  // namespace irlens::diagram
