#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "analysis/cost/series_table.h"
#include "diagram/colouring.h"
#include "irlens/draw.h"
#include "share/shareable.h"

namespace irlens::diagram {

/// The colourings that a model offers: every series of its SeriesTable, and the categories.
class ColouringTable {
 public:
  /// `shown` is the copy of `original` that `filter` made. Series come from the original, since
  /// counting may need values that the copy leaves out. Throws Error for a fault in the data file.
  ColouringTable(const Model& original, const Model& shown, const DrawOptions& options,
                 share::Filter& filter);

  /// The colouring that the options name, or else the first measured series, or else null for the
  /// default colours. Throws Error for a name that the model has no colouring of.
  std::unique_ptr<Colouring> for_picture();

  struct Menu {
    std::vector<std::unique_ptr<Colouring>> colourings;
    std::size_t chosen = 0;  ///< The one that the page opens with.
  };
  /// All that have something to show. Throws like `for_picture`.
  Menu for_page();

  /// The user's data and a profile's series, as they may be shared.
  std::vector<Series> shareable_measured();

 private:
  std::vector<const Series*> measured();
  Series shareable(Series series);
  std::unique_ptr<Colouring> by_series(const Series& series, Medium medium);
  std::unique_ptr<Colouring> by_name(const std::string& name, Medium medium);

  const Model& shown_;
  const DrawOptions& options_;
  share::Filter& filter_;
  SeriesTable series_;
};

}  // namespace irlens::diagram
