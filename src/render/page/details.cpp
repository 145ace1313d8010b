#include "render/page/details.h"

#include <algorithm>
#include <list>

#include "analysis/cost/ranking.h"
#include "analysis/cost/statistics.h"
#include "analysis/delegation/delegation.h"
#include "analysis/explain/explanation.h"
#include "base/overloaded.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diagram/changes.h"
#include "model/attribute_lookup.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/failure_site.h"
#include "model/left_out.h"
#include "model/names.h"
#include "render/explain/facts.h"
#include "render/page/parts.h"
#include "render/text/partial_figures.h"

namespace irlens::render {
namespace {

constexpr std::size_t kMostRankedRows = 12;

// viewer/details.js has the same names.
enum class Form : std::uint8_t { text, table, code, bars };

// The facts of `explain`, without those that the panel's heading shows.
std::vector<Fact> other_facts(const Model& model, Subject subject) {
  std::vector<Fact> facts = facts_about(model, subject);
  std::erase_if(facts, [](const Fact& fact) {
    return fact.label == "Node" || fact.label == "Name" ||
           (fact.label == "Kind" && !fact.lines.empty() && fact.lines[0].cells[0] == "operation");
  });
  return facts;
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
  NamedTexts rows{{"producer", std::string(model.info().producer)},
                  {"operators", with_commas(statistics.total.nodes)},
                  {"delegate calls", unless_zero(statistics.delegate_calls, with_commas)}};
  rows.emplace_back("parameters",
                    partial_figure(unless_zero(statistics.parameters.elements, human_count),
                                   statistics.weight_gaps.empty()));
  rows.emplace_back("weights", weights_figure(statistics.total));
  rows.emplace_back("MACs", macs_figure(statistics.total));
  rows.emplace_back("counted", statistics.variant);
  Fact gaps{"Not known"};
  for (std::string& sentence : gap_sentences(model, statistics))
    gaps.lines.push_back({{std::move(sentence)}});
  facts.push_back(pairs("Model", rows));
  facts.push_back(std::move(gaps));
}

}  // namespace

std::uint32_t subject_number(const Model& model, Subject subject) {
  return std::visit(Overloaded{[&](GraphId) { return model_number(model); },
                               [&](auto id) { return subject_number(model, id); }},
                    subject);
}

Fact pairs(std::string_view label, const NamedTexts& rows) {
  Fact fact{label, {}, {{Ink::dim}, {}}};
  for (const auto& [name, text] : rows) {
    if (!text.empty()) fact.lines.push_back({{std::string(name), printable(text)}});
  }
  return fact;
}

struct DetailsPacker::Details {
  std::string title;
  std::string subtitle;
  std::vector<Fact> facts;
  bool is_searched = true;
  std::string note;  // For a list of hits: the kind of change, or why it is a fallback.
  std::string tags;  // Lines for the search: filters such as `is:fallback`, and other names.
  std::list<std::string> labels;  // Owns those labels of facts that are no literals.
};

DetailsPacker::DetailsPacker(const Model& model, const Model& original, const DrawOptions& options,
                             std::span<const Series> measured)
    : model_(model),
      original_(original),
      options_(options),
      measured_(measured),
      in_view_(graphs_in_view(model)),
      placement_(model) {}

bool DetailsPacker::is_shown(NodeId id) const {
  return id != NodeId::none && in_view_[row(model_[id].graph)] && options_.selection.shows(id);
}

bool DetailsPacker::is_fallback(NodeId id) const {
  return placement_.is_in_use() && placement_.tint_of(id) == diagram::Tint::fallback;
}

std::size_t DetailsPacker::count_fallbacks() const {
  std::size_t count = 0;
  for (const NodeId id : node_ids(model_)) count += is_shown(id) && is_fallback(id) ? 1 : 0;
  return count;
}

DetailsPacker::Details DetailsPacker::of_node(NodeId id) const {
  const Node& node = model_[id];
  Details details{
      printable(shown_op(node)),
      concat(node_address(model_, id), node.name.empty() ? "" : "  ", printable(node.name)),
      other_facts(model_, id)};
  std::erase_if(details.facts, [&](const Fact& fact) {
    return fact.label == "Target" && !fact.lines.empty() && fact.lines[0].cells[0] == details.title;
  });
  if (node.kind == Node::Kind::constant) details.tags += "is:constant\n";
  if (is_fallback(id)) {
    details.tags += "is:fallback\nCPU\n";
    details.note = printable(rejection_reason(node));
    if (details.note.empty()) {
      details.note = "no reason is recorded";
      details.facts.push_back(text_fact("Placement", "the CPU, as a fallback"));
    }
  } else if (const Placement* placement = placement_of(model_, node.graph, node.placement)) {
    append(details.tags, "is:delegated\n", printable(placement->backend), '\n');
  }
  if (const std::string_view change = change_of(node); !change.empty()) {
    details.note = printable(change);
    const bool follows_others =
        change == "retyped" ||
        text_in(list_items(node.metadata, keys::kChange).back()) == keys::kInsideNewCall;
    append(details.tags, "change:", details.note, follows_others ? "\n" : "\nis:changed\n");
  }
  return details;
}

DetailsPacker::Details DetailsPacker::of_value(ValueId id) const {
  const Value& value = model_[id];
  Details details{printable(value.name), printable(to_string(value.type)), other_facts(model_, id),
                  value.producer == NodeId::none};
  std::erase_if(details.facts, [&](const Fact& fact) {
    return fact.label == "Results" || (fact.label == "Kind" && value.producer != NodeId::none);
  });
  if (value.producer != NodeId::none)
    details.facts.insert(details.facts.begin(),
                         {"From", {{{describe(model_, value.producer)}, value.producer}}});
  if (value.tensor != TensorId::none) {
    const std::vector<Fact> facts = weight_facts(model_, value.tensor, options_.weights);
    details.facts.insert(details.facts.begin(), facts.begin(), facts.end());
  }
  details.tags = value.kind == Value::Kind::weight  ? "is:weight\n"
                 : value.kind == Value::Kind::input ? "is:input\n"
                                                    : "";
  // Such as `parameter conv1.weight`.
  if (const auto* role = find<std::string_view>(value.metadata, keys::kRole)) {
    details.note = printable(*role);
    append(details.tags, "name:", printable(role->substr(role->find(' ') + 1)), '\n');
  }
  if (const auto change = list_items(value.metadata, keys::kChange); !change.empty()) {
    details.is_searched = true;
    details.note = printable(text_in(change[0]).value_or("changed"));
    details.tags += "is:changed\n";
  }
  return details;
}

DetailsPacker::Details DetailsPacker::of_model() const {
  const ModelInfo& info = model_.info();
  Details details{
      printable(options_.title.empty() ? model_[model_.main_graph()].name : options_.title),
      printable(concat(info.format, ' ', info.format_version)),
      {},
      false};
  if (is_redacted(model_))
    details.facts.push_back(text_fact("Redacted", "Source code and trained values are left out."));
  if (const Map* failure = find<Map>(info.metadata, keys::kFailure)) {
    for (const auto& [label, key] :
         {std::pair("Error", "error"), std::pair("Traceback", "traceback")}) {
      if (const auto* text = find<std::string_view>(failure->entries, key))
        details.facts.push_back(text_fact(label, *text));
    }
  }
  // A diff's graph mixes two models, so its sums are true of neither. Its text has those of each.
  if (const auto* changes = find<std::string_view>(info.metadata, keys::kChange)) {
    details.facts.push_back(text_fact("Changes", *changes));
    return details;
  }
  const Statistics statistics(original_, options_.selection);
  add_figures(details.facts, model_, statistics);
  for (const Series& series : measured_) {
    constexpr std::string_view kSuperlatives[] = {"Most ", "Highest ", "Lowest ", "Highest "};
    const std::string& label = details.labels.emplace_back(
        concat(kSuperlatives[row(series.fold)], diagram::name_in_sentence(series)));
    Fact& fact = details.facts.emplace_back(Fact{label, {}, {{Ink::dim}, {}}});
    const std::vector<NodeId> ranked = ranked_nodes(model_, series, options_.selection);
    for (const NodeId id : std::span(ranked).first(std::min(ranked.size(), kMostRankedRows)))
      fact.lines.push_back({{series.text(series[id]), describe(model_, id)}, id});
  }
  details.facts.push_back({"Operators", {}, {{Ink::dim}, {}}});
  for (const TallyRow& row :
       std::span(statistics.ops).first(std::min(statistics.ops.size(), kMostRankedRows)))
    details.facts.back().lines.push_back({{with_commas(row.tally.nodes), printable(row.name)}});
  return details;
}

void DetailsPacker::pack(Chunk& chunk, Details details, std::uint32_t number) const {
  std::erase_if(details.facts, [](const Fact& fact) { return fact.lines.empty(); });
  chunk.begin_record();
  chunk.number(details.is_searched ? 1 : 0);
  for (const std::string* text : {&details.title, &details.subtitle, &details.note, &details.tags})
    chunk.text(*text);
  chunk.number(details.facts.size());
  std::string shown;
  for (const Fact& fact : details.facts) {
    const bool is_code =
        fact.label == "Stack" || fact.label == "Metadata" || fact.label == "Traceback";
    const bool has_bars = fact.label == kHistogram || fact.label == kSampledHistogram;
    chunk.text(fact.label);
    chunk.number(row(is_code                ? Form::code
                     : has_bars             ? Form::bars
                     : fact.columns.empty() ? Form::text
                                            : Form::table));
    chunk.number(fact.lines.size());
    for (const Fact::Line& line : fact.lines) {
      chunk.number(4 * line.cells.size() + (line.is_stressed ? 2 : 0) + (line.link ? 1 : 0));
      if (std::uint32_t from = number; line.link)
        chunk.delta(from, subject_number(model_, *line.link));
      // A type's symbols are the model's own text.
      for (const std::string& cell : line.cells) {
        shown.clear();
        append_printable(shown, cell);
        chunk.text(shown);
      }
    }
  }
}

Chunk DetailsPacker::subjects(std::uint32_t first) const {
  Chunk chunk;
  const std::uint32_t last = model_number(model_);
  for (std::uint32_t number = first; number <= last && number < first + kDetailsPerChunk;
       ++number) {
    Details details{"Not in this page", {}, {}, false};
    if (number == last) {
      details = of_model();
    } else if (number < model_.nodes().size()) {
      if (is_shown(NodeId{number})) details = of_node(NodeId{number});
    } else {
      const auto id = static_cast<ValueId>(number - model_.nodes().size());
      if (in_view_[row(model_[id].graph)] &&
          (options_.selection.is_everything() || is_shown(model_[id].producer) ||
           std::ranges::any_of(model_.users(id), [&](NodeId user) { return is_shown(user); })))
        details = of_value(id);
    }
    pack(chunk, std::move(details), number);
  }
  return chunk;
}

Chunk DetailsPacker::ports(std::span<const GraphId> graphs) const {
  Chunk chunk;
  for (const GraphId graph : graphs) {
    pack(chunk,
         {.facts = {port_fact(model_, "Inputs", model_[graph].inputs),
                    port_fact(model_, "Outputs", model_[graph].outputs)}},
         0);
  }
  return chunk;
}

Chunk DetailsPacker::modules() const {
  std::vector<NodeId> firsts(model_.scopes().size(), NodeId::none);
  for (const NodeId id : node_ids(model_)) {
    // Those of a diff's graph are only its folds.
    if (!is_shown(id) || model_[id].kind != Node::Kind::operation || diagram::is_merged(model_))
      continue;
    for (ScopeId scope = model_[id].scope;
         scope != ScopeId::none && scope != ScopeId::root && firsts[row(scope)] == NodeId::none;
         scope = model_[scope].parent)
      firsts[row(scope)] = id;
  }
  Chunk chunk;
  chunk.begin_record();
  chunk.number(firsts.size() - static_cast<std::size_t>(std::ranges::count(firsts, NodeId::none)));
  std::uint32_t previous = 0;
  for (const ScopeId id : scope_ids(model_)) {
    if (firsts[row(id)] == NodeId::none) continue;
    chunk.text(printable(model_[id].path));
    chunk.text(concat(model_[id].is_discovered() ? "~ " : "", printable(model_[id].class_name)));
    chunk.delta(previous, subject_number(model_, firsts[row(id)]));
  }
  return chunk;
}

}  // namespace irlens::render
