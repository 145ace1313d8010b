#include "diagram/measure.h"

#include <algorithm>
#include <iterator>

#include "base/strings.h"
#include "base/unicode.h"

namespace irlens::diagram {
namespace {

// Helvetica's advances from space to tilde, in thousandths of the font size.
constexpr short kAdvances[] = {
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333,  278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667,
    611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667,  611, 722, 667, 944, 667,
    667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278,  556, 556, 222, 222, 500,
    222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500,  500, 334, 260, 334, 584,
};
static_assert(std::size(kAdvances) == '~' - ' ' + 1);

}  // namespace

layout::Box size_of(const Box& box) {
  const bool is_light = box.shape == Shape::stub || box.shape == Shape::omitted;
  int width = is_light ? text_width(box.title, kTextSize) : bold_width(box.title, kTitleSize);
  if (!box.badge.empty()) width += kPadding + text_width(box.badge, kSmallSize);
  width = std::max(width, text_width(box.subtitle, kTextSize));
  for (const Row& row : box.rows) {
    const int key =
        row.is_operand ? bold_width(row.key, kTextSize) : text_width(row.key, kTextSize);
    width = std::max(width, key + kTextSize / 2 + text_width(row.value, kTextSize));
  }
  const int lines = static_cast<int>(box.rows.size()) + (box.subtitle.empty() ? 0 : 1);
  const int body = lines == 0 ? 0 : lines * kRowHeight + 2 * kBodyPadding;
  return {width + (box.is_frame() ? 3 : 2) * kPadding, kHeaderHeight + body, box.frame,
          box.is_frame()};
}

int text_width(std::string_view text, int size) {
  // Estimates for the characters outside ASCII.
  constexpr int kOther = 750;
  constexpr int kWide = 1000;
  int width = 0;
  while (!text.empty()) {
    if (text[0] >= ' ' && text[0] <= '~') {
      width += kAdvances[text[0] - ' '];
      text.remove_prefix(1);
    } else {
      const CodePoint code = decode_utf8(text);
      width += character_width(code.value) == 2 || code.value == U'…' ? kWide : kOther;
      text.remove_prefix(code.length);
    }
  }
  return (width * size + 999) / 1000;
}

// Bold letters are about a tenth wider.
int bold_width(std::string_view text, int size) { return text_width(text, size) * 11 / 10 + 1; }

layout::Problem connections(const Diagram& diagram) {
  layout::Problem problem;
  problem.boxes.resize(diagram.boxes.size());
  problem.nets.reserve(diagram.nets.size());
  problem.links.reserve(diagram.links.size());
  for (const Net& net : diagram.nets) problem.nets.push_back({net.source});
  for (const Link& link : diagram.links) problem.links.push_back({link.net, link.target});
  return problem;
}

layout::Problem measure(const Diagram& diagram) {
  layout::Problem problem = connections(diagram);
  std::ranges::transform(diagram.boxes, problem.boxes.begin(), size_of);
  for (std::size_t i = 0; i < diagram.nets.size(); ++i) {
    problem.nets[i].label_width = text_width(diagram.nets[i].label, kSmallSize);
  }
  for (std::size_t i = 0; i < diagram.links.size(); ++i) {
    const Index position = diagram.links[i].position;
    if (position != kNone) problem.links[i].label_width = text_width(concat(position), kSmallSize);
  }
  return problem;
}

}  // namespace irlens::diagram
