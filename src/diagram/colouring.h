#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "diagram/diagram.h"
#include "irlens/selection.h"
#include "model/series.h"

namespace irlens::diagram {

struct Paint {
  Colours colours;
  std::string text;  ///< The number behind the colour, unless there is none or it is 0.
  std::optional<double> number;
};

/// One way to colour boxes, for pictures and the page alike.
class Colouring {
 public:
  Colouring() = default;
  Colouring(const Colouring&) = delete;
  Colouring& operator=(const Colouring&) = delete;
  virtual ~Colouring() = default;

  /// As in a sentence: `weight bytes`, `MACs`.
  virtual std::string name() const = 0;
  /// Null for a colouring by category.
  virtual const Series* series() const { return nullptr; }
  /// A paint for each box. A frame's is for when it is folded.
  virtual std::vector<Paint> paint(const Diagram& diagram) = 0;
  /// Explains everything that has been painted so far.
  virtual Legend legend() const = 0;
};

/// What a colouring by a series is for.
enum class Medium : std::uint8_t {
  picture,  ///< One diagram. The scale spans its boxes, and a number comes with its share.
  page,     ///< Diagrams that a reader folds. The scale spans all nodes.
};

/// The model and the selection must outlive the colouring.
std::unique_ptr<Colouring> colour_by_series(const Model& model, Series series,
                                            const Selection& selection, Medium medium);

/// `weight bytes` for the title `Weight bytes`.
std::string name_in_sentence(const Series& series);

std::unique_ptr<Colouring> colour_by_operator(const Model& model);
std::unique_ptr<Colouring> colour_by_element_type(const Model& model);
/// Null if the model is not partitioned.
std::unique_ptr<Colouring> colour_by_placement(const Model& model);
/// Null unless the model is the merged graph of a diff.
std::unique_ptr<Colouring> colour_by_change(const Model& model);

/// Adds a legend to a picture whose default colours show placement or changes.
void explain_tints(const Model& model, Diagram& diagram);

/// Colours a picture's boxes, writes their numbers into them, and adds the legend.
void apply_colouring(Colouring& colouring, Diagram& diagram);

}  // namespace irlens::diagram
