#include <cmath>

#include "base/json_writer.h"
#include "irlens/compare.h"

namespace irlens {
namespace {

std::optional<std::uint32_t> index_in_main(const Model& model, NodeId id) {
  return id != NodeId::none && model[id].graph == model.main_graph()
             ? std::optional(model[id].index)
             : std::nullopt;
}

// JSON has no infinity.
std::optional<double> if_finite(std::optional<double> number) {
  return number && std::isfinite(*number) ? number : std::nullopt;
}

void write_value_error(JsonWriter& json, const RunComparison& comparison, const ValueError& error) {
  json.field("a", (*comparison.a)[error.a].name);
  json.field("b", (*comparison.b)[error.b].name);
  json.field("node", index_in_main(*comparison.b, (*comparison.b)[error.b].producer));
  json.field("is_output", error.is_output);
  json.field("largest_error", if_finite(error.largest));
  json.field("relative_error", if_finite(error.relative));
  json.field("cosine", if_finite(error.cosine));
  json.field("sqnr", if_finite(error.sqnr));
  json.field("explained", if_finite(error.explained));
  json.field("non_finite", error.non_finite);
  json.field("saturated", error.saturated);
}

void write_culprit_json(JsonWriter& json, const RunComparison& comparison, const Culprit& culprit) {
  const Model& b = *comparison.b;
  const auto text = [&](std::string_view key, std::string_view words) {
    json.field(key, words.empty() ? std::nullopt : std::optional(words));
  };
  json.field("node", b[culprit.node].index);
  json.field("op", b[culprit.node].op);
  text("name", b[culprit.node].name);
  json.field("is_guess", culprit.is_guess);
  json.key("stretch").array(culprit.stretch, [&](NodeId id) { json.value(b[id].index); });
  json.field("node_in_a", index_in_main(*comparison.a, culprit.counterpart));
  text("module", culprit.module);
  text("source", culprit.source);
  text("cause", culprit.cause);
  json.key("changes").array(culprit.changes,
                            [&](const std::string& change) { json.value(change); });
  json.key("value").object(
      [&] { write_value_error(json, comparison, comparison.values[culprit.value]); });
}

}  // namespace

std::string comparison_json(const RunComparison& comparison) {
  using Verdict = RunComparison::Verdict;
  JsonWriter json;
  json.object([&] {
    json.field("agree", comparison.verdict == Verdict::unknown
                            ? std::nullopt
                            : std::optional(comparison.verdict == Verdict::agree));
    json.field("summary", std::string_view(comparison.summary));
    json.key("culprits").records(comparison.culprits, [&](const Culprit& culprit) {
      write_culprit_json(json, comparison, culprit);
    });
    json.key("values").records(comparison.values, [&](const ValueError& error) {
      write_value_error(json, comparison, error);
    });
    json.key("unsure").array(comparison.unsure,
                             [&](ValueId id) { json.value((*comparison.b)[id].name); });
    json.field("unpaired", comparison.unpaired);
    json.key("notes").array(comparison.notes, [&](const std::string& note) { json.value(note); });
  });
  return json.finish();
}

}  // namespace irlens
