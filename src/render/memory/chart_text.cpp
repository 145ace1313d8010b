#include "render/memory/chart_text.h"

#include <algorithm>

#include "analysis/structure/effective_scopes.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diagram/measure.h"
#include "model/names.h"

namespace irlens::render::chart {
namespace {

constexpr std::size_t kNameLimit = 120;

std::string brief(std::string_view text) { return printable(shortened(text, kNameLimit)); }

std::vector<ModuleRun> runs_at_depth(const Model& model, const Lifetimes& lifetimes,
                                     const Timeline& timeline, std::uint32_t depth) {
  std::vector<ModuleRun> runs;
  for (std::size_t column = 0; column < timeline.shown.size(); ++column) {
    ScopeId scope = model[lifetimes.steps[timeline.shown[column]]].scope;
    // A node for which the file names no module does not break a run.
    if (scope == ScopeId::none || scope == ScopeId::root) continue;
    while (model[scope].depth > depth) scope = model[scope].parent;
    if (runs.empty() || runs.back().scope != scope) runs.push_back({scope, column});
    runs.back().end = column + 1;
  }
  return runs;
}

}  // namespace

std::string_view kind_name(Buffer::Kind kind) {
  constexpr std::string_view kNames[] = {"activation", "input", "output", "state", "scratch"};
  return kNames[row(kind)];
}

std::string fitted(std::string_view text, int size, int width) {
  constexpr std::size_t kLeastCharacters = 4;
  std::string shown(text);
  for (std::size_t limit = std::min<std::size_t>(text.size(), width);
       limit > kLeastCharacters && diagram::text_width(shown, size) > width; --limit)
    shown = shortened(text, limit);
  return shown;
}

std::vector<std::string> wrapped(std::string_view text, int size, int width) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::string word = fitted(take_until(text, " "), size, width);
    if (lines.empty() || diagram::text_width(concat(lines.back(), ' ', word), size) > width) {
      lines.push_back(word);
    } else {
      append(lines.back(), ' ', word);
    }
  }
  return lines;
}

std::vector<ModuleRun> module_runs(const Model& model, const Lifetimes& lifetimes,
                                   const Timeline& timeline, int text_size) {
  constexpr std::uint32_t kDeepest = 6;
  constexpr int kMargin = 6;
  std::vector<ModuleRun> best;
  int best_score = 0;
  for (std::uint32_t depth = 1; depth <= kDeepest; ++depth) {
    std::vector<ModuleRun> runs = runs_at_depth(model, lifetimes, timeline, depth);
    int labels = 0;
    int labelled_width = 0;
    for (ModuleRun& run : runs) {
      const int width = timeline.x(run.end) - timeline.x(run.begin);
      std::string label = brief(scope_label(model, run.scope));
      if (diagram::text_width(label, text_size) + kMargin > width) continue;
      run.label = std::move(label);
      ++labels;
      labelled_width += width;
    }
    // A few names along the whole axis say more than one name, or many along a part of it.
    constexpr int kEnoughLabels = 4;
    const int score = std::min(labels, kEnoughLabels) * labelled_width;
    if (score <= best_score) continue;
    best_score = score;
    best = std::move(runs);
  }
  return best;
}

Captions::Captions(const Model& model) : model_(model), scopes_(effective_scopes(model)) {}

std::string Captions::node(NodeId id) const {
  return concat(brief(node_address(model_, id)), ' ', brief(shown_op(model_[id])));
}

std::string Captions::module_of(NodeId id) const {
  if (id == NodeId::none || scopes_[row(id)] == ScopeId::root) return {};
  return concat("in ", is_guessed(model_, scopes_, id) ? "~" : "",
                brief(model_[scopes_[row(id)]].path));
}

std::string Captions::step(NodeId id) const {
  return std::string(trimmed(concat(node(id), ' ', module_of(id))));
}

std::string Captions::name(const Buffer& buffer) const {
  if (buffer.value == ValueId::none) return std::string(kind_name(buffer.kind));
  return brief(model_[buffer.value].name);
}

std::string Captions::origin(const Buffer& buffer) const {
  std::vector<std::string> parts;
  if (buffer.value != ValueId::none) parts.push_back(brief(to_string(model_[buffer.value].type)));
  if (buffer.value != ValueId::none && buffer.kind != Buffer::Kind::activation)
    parts.emplace_back(kind_name(buffer.kind));
  if (buffer.node != NodeId::none) parts.push_back(concat("from ", node(buffer.node)));
  return join(parts, ", ");
}

std::string Captions::tooltip(const Buffer& buffer) const {
  std::string text = concat(name(buffer), '\n', human_bytes(buffer.bytes.value_or(0)));
  if (buffer.arena != 0)
    append(text, " at offset ", with_commas(buffer.offset), " of arena ", buffer.arena);
  return std::string(trimmed(concat(text, '\n', origin(buffer), ' ', module_of(buffer.node))));
}

}  // namespace irlens::render::chart
