#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/json_writer.h"
#include "diagram/diagram.h"
#include "diagram/palette.h"
#include "render/page/node_data.h"

namespace irlens::render {

/// The ways in which a page can colour its boxes. The first is the one that it opens with.
class Colourings {
 public:
  struct Paint {
    std::uint32_t colours = 0;  ///< In the page's palette.
    std::string text;           ///< The number behind the colour, if there is one.
  };
  /// For each colouring, a paint for each box. A frame's is for when it is folded.
  using Paints = std::vector<std::vector<Paint>>;

  Colourings(const Model& model, const std::vector<NodeData>& data);

  Paints paint(const diagram::Diagram& diagram);
  /// The palette, and the legends of all that was painted.
  void write(JsonWriter& json) const;

 private:
  /// How a frame gets its number from those inside it.
  enum class Summary : std::uint8_t { none, commonest, greatest, sum };
  struct Class {
    std::string label;
    diagram::Colours colours;
    bool is_used = false;
  };
  struct Colouring {
    std::string name;
    Summary summary = Summary::none;
    std::vector<Class> classes;
    std::vector<std::optional<double>> numbers;  ///< By node: its class, or what is measured.
    std::vector<double> limits;                  ///< Between the classes of a measure.
    std::function<std::string(double)> text;     ///< Set for a measure.
  };

  void add_changes(const Model& model);
  void add_operators(const Model& model);
  void add_elements(const Model& model);
  void add_placement(const Model& model);
  void add_measure(std::string name, Summary summary, std::vector<std::optional<double>> numbers,
                   const std::function<std::string(double)>& text);
  static std::vector<std::optional<double>> numbers_of_boxes(const Colouring& colouring,
                                                             const diagram::Diagram& diagram);
  std::uint32_t place_in_palette(diagram::Colours colours);

  std::vector<Colouring> colourings_;
  std::vector<diagram::Colours> palette_;
};

}  // namespace irlens::render
