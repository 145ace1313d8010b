// Writes a diagram and its layout in Graphviz's json0 format.

#include "base/buckets.h"
#include "base/format.h"
#include "base/json_writer.h"
#include "base/strings.h"
#include "diagram/graphviz.h"
#include "render/picture/pictures.h"

namespace irlens::render {
namespace {

using diagram::Link;
using layout::Index;
using layout::kNone;
using layout::Position;
using layout::Rect;

constexpr double kPointsPerInch = 72;

// Graphviz counts y upward, and numbers subgraphs before nodes.
class Json0Writer {
 public:
  Json0Writer(const diagram::Diagram& diagram, const layout::Layout& layout);
  std::string write() &&;

 private:
  std::string bounds(const Rect& r) const {
    return concat(r.x, ',', layout_.height - r.y - r.height, ',', r.x + r.width, ',',
                  layout_.height - r.y);
  }
  std::string spline(const std::vector<Position>& corners) const;
  void write_colours(const diagram::Colours& colours);
  void write_legend();
  void write_object(Index index);
  void write_edge(const Link& link);

  const diagram::Diagram& diagram_;
  const layout::Layout& layout_;
  layout::RouteTracer tracer_;
  std::vector<Index> anchors_;
  std::vector<Index> objects_;
  std::vector<Index> ids_;
  Index frame_count_ = 0;
  Buckets<Index> members_;  // Of each frame, at any depth.
  JsonWriter json_;
};

Json0Writer::Json0Writer(const diagram::Diagram& diagram, const layout::Layout& layout)
    : diagram_(diagram),
      layout_(layout),
      tracer_(layout),
      anchors_(edge_anchors(diagram)),
      ids_(diagram.boxes.size()) {
  for (const bool frames : {true, false}) {
    for (Index box = 0; box < diagram.boxes.size(); ++box) {
      if (diagram.boxes[box].is_frame() != frames) continue;
      ids_[box] = static_cast<Index>(objects_.size());
      objects_.push_back(box);
      if (frames) ++frame_count_;
    }
  }
  members_ = Buckets<Index>(diagram.boxes.size(), [&](auto add) {
    for (const Index box : objects_) {
      for (Index f = diagram.boxes[box].frame; f != kNone; f = diagram.boxes[f].frame) add(f, box);
    }
  });
}

std::string Json0Writer::spline(const std::vector<Position>& corners) const {
  std::string out = "e,";
  const auto add = [&](Position p) { append(out, p.x, ',', layout_.height - p.y, ' '); };
  add(corners.back());
  add(corners.front());
  for (std::size_t i = 1; i < corners.size(); ++i) {
    const auto [first, second] = layout::controls(corners[i - 1], corners[i]);
    for (const Position point : {first, second, corners[i]}) add(point);
  }
  out.pop_back();
  return out;
}

void Json0Writer::write_colours(const diagram::Colours& colours) {
  json_.field("fillcolor", colours.header);
  json_.field("style", colours.is_dashed ? "filled,dashed" : "filled");
}

void Json0Writer::write_legend() {
  const diagram::Legend& legend = diagram_.legend;
  json_.field("title", legend.title);
  json_.key("entries").records(legend.entries, [&](const diagram::Legend::Entry& entry) {
    json_.field("label", entry.label);
    write_colours(entry.colours);
  });
  json_.key("notes").array(legend.notes, [&](const std::string& note) { json_.value(note); });
}

void Json0Writer::write_object(Index index) {
  const diagram::Box& box = diagram_.boxes[index];
  const Rect& rect = layout_.boxes[index];
  json_.field("_gvid", ids_[index]);
  json_.field("name", graphviz_name(diagram_, index));
  json_.field("label", box.title);
  json_.field("comment", join(label_lines(box), "\n"));
  json_.field("tooltip", box.tooltip);
  if (box.is_frame()) {
    json_.field("bb", bounds(rect));
    std::vector<Index> nodes;
    std::vector<Index> subgraphs;
    for (const Index member : members_[index]) {
      if (!diagram_.boxes[member].is_frame()) {
        nodes.push_back(ids_[member]);
      } else if (diagram_.boxes[member].frame == index) {
        subgraphs.push_back(ids_[member]);
      }
    }
    json_.key("nodes").array(nodes, [&](Index id) { json_.value(id); });
    json_.key("subgraphs").array(subgraphs, [&](Index id) { json_.value(id); });
    return;
  }
  json_.field("shape", "box");
  if (box.paint != kNone) write_colours(diagram_.palette[box.paint]);
  json_.field("pos", formatted("{},{}", rect.x + rect.width / 2.0,
                               layout_.height - rect.y - rect.height / 2.0));
  json_.field("width", formatted("{:.5f}", rect.width / kPointsPerInch));
  json_.field("height", formatted("{:.5f}", rect.height / kPointsPerInch));
}

void Json0Writer::write_edge(const Link& link) {
  const auto index = static_cast<Index>(&link - diagram_.links.data());
  const diagram::Net& net = diagram_.nets[link.net];
  json_.field("_gvid", index);
  json_.field("tail", ids_[net.source]);
  json_.field("head", ids_[anchors_[link.target]]);
  json_.field("pos", spline(tracer_.corners(layout_.routes[index])));
  json_.field("tooltip", net.name);
  if (!net.label.empty()) json_.field("label", net.label);
  if (link.position != kNone) json_.field("headlabel", concat(link.position));
  if (link.style != Link::Style::operand) json_.field("style", "dashed");
  if (link.style == Link::Style::owns) json_.field("lhead", graphviz_name(diagram_, link.target));
}

std::string Json0Writer::write() && {
  json_.object([&] {
    json_.field("name", diagram_.title);
    json_.field("directed", true);
    json_.field("strict", false);
    json_.field("bb", bounds({0, 0, layout_.width, layout_.height}));
    json_.field("_subgraph_cnt", frame_count_);
    if (!diagram_.legend.entries.empty()) json_.key("legend").object([&] { write_legend(); });
    json_.key("objects").records(objects_, [&](Index box) { write_object(box); });
    json_.key("edges").records(diagram_.links, [&](const Link& link) { write_edge(link); });
  });
  return json_.finish();
}

}  // namespace

std::string to_json0(const diagram::Diagram& diagram, const layout::Layout& layout) {
  return Json0Writer(diagram, layout).write();
}

}  // namespace irlens::render
