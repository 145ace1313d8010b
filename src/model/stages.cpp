// The cache evicts the least recently used stage (LRU).
#include "model/stages.h"

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"

namespace irlens {

Stage model_stage(std::string label, std::shared_ptr<const Model> model) {
  return {std::move(label), [model = std::move(model)](bool) { return *model; }};
}

std::vector<std::size_t> Stages::find(std::string_view choice) const {
  std::vector<std::size_t> labelled;
  for (std::size_t index = 0; index < size(); ++index) {
    if (label(index) == choice) labelled.push_back(index);
  }
  const auto position = parse_number<std::size_t>(choice);
  if (labelled.size() != 1 && position && *position < size()) return {*position};
  return labelled;
}

Model Stages::load(std::size_t index, bool is_last_load) const {
  const Stage& stage = stages_.at(index);
  try {
    return stage.load(is_last_load);
  } catch (const Error& error) {
    if (stage.has_located_errors) throw;
    fail("stage {} {}: {}", index, in_quotes(stage.label), error.what());
  }
}

std::shared_ptr<const Model> Stages::operator[](std::size_t index) {
  const auto cached =
      std::ranges::find_if(cache_, [&](const auto& entry) { return entry.first == index; });
  if (cached != cache_.end()) {
    std::rotate(cached, cached + 1, cache_.end());
  } else {
    // Evicting comes first, so that the limit also holds while a stage loads.
    if (!cache_.empty() && cache_.size() >= cache_size_) cache_.erase(cache_.begin());
    cache_.emplace_back(index, std::make_shared<const Model>(load(index, /*is_last_load=*/false)));
  }
  return cache_.back().second;
}

Model Stages::take(std::size_t index) && {
  cache_.clear();
  return load(index, /*is_last_load=*/true);
}

}  // namespace irlens
