// Packs one diagram for the page: an index, and then a record for each cluster's layout plan.

#include <algorithm>
#include <bit>
#include <limits>

#include "diagram/measure.h"
#include "diagram/palette.h"
#include "layout/plan.h"
#include "render/page/parts.h"

namespace irlens::render {
namespace {

using diagram::Box;
using diagram::Link;
using layout::ClusterPlan;
using layout::Index;
using layout::kNone;

enum class Stroke : std::uint8_t { solid, dashed, unseen };

Stroke stroke_of(const Link& link) {
  if (link.style == Link::Style::unseen) return Stroke::unseen;
  return link.style == Link::Style::operand ? Stroke::solid : Stroke::dashed;
}

// The paints of one colouring by box, in a tenth of the memory. Most boxes share theirs.
struct SharedPaints {
  struct Entry {
    Index colours = 0;
    std::string text;
    Index number = kNone;  // The bits of a float, for the table to sort by.
  };

  SharedPaints(std::vector<diagram::Paint> paints, std::vector<diagram::Colours>& palette);

  std::vector<Entry> entries;
  std::vector<Index> entry_of;
};

SharedPaints::SharedPaints(std::vector<diagram::Paint> paints,
                           std::vector<diagram::Colours>& palette) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  constexpr std::size_t kLookBack = 4;
  entry_of.reserve(paints.size());
  for (diagram::Paint& paint : paints) {
    const Index number = paint.number ? std::bit_cast<Index>(static_cast<float>(
                                            std::clamp(*paint.number, -kLargest, kLargest)))
                                      : kNone;
    const auto recent = std::span(entry_of).last(std::min(entry_of.size(), kLookBack));
    const auto same = std::ranges::find_if(recent, [&](Index known) {
      return entries[known].number == number && entries[known].text == paint.text &&
             palette[entries[known].colours] == paint.colours;
    });
    const bool is_new = same == recent.end();
    entry_of.push_back(is_new ? static_cast<Index>(entries.size()) : *same);
    if (is_new)
      entries.push_back(
          {diagram::add_to_palette(palette, paint.colours), std::move(paint.text), number});
  }
}

class ScenePacker {
 public:
  ScenePacker(const Model& model, const diagram::Diagram& diagram, PageColours& colours)
      : model_(model),
        diagram_(diagram),
        problem_(diagram::measure(diagram)),
        plans_(layout::plan_clusters(problem_)),
        clusters_(diagram.boxes.size(), kNone),
        strokes_(diagram.nets.size(), Stroke::unseen) {
    for (const auto& colouring : colours.menu.colourings)
      paints_.emplace_back(colouring->paint(diagram), colours.palette);
    for (Index cluster = 1; cluster < plans_.size(); ++cluster)
      clusters_[plans_[cluster].frame] = cluster;
    for (const Link& link : diagram.links)
      strokes_[link.net] = std::min(strokes_[link.net], stroke_of(link));
  }
  Chunk pack() &&;

 private:
  Index cluster_around(Index box) const {
    return diagram_.boxes[box].frame == kNone ? 0 : clusters_[diagram_.boxes[box].frame];
  }
  void pack_index();
  void pack_box(Index index);
  void pack_cluster(const ClusterPlan& plan);

