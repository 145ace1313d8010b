// Packs the text of the page's details panel, and the model's edges.

#include <algorithm>
#include <list>

#include "analysis/cost/ranking.h"
#include "analysis/cost/statistics.h"
#include "analysis/structure/value_text.h"
#include "analysis/weights/weight_summary.h"
#include "base/format.h"
#include "base/overloaded.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diagram/changes.h"
#include "irlens/error.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/failure_site.h"
#include "model/left_out.h"
#include "model/names.h"
#include "model/tensor_values.h"
#include "render/explain/facts.h"
#include "render/page/parts.h"
#include "render/text/partial_figures.h"

namespace irlens::render {
namespace {

constexpr std::size_t kMostRankedRows = 12;
constexpr std::size_t kMostShownValues = 16;

// viewer/details.js has the same names.
enum class Form : std::uint8_t { text, table, code };

struct Details {
  std::string title;
  std::string subtitle;
  std::vector<Fact> facts;
  bool is_searched = true;
  std::list<std::string> labels;  // Owns those labels of facts that are no literals.
};

Fact pairs(std::string_view label,
           const std::vector<std::pair<std::string_view, std::string>>& rows) {
  Fact fact{label, {}, {{Ink::dim}, {}}};
  for (const auto& [name, text] : rows) {
    if (!text.empty()) fact.lines.push_back({{std::string(name), printable(text)}});
  }
  return fact;
}

Fact weight_fact(const Model& model, TensorId id, bool reads_values) {
  std::vector<std::pair<std::string_view, std::string>> rows{
      {"size", human_bytes(tensor_bytes(model, id))}};
  try {
    if (Storage::data(model, id).missing_cause == MissingCause::redacted) {
      rows.emplace_back("values", kLeftOutMark);
    } else if (reads_values) {
      append_elements(rows.emplace_back("values", "").second, model, id,
                      {.max_items = kMostShownValues, .read_weights = true});
      const WeightSummary summary = summarize(model, {&id, 1})[0];
      if (!summary.unread.empty()) throw Error(summary.unread);
      for (const auto& [name, number] :
           {std::pair("least", summary.least), std::pair("most", summary.most),
            std::pair("mean", summary.mean), std::pair("deviation", summary.deviation())}) {
        if (summary.finite > 0) rows.emplace_back(name, formatted("{:.6g}", number));
      }
      rows.emplace_back("zeros", with_commas(summary.zeros));
      if (summary.not_finite > 0) rows.emplace_back("not finite", with_commas(summary.not_finite));
    }
  } catch (const Error& error) {
    rows.emplace_back("unread", error.what());
  }
  return pairs("Weight", rows);
}

// The facts of `explain`, without those that the panel's heading shows.
std::vector<Fact> other_facts(const Model& model, Subject subject) {
  std::vector<Fact> facts = facts_about(model, subject);
  std::erase_if(facts, [](const Fact& fact) {
    return fact.label == "Node" || fact.label == "Name" ||
           (fact.label == "Kind" && !fact.lines.empty() && fact.lines[0].cells[0] == "operation");
  });
  return facts;
}

Details node_details(const Model& model, NodeId id) {
  const Node& node = model[id];
  Details details{
      printable(shown_op(node)),
      concat(node_address(model, id), node.name.empty() ? "" : "  ", printable(node.name)),
      other_facts(model, id), node.kind != Node::Kind::constant};
  std::erase_if(details.facts, [&](const Fact& fact) {
    return fact.label == "Target" && !fact.lines.empty() && fact.lines[0].cells[0] == details.title;
  });
  return details;
}

Details value_details(const Model& model, ValueId id, bool reads_weights) {
  const Value& value = model[id];
  Details details{printable(value.name), printable(to_string(value.type)), other_facts(model, id),
                  value.producer == NodeId::none};
  std::erase_if(details.facts, [&](const Fact& fact) {
    return fact.label == "Results" || (fact.label == "Kind" && value.producer != NodeId::none);
  });
  if (value.producer != NodeId::none)
    details.facts.insert(details.facts.begin(),
                         {"From", {{{describe(model, value.producer)}, value.producer}}});
  if (value.tensor != TensorId::none)
    details.facts.insert(details.facts.begin(), weight_fact(model, value.tensor, reads_weights));
  return details;
}

Fact port_fact(const Model& model, std::string_view label, std::span<const Port> ports) {
  Fact fact{label, {}, {{}, {Ink::type}}};
  for (const Port& port : ports) {
    const Value& value = model[port.value];
    if (value.kind != Value::Kind::weight)
      fact.lines.push_back(
          {{printable(value.name), printable(to_string(best_type_of(model, port)))}, port.value});
  }
  return fact;
}

void add_figures(std::vector<Fact>& facts, const Model& model, const Statistics& statistics) {
  const auto unless_zero = [](std::uint64_t number, auto text) {
    return number == 0 ? "" : text(number);
  };
  std::vector<std::pair<std::string_view, std::string>> rows{
      {"producer", std::string(model.info().producer)},
      {"operators", with_commas(statistics.total.nodes)},
      {"delegate calls", unless_zero(statistics.delegate_calls, with_commas)}};
  Fact gaps{"Not known"};
  // A diff's graph mixes two models, so its sums are true of neither.
  if (!diagram::is_merged(model)) {
    rows.emplace_back("parameters",
                      partial_figure(unless_zero(statistics.parameters.elements, human_count),
                                     statistics.weight_gaps.empty()));
    rows.emplace_back("weights", weights_figure(statistics.total));
    rows.emplace_back("MACs", macs_figure(statistics.total));
    rows.emplace_back("counted", statistics.variant);
    for (std::string& sentence : gap_sentences(model, statistics))
      gaps.lines.push_back({{std::move(sentence)}});
  }
  facts.push_back(pairs("Model", rows));
  facts.push_back(std::move(gaps));
}

void add_ranking(Details& details, const Model& model, const Series& series,
                 const Selection& selection) {
  constexpr std::string_view kSuperlatives[] = {"Most ", "Highest ", "Lowest ", "Highest "};
  const std::string& label = details.labels.emplace_back(
      concat(kSuperlatives[row(series.fold)], diagram::name_in_sentence(series)));
  Fact& fact = details.facts.emplace_back(Fact{label, {}, {{Ink::dim}, {}}});
  const std::vector<NodeId> ranked = ranked_nodes(model, series, selection);
  for (const NodeId id : std::span(ranked).first(std::min(ranked.size(), kMostRankedRows)))
    fact.lines.push_back({{series.text(series[id]), describe(model, id)}, id});
}

Details model_details(const Model& model, const Model& original, const DrawOptions& options,
                      std::span<const Series> measured) {
  const ModelInfo& info = model.info();
  const Statistics statistics(original, options.selection);
  Details details{printable(options.title.empty() ? model[model.main_graph()].name : options.title),
                  printable(concat(info.format, ' ', info.format_version)),
                  {},
                  false};
  if (is_redacted(model))
    details.facts.push_back(text_fact("Redacted", "Source code and trained values are left out."));
  if (const Map* failure = find<Map>(info.metadata, keys::kFailure)) {
    for (const auto& [label, key] :
         {std::pair("Error", "error"), std::pair("Traceback", "traceback")}) {
      if (const auto* text = find<std::string_view>(failure->entries, key))
        details.facts.push_back(text_fact(label, *text));
    }
  }
  if (const auto* changes = find<std::string_view>(info.metadata, keys::kChange))
    details.facts.push_back(text_fact("Changes", *changes));
  add_figures(details.facts, model, statistics);
  for (const Series& series : measured) add_ranking(details, model, series, options.selection);
  details.facts.push_back({"Operators", {}, {{Ink::dim}, {}}});
  for (const TallyRow& row :
       std::span(statistics.ops).first(std::min(statistics.ops.size(), kMostRankedRows)))
    details.facts.back().lines.push_back({{with_commas(row.tally.nodes), printable(row.name)}});
  details.facts.push_back(port_fact(model, "Inputs", model[model.main_graph()].inputs));
  details.facts.push_back(port_fact(model, "Outputs", model[model.main_graph()].outputs));
  return details;
}

void pack(Chunk& chunk, const Model& model, Details details, std::uint32_t number) {
  std::erase_if(details.facts, [](const Fact& fact) { return fact.lines.empty(); });
  chunk.number(details.is_searched ? 1 : 0);
  chunk.text(details.title);
  chunk.text(details.subtitle);
  chunk.number(details.facts.size());
  for (const Fact& fact : details.facts) {
    const bool is_code =
        fact.label == "Stack" || fact.label == "Metadata" || fact.label == "Traceback";
    chunk.text(fact.label);
    chunk.number(row(is_code ? Form::code : fact.columns.empty() ? Form::text : Form::table));
    chunk.number(fact.lines.size());
    for (const Fact::Line& line : fact.lines) {
      chunk.number(4 * line.cells.size() + (line.is_stressed ? 2 : 0) + (line.link ? 1 : 0));
      if (std::uint32_t from = number; line.link)
        chunk.delta(from, subject_number(model, *line.link));
      // A type's symbols are the model's own text.
      for (const std::string& cell : line.cells) chunk.text(printable(cell));
    }
  }
}

}  // namespace

std::uint32_t subject_number(const Model& model, Subject subject) {
  return std::visit(Overloaded{[&](GraphId) { return model_number(model); },
                               [&](auto id) { return subject_number(model, id); }},
                    subject);
}

Chunk pack_details(const Model& model, const Model& original, const DrawOptions& options,
                   std::span<const Series> measured, std::uint32_t first) {
  const std::vector<bool> in_view = graphs_in_view(model);
  const auto is_shown = [&](NodeId id) {
    return id != NodeId::none && in_view[row(model[id].graph)] && options.selection.shows(id);
  };
  Chunk chunk;
  const std::uint32_t last = model_number(model);
  for (std::uint32_t number = first; number <= last && number < first + kDetailsPerChunk;
       ++number) {
    Details details{"Not in this page", {}, {}, false};
    if (number == last) {
      details = model_details(model, original, options, measured);
    } else if (number < model.nodes().size()) {
      if (is_shown(NodeId{number})) details = node_details(model, NodeId{number});
    } else {
      const auto id = static_cast<ValueId>(number - model.nodes().size());
      if (in_view[row(model[id].graph)] &&
          (options.selection.is_everything() || is_shown(model[id].producer) ||
           std::ranges::any_of(model.users(id), is_shown)))
        details = value_details(model, id, options.weights);
    }
    chunk.begin_record();
    pack(chunk, model, std::move(details), number);
  }
  return chunk;
}

Chunk pack_flow(const Model& model) {
  std::vector<std::uint32_t> entries(model.graphs().size(), UINT32_MAX);
  for (std::uint32_t place = 0; const GraphId id : model.entry_graphs()) entries[row(id)] = place++;
  for (const GraphId id : graph_ids(model)) {
    if (model[id].parent != NodeId::none)
      entries[row(id)] = entries[row(model[model[id].parent].graph)];
  }
  Chunk chunk;
  chunk.begin_record();
  std::uint32_t previous = 0;
  std::vector<ValueId> values;
  const auto pack_values = [&] {
    std::erase(values, ValueId::none);
    chunk.number(values.size());
    for (const ValueId id : values) chunk.delta(previous, subject_number(model, id));
    values.clear();
  };
  for (const Node& node : model.nodes()) {
    chunk.index(entries[row(node.graph)]);
    for_each_input(node, [&](ValueId id) { values.push_back(id); });
    pack_values();
    values.assign(node.outputs.begin(), node.outputs.end());
    pack_values();
  }
  return chunk;
}

}  // namespace irlens::render
