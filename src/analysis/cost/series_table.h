#pragma once

#include <deque>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "irlens/model.h"
#include "irlens/selection.h"
#include "model/series.h"

namespace irlens {

class Costs;

/// In lower case, and with `_` for `-` and for a space.
std::string normal_series_name(std::string_view name);

/// The series that one model can give, and those of the user's data file. Each is computed when it
/// is first asked for, and lives as long as the table.
class SeriesTable {
 public:
  /// Throws Error for a fault in the data file.
  explicit SeriesTable(const Model& model, const std::optional<std::filesystem::path>& data = {});

  /// The user's series first. Computes nothing.
  std::vector<std::string> names() const;
  /// Null if the model cannot give it. Case, and `-` or a space for `_`, make no difference.
  const Series* find(std::string_view name);
  /// The same, but throws an Error that says how to get the series, or which ones there are.
  const Series& get(std::string_view name);
  /// What reports show unasked, since the user gave a file for it: the data, then a profile's time.
  std::vector<const Series*> measured();
  /// The measured series and then the named ones, each once.
  std::vector<const Series*> measured_and(std::span<const std::string> names);

  /// One of this table's series, with only the figures that count for a selection. As in `stats`,
  /// a shared weight then belongs to its first selected user, and a selected call brings its body.
  Series selected_part(const Series& series, const Selection& selection) const;

 private:
  const Model& model_;
  std::deque<Series> series_;  ///< The user's, then those computed so far.
  std::size_t user_series_ = 0;
  std::shared_ptr<Costs> costs_;  ///< What the series share.
};

}  // namespace irlens
