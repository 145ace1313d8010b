#include "diagram/graphviz.h"

#include "base/strings.h"

namespace irlens::render {

using layout::Index;
using layout::kNone;

// Graphviz reads backslash escapes and HTML entities even in quoted strings.
std::string dot_string(const std::vector<std::string>& lines) {
  std::string out = "\"";
  append_joined(out, lines, "\\n", [&](const std::string& line) {
    for (const char c : line) {
      if (c == '"' || c == '\\') out += '\\';
      out += c;
      if (c == '&') out += "amp;";
    }
  });
  return out += '"';
}

std::vector<std::string> label_lines(const diagram::Box& box) {
  std::vector<std::string> lines{box.title};
  if (!box.badge.empty() || !box.subtitle.empty()) {
    lines.push_back(
        concat(box.badge, box.badge.empty() || box.subtitle.empty() ? "" : " ", box.subtitle));
  }
  for (const diagram::Row& row : box.rows) {
    lines.push_back(concat(row.key, row.key.empty() ? "" : " ", row.value));
  }
  return lines;
}

std::vector<Index> edge_anchors(const diagram::Diagram& diagram) {
  std::vector<Index> anchors(diagram.boxes.size(), kNone);
  for (Index box = 0; box < diagram.boxes.size(); ++box) {
    if (diagram.boxes[box].is_frame()) continue;
    for (Index at = box; at != kNone && anchors[at] == kNone; at = diagram.boxes[at].frame) {
      anchors[at] = box;
    }
  }
  return anchors;
}

std::string graphviz_name(const diagram::Diagram& diagram, Index box) {
  return concat(diagram.boxes[box].is_frame() ? "cluster_" : "n", box);
}

}  // namespace irlens::render
