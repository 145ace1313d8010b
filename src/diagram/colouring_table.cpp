#include "diagram/colouring_table.h"

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "diagram/changes.h"
#include "irlens/error.h"

namespace irlens::diagram {
namespace {

struct CategoryRow {
  std::string_view name;
  std::unique_ptr<Colouring> (*make)(const Model&);
  std::string_view needs;  // What a model must be for `make` to give a colouring.
};

// In the order of the page's menu.
constexpr CategoryRow kCategoryRows[] = {
    {"change", colour_by_change, "the picture of a diff"},
    {"placement", colour_by_placement, "a model that is partitioned among backends"},
    {"operator", colour_by_operator},
    {"element_type", colour_by_element_type},
};

}  // namespace

ColouringTable::ColouringTable(const Model& original, const Model& shown,
                               const DrawOptions& options, share::Filter& filter)
    : shown_(shown), options_(options), filter_(filter), series_(original, options.data) {}

// A diff's graph mixes two models, so a sum over it is true of neither.
std::vector<const Series*> ColouringTable::measured() {
  return is_merged(shown_) && !options_.data ? std::vector<const Series*>() : series_.measured();
}

Series ColouringTable::shareable(Series series) {
  for (std::string* text : {&series.name, &series.title, &series.unit})
    *text = filter_.with_short_paths(*text);
  return series;
}

std::vector<Series> ColouringTable::shareable_measured() {
  std::vector<Series> copies;
  for (const Series* series : measured()) copies.push_back(shareable(*series));
  return copies;
}

std::unique_ptr<Colouring> ColouringTable::by_series(const Series& series, Medium medium) {
  return colour_by_series(shown_, shareable(series), options_.selection, medium);
}

std::unique_ptr<Colouring> ColouringTable::by_name(const std::string& name, Medium medium) {
  const auto* category =
      std::ranges::find(kCategoryRows, normal_series_name(name), &CategoryRow::name);
  if (category != std::end(kCategoryRows) && series_.find(name) == nullptr) {
    if (auto colouring = category->make(shown_)) return colouring;
    fail("colouring by {} needs {}", category->name, category->needs);
  }
  try {
    return by_series(series_.get(name), medium);
  } catch (const Error& error) {
    std::vector<std::string> others;
    for (const CategoryRow& other : kCategoryRows) {
      if (other.make(shown_) != nullptr) others.emplace_back(other.name);
    }
    fail("{} (other colourings: {})", error.what(), join(others, ", "));
  }
}

std::unique_ptr<Colouring> ColouringTable::for_picture() {
  if (!options_.colour.empty()) return by_name(options_.colour, Medium::picture);
  const std::vector<const Series*> series = measured();
  return series.empty() ? nullptr : by_series(*series.front(), Medium::picture);
}

ColouringTable::Menu ColouringTable::for_page() {
  std::unique_ptr<Colouring> chosen =
      options_.colour.empty() ? nullptr : by_name(options_.colour, Medium::page);
  Menu menu;
  std::vector<const Series*> listed;
  const auto list = [&](const Series* series) {
    if (series == nullptr || std::ranges::find(listed, series) != listed.end()) return;
    listed.push_back(series);
    if (!std::ranges::all_of(series->nodes, &Figure::is_empty))
      menu.colourings.push_back(by_series(*series, Medium::page));
  };
  for (const Series* series : measured()) list(series);
  for (const CategoryRow& category : kCategoryRows) {
    if (auto colouring = category.make(shown_)) menu.colourings.push_back(std::move(colouring));
  }
  if (!is_merged(shown_)) {
    for (const std::string& name : series_.names()) list(series_.find(name));
  }
  if (chosen == nullptr) return menu;
  const auto found = std::ranges::find_if(menu.colourings, [&](const auto& colouring) {
    if (colouring->series() == nullptr || chosen->series() == nullptr)
      return colouring->series() == chosen->series() && colouring->name() == chosen->name();
    return colouring->series()->name == chosen->series()->name;
  });
  menu.chosen = static_cast<std::size_t>(found - menu.colourings.begin());
  if (found == menu.colourings.end()) menu.colourings.push_back(std::move(chosen));
  return menu;
}

}  // namespace irlens::diagram