  const Model& model_;
  const diagram::Diagram& diagram_;
  layout::Problem problem_;
  std::vector<ClusterPlan> plans_;
  std::vector<SharedPaints> paints_;  // By colouring.
  std::vector<Index> clusters_;       // By frame.
  std::vector<Stroke> strokes_;       // By net: that of its trunk.
  Chunk chunk_;
};

// An index of the boxes, so that the viewer can find one without reading every cluster.
void ScenePacker::pack_index() {
  chunk_.begin_record();
  chunk_.number(diagram_.boxes.size());
  std::uint32_t cluster = 0;
  std::uint32_t subject = 0;
  for (Index index = 0; const Box& box : diagram_.boxes) {
    chunk_.delta(cluster, cluster_around(index++));
    chunk_.delta(subject, box.node != NodeId::none ? subject_number(model_, box.node)
                                                   : subject_number(model_, box.value));
  }
  chunk_.number(plans_.size());
  for (std::uint32_t frame = 0; const ClusterPlan& plan : std::span(plans_).subspan(1)) {
    chunk_.delta(frame, plan.frame);
    chunk_.number(diagram_.folded_frames.at(plan.frame).starts_open ? 1 : 0);
  }
}

void ScenePacker::pack_box(Index index) {
  const bool is_frame = diagram_.boxes[index].is_frame();
  const Box& box = is_frame ? diagram_.folded_frames.at(index).box : diagram_.boxes[index];
  const layout::Box size = is_frame ? diagram::size_of(box) : problem_.boxes[index];
  chunk_.number(row(diagram_.boxes[index].shape));
  chunk_.number((box.is_repeated ? 1 : 0) + (diagram_.boxes[index].is_focus ? 2 : 0));
  chunk_.number(size.width);
  chunk_.number(size.height);
  for (const std::string* text : {&box.title, &box.badge, &box.subtitle}) chunk_.text(*text);
  chunk_.text(box.node == NodeId::none ? box.tooltip : "");
  chunk_.number(box.rows.size());
  for (const diagram::Row& line : box.rows) {
    chunk_.text(line.key);
    chunk_.text(line.value);
    chunk_.number(line.is_operand ? 1 : 0);
  }
  for (const SharedPaints& paints : paints_) {
    const SharedPaints::Entry& paint = paints.entries[paints.entry_of[index]];
    chunk_.number(paint.colours);
    chunk_.text(paint.text);
    chunk_.index(paint.number);
  }
  if (!is_frame) return;
  chunk_.number(clusters_[index]);
  chunk_.number(problem_.boxes[index].width);
}

void ScenePacker::pack_cluster(const ClusterPlan& plan) {
  chunk_.begin_record();
  chunk_.number(plan.longest_block);
  chunk_.number(plan.rank_widths.size());
  for (const Index width : plan.rank_widths) chunk_.number(width);
  for (std::uint32_t block = 0, box = 0; const ClusterPlan::Item& item : plan.items) {
    chunk_.number(row(item.kind));
    chunk_.delta(block, item.block);
    if (item.box == kNone) continue;
    chunk_.delta(box, item.box);
    chunk_.number(item.loops);
    pack_box(item.box);
  }
  chunk_.number(plan.wires.size());
  for (std::uint32_t item = 0, subject = 0; const ClusterPlan::Wire& wire : plan.wires) {
    chunk_.delta(item, wire.item);
    chunk_.delta(subject, subject_number(model_, diagram_.nets[wire.net].value));
    chunk_.number((wire.has_label ? 1 : 0) + (wire.is_reversed ? 2 : 0));
    chunk_.text(diagram_.nets[wire.net].label);
    chunk_.number(problem_.nets[wire.net].label_width);
    chunk_.index(wire.gate);
  }
  chunk_.number(plan.segments.size());
  for (std::uint32_t upper = 0, lower = 0, wire = 0;
       const ClusterPlan::Segment& s : plan.segments) {
    chunk_.delta(upper, s.upper);
    chunk_.delta(lower, s.lower);
    chunk_.delta(wire, s.wire);
    const Link* link = s.link == kNone ? nullptr : &diagram_.links[s.link];
    chunk_.number(2 * row(link != nullptr ? stroke_of(*link) : strokes_[plan.wires[s.wire].net]) +
                  (s.is_straight ? 1 : 0));
    chunk_.index(s.place);
    if (s.place == kNone) continue;
    chunk_.index(s.gate);
    chunk_.index(link != nullptr ? link->position : kNone);
    chunk_.number(link != nullptr ? problem_.links[s.link].label_width : 0);
  }
}

Chunk ScenePacker::pack() && {
  pack_index();
  for (const ClusterPlan& plan : plans_) pack_cluster(plan);
  return std::move(chunk_);
}

}  // namespace

Chunk pack_scene(const Model& model, const diagram::Diagram& diagram, PageColours& colours) {
  return ScenePacker(model, diagram, colours).pack();
}

}  // namespace irlens::render
