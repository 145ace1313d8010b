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

void require_whole(const Model& stage) {
  const auto damage =
      std::ranges::find(stage.diagnostics(), Diagnostic::Kind::incomplete, &Diagnostic::kind);
  if (damage != stage.diagnostics().end()) throw Error(damage->message);
}

std::vector<std::size_t> Stages::find(std::string_view choice) const {
  std::vector<std::size_t> labelled;
  for (std::size_t index = 0; index < size(); ++index) {
    if (label(index) == choice) labelled.push_back(index);
  }
  // `0026` is the stage `0026 cse`, and not the 27th.
  for (std::size_t index = 0; index < size(); ++index) {
    if (stages_[index].part && label(index).substr(label(index).find(' ') + 1) == choice)
      labelled.push_back(index);
  }
  const bool is_padded = labelled.empty() && choice.size() > 2 && choice[0] == '0';
  for (std::size_t index = 0; is_padded && index < size(); ++index) {
    if (label(index).substr(0, label(index).find_first_of(" _")) == choice)
      labelled.push_back(index);
  }

  const auto position = is_padded ? std::nullopt : parse_number<std::size_t>(choice);
  if (labelled.size() != 1 && position && *position < size()) return {*position};
  return labelled;
}

std::vector<std::size_t> Stages::choose(std::string_view choice) {
  std::string_view stage = choice;
  if (!keep_group(take_until(stage, ":"))) return find(choice);
  return stage.empty() ? std::vector{size() - 1} : find(trimmed(stage));
}

std::string Stages::cause(std::size_t index) const {
  return concat(label(index),
                stages_.at(index).follows_a_gap ? ", or a pass before it that has no dump" : "");
}

std::optional<std::size_t> Stages::previous(std::size_t index) const {
  return index > 0 && group(index - 1) == group(index) ? index - 1 : stages_.at(index).follows;
}

bool Stages::keep_group(std::string_view choice) {
  const auto is_other = [&](const Stage& stage) {
    std::string_view name = stage.group;
    return stage.group != choice && !stage.group.starts_with(concat(choice, "/backward")) &&
           take_until(name, ".") != choice && name != choice;
  };
  if (std::ranges::all_of(stages_, is_other)) return false;
  std::erase_if(stages_, is_other);
  for (Stage& stage : stages_) stage.follows.reset();
  cache_.clear();
  return true;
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
