#include "diagram/colouring.h"

#include "diagram/palette.h"

namespace irlens::diagram {

void explain_tints(const Model& model, Diagram& diagram) {
  std::unique_ptr<Colouring> colouring = colour_by_change(model);
  if (colouring == nullptr) colouring = colour_by_placement(model);
  if (colouring == nullptr) return;
  colouring->paint(diagram);
  diagram.legend = colouring->legend();
}

void apply_colouring(Colouring& colouring, Diagram& diagram) {
  const std::string name = colouring.name();
  std::vector<Paint> paints = colouring.paint(diagram);
  for (std::size_t i = 0; i < paints.size(); ++i) {
    Box& box = diagram.boxes[i];
    if (!box.stands_for_nodes()) continue;
    box.paint = add_to_palette(diagram.palette, paints[i].colours);
    if (!paints[i].text.empty())
      box.rows.insert(box.rows.begin(), {name, std::move(paints[i].text), true});
  }
  diagram.legend = colouring.legend();
}

}  // namespace irlens::diagram
