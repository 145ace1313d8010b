#include <algorithm>
#include <map>
#include <set>

#include "analysis/structure/effective_scopes.h"
#include "analysis/structure/shape_arithmetic.h"
#include "base/format.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "dialects/format_traits.h"
#include "dialects/operators.h"
#include "diff/wording.h"
#include "diff/wording/differences.h"
#include "diff/wording/lowering.h"
#include "diff/wording/series.h"
#include "diff/wording/totals.h"
#include "model/dataflow.h"
#include "model/names.h"
#include "model/source_lines.h"

namespace irlens {
namespace {

constexpr std::size_t kMinModuleNodes = 3;

using diffing::Category;
using diffing::facts_of;
using diffing::kValueLimit;
using Kind = Difference::Kind;

// A node that a line of the summary is about.
struct Mention {
  const Model* model = nullptr;
  NodeId node = NodeId::none;
  std::string details;
  std::string sentence;  // What to say if no other node shares its line.
};

// A module's path, split at its first number: `layers` and `3` for `model.layers.3.mlp`.
struct NumberedPath {
  std::string_view prefix;
  std::string_view container;  // The last part of the prefix.
  std::string_view number;     // Empty if the path has none.
};

NumberedPath split_at_number(std::string_view path) {
  NumberedPath split;
  for (std::string_view rest = path; !rest.empty() && split.number.empty();) {
    split.prefix = path.substr(0, path.size() - rest.size());
    const std::string_view part = take_until(rest, ".");
    (parse_number<unsigned>(part) ? split.number : split.container) = part;
  }
  return split;
}

// The ports of one graph that changed in the same way.
struct PortGroup {
  enum class Change : std::uint8_t { added, changed, removed };

  bool is_output = false;
  Change change = Change::changed;

  static PortGroup of(const diffing::Facts& facts) {
    const bool is_port = facts.kind == Kind::port;
    return {facts.subject.part.kind == diffing::Part::Kind::output,
            is_port && facts.is_absent(0)   ? Change::added
            : is_port && facts.is_absent(1) ? Change::removed
                                            : Change::changed};
  }
  std::string text() const {
    constexpr std::string_view kVerbs[] = {"added", "changed", "removed"};
    return concat(is_output ? "outputs " : "inputs ", kVerbs[row(change)]);
  }
  auto operator<=>(const PortGroup&) const = default;
};

std::string weight_row(const WeightChange& weight) {
  return formatted("{:>13.6g}  {:>14.3g}  {}{}  {}{}{}", weight.largest, weight.relative, weight.a,
                   weight.a == weight.b ? "" : " → " + weight.b, weight.type_a,
                   weight.type_a == weight.type_b ? "" : " → " + weight.type_b,
                   weight.type_a == weight.type_b
                       ? concat(", in ", with_commas(weight.differing), " of its elements")
                       : "");
}

std::string or_nothing(const std::string& text) {
  return text.empty() ? "nothing" : shortened(text, kValueLimit);
}

// `12× Conv, 3× Add, and 2 others`
std::string operator_counts(const std::vector<Mention>& mentions) {
  constexpr std::size_t kNamed = 4;
  std::map<std::string_view, std::size_t> counts;
  for (const Mention& mention : mentions) ++counts[(*mention.model)[mention.node].op];
  std::vector<std::pair<std::string_view, std::size_t>> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second; });
  std::vector<std::string> parts;
  parts.reserve(sorted.size());
  for (const auto& [op, count] : sorted)
    parts.push_back(concat(count > 1 ? concat(with_commas(count), "× ") : "", printable(op)));
  return join_some(parts, kNamed);
}

class Summary {
 public:
  explicit Summary(const Diff& diff)
      : diff_(diff),
        operators_{Operators(*diff.a), Operators(*diff.b)},
        scopes_{effective_scopes(*diff.a), effective_scopes(*diff.b)} {}
  void add(const GraphDiff& graph);
  std::vector<std::string> lines(bool nodes);

 private:
  // What differs in a pair: as it is said of many nodes, and of this one alone.
  struct Gist {
    std::vector<std::string> shared;
    std::vector<std::string> precise;
    bool is_replaced = false;
  };
  // Nodes that had one thing done to them, whatever their operators.
  struct Count {
    std::string predicate;
    std::vector<Mention> mentions;
  };

  Gist gist_of(const Pair& pair);
  void add(const Pair& pair, const std::string& where, bool is_lowered);
  void count(const std::string& predicate, Mention mention);
  void add(std::string sentence, Mention mention);
  bool is_lost_in_replacement(const Pair& pair, const Difference& difference) const;
  void add_weight(const Difference& difference);
  std::vector<NodeId> count_routine_nodes(const GraphDiff& graph, bool is_added,
                                          const std::string& where);
  void add_unmatched(const GraphDiff& graph, bool is_added, const std::string& where);
  std::string place_of(const std::vector<Mention>& mentions) const;

  const Diff& diff_;
  std::array<Operators, 2> operators_;
  std::array<std::vector<ScopeId>, 2> scopes_;
  std::vector<std::string> ports_;
  std::vector<std::pair<std::string, std::vector<Mention>>> sentences_;
  std::vector<std::pair<std::string, std::vector<Mention>>> modules_;
  std::vector<Count> counts_;
  std::map<std::string, std::size_t> places_;
  std::vector<Mention> propagated_;
  std::vector<Mention> weights_;
  std::vector<std::string> weight_names_;
  std::set<std::string_view> seen_weights_;
  double largest_ = 0;
};

void Summary::add(std::string sentence, Mention mention) {
  const auto [place, is_new] = places_.emplace(sentence, sentences_.size());
  if (is_new) sentences_.emplace_back(std::move(sentence), std::vector<Mention>());
  sentences_[place->second].second.push_back(std::move(mention));
}

// Whether a replacement with the same canonical operator should have kept this attribute. All
// convolutions have the same attributes, so for them one that is missing counts too.
bool Summary::is_lost_in_replacement(const Pair& pair, const Difference& difference) const {
  const diffing::Facts& facts = facts_of(difference);
  const std::string_view canonical = operators_[0].canonical((*diff_.a)[pair.a[0]]);
  return difference.kind == Kind::attribute && !canonical.empty() &&
         canonical == operators_[1].canonical((*diff_.b)[pair.b[0]]) &&
         (canonical == "conv" || (!facts.is_absent(0) && !facts.is_absent(1)));
}

void Summary::count(const std::string& predicate, Mention mention) {
  auto found = std::ranges::find(counts_, predicate, &Count::predicate);
  if (found == counts_.end()) found = counts_.insert(found, {predicate});
  found->mentions.push_back(std::move(mention));
}

Summary::Gist Summary::gist_of(const Pair& pair) {
  Gist gist;
  for (const Difference& difference : pair.differences) {
    if (difference.kind == Kind::weight) {
      add_weight(difference);
      weights_.push_back({diff_.b, pair.b[0], to_string(difference)});
    } else if (difference.kind == Kind::op) {
      gist.is_replaced = true;
    } else if (gist.is_replaced && !is_lost_in_replacement(pair, difference)) {
      continue;
    } else if (std::string text = diffing::category_text(difference, *diff_.a, *diff_.b);
               std::ranges::count(gist.shared, text) == 0) {
      const Category category = diffing::category_of(facts_of(difference));
      gist.precise.push_back(category == Category::numbers ? to_string(difference)
                             : category == Category::rewired && difference.a != difference.b
                                 ? concat(difference.name, " rewired from ",
                                          or_nothing(difference.a), " to ",
                                          or_nothing(difference.b))
                                 : text);
      gist.shared.push_back(std::move(text));
    }
  }
  return gist;
}

void Summary::add(const Pair& pair, const std::string& where, bool is_lowered) {
  const Model& b = *diff_.b;
  const auto works = std::ranges::find_if(
      pair.b, [&](NodeId id) { return does_the_work(operators_[1].likely_kind(b[id])); });
  const NodeId principal = is_lowered && works != pair.b.end() ? *works : pair.b[0];
  Mention mention{&b, principal, join(change_lines(diff_, pair), "; ")};
  const std::string after = operators_text(b, pair.b);
  const std::string_view doubt = pair.is_guess ? " (a guess)" : "";
  const Gist gist = gist_of(pair);
  const auto tell = [&](const std::string& start, std::string_view joint) {
    if (gist.shared.empty()) joint = {};
    mention.sentence = concat(start, joint, join(gist.precise, "; "), doubt);
    add(concat(start, joint, join(gist.shared, "; "), doubt), mention);
  };
  bool is_told = false;
  if (is_lowered) {
    for (const diffing::Action& action : diffing::actions_of(diff_, pair, operators_)) {
      for (const NodeId id : action.counted)
        count(concat(action.text, where, doubt),
              action.side == 1 ? Mention{&b, id}
                               : Mention{diff_.a, id, concat("now ", describe(b, principal))});
      if (!action.counted.empty()) continue;
      is_told = is_told || action.is_main;
      action.is_main ? tell(action.text + where, ", but with ")
                     : add(concat(action.text, where, doubt), {&b, principal});
    }
  } else if (pair.change != Pair::Change::changed) {
    return tell(concat(operators_text(*diff_.a, pair.a),
                       pair.change == Pair::Change::fused ? " fused into " : " decomposed into ",
                       after, where),
                ", but with ");
  } else if (gist.is_replaced) {
    const Difference& op = pair.differences[0];
    const bool needs_domain = (*diff_.a)[pair.a[0]].op == b[pair.b[0]].op;
    return tell(concat(needs_domain ? op.a : operators_text(*diff_.a, pair.a), " replaced by ",
                       needs_domain ? op.b : after, where),
                ", but with ");
  }
  if (pair.is_propagated) {
    propagated_.push_back(mention);
  } else if (!is_told && !gist.shared.empty()) {
    tell(after + where, ": ");
  }
}

void Summary::add_weight(const Difference& difference) {
  largest_ = std::max(largest_, difference.largest.value_or(0));
  const auto* weight = facts_of(difference).state<diffing::Name>(1);
  if (weight == nullptr || seen_weights_.insert(weight->name).second)
    weight_names_.push_back(shortened(difference.b, kValueLimit));
}

// A numbered module such as `layers.3` gets one line if all of it was added or removed.
// Gives the others, which get a line each.
std::vector<NodeId> Summary::count_routine_nodes(const GraphDiff& graph, bool is_added,
                                                 const std::string& where) {
  const Model& model = is_added ? *diff_.b : *diff_.a;
  std::vector<NodeId> nodes = is_added ? graph.added : graph.removed;
  const bool hides_constants = !sentences_.empty() || !counts_.empty();
  const std::vector<bool> computes_shapes =
      is_added || graph.folded.empty() ? std::vector<bool>() : shape_arithmetic(model);
  // A compiler moves constants between nodes and weights freely.
  std::erase_if(nodes, [&](NodeId id) {
    const bool is_folded = !is_added && std::ranges::binary_search(graph.folded, id);
    if (is_folded)
      count((!computes_shapes.empty() && computes_shapes[row(id)]
                 ? "removed that only computed shapes"
                 : "folded into constants") +
                where,
            {&model, id});
    const bool converts = graph.is_lowered && !is_folded &&
                          model[id].kind != Node::Kind::constant &&
                          diffing::only_converts(operators_[is_added ? 1 : 0].kind(model[id]));
    if (converts)
      count(concat(is_added ? diffing::kConversionsAdded : diffing::kConversionsRemoved, where),
            {&model, id});
    return is_folded || converts ||
           (graph.is_lowered && hides_constants &&
            (model[id].kind == Node::Kind::constant || model[id].op.ends_with("tuple") ||
             model[id].op == "get-tuple-element"));
  });
  return nodes;
}

void Summary::add_unmatched(const GraphDiff& graph, bool is_added, const std::string& where) {
  const Model& model = is_added ? *diff_.b : *diff_.a;
  const std::vector<NodeId> nodes = count_routine_nodes(graph, is_added, where);
  if (nodes.empty()) return;

  std::vector<ScopeId> blocks(model.scopes().size(), ScopeId::none);
  for (const ScopeId id : scope_ids(model)) {
    const ScopeId outer = id == ScopeId::root ? ScopeId::none : blocks[row(model[id].parent)];
    blocks[row(id)] =
        outer == ScopeId::none && !split_at_number(model[id].name).number.empty() ? id : outer;
  }
  const auto block_of = [&](NodeId id) { return blocks[row(scopes_[is_added ? 1 : 0][row(id)])]; };
  std::map<ScopeId, std::size_t> sizes;
  for (const NodeId id : nodes) ++sizes[block_of(id)];
  std::erase_if(sizes, [](const auto& entry) {
    return entry.first == ScopeId::none || entry.second < kMinModuleNodes;
  });
  for (const Pair& pair : graph.pairs) {
    for (const NodeId id : is_added ? pair.b : pair.a) {
      if (model[id].kind != Node::Kind::constant) sizes.erase(block_of(id));
    }
  }
  const std::string verb = concat(is_added ? " added" : " removed", where);
  std::vector<std::string> names;
  std::vector<Mention> inside;
  names.reserve(sizes.size());
  for (const auto& [block, size] : sizes) names.push_back(printable(scope_label(model, block)));
  for (const NodeId id : nodes) {
    sizes.contains(block_of(id)) ? inside.push_back({&model, id})
                                 : add(printable(model[id].op) + verb, {&model, id});
  }
  const bool is_guess = std::ranges::any_of(inside, [&](const Mention& mention) {
    return is_guessed(model, scopes_[is_added ? 1 : 0], mention.node);
  });
  if (!inside.empty())
    modules_.emplace_back(concat(is_guess ? "probably " : "", join_some(names, 2), verb, ", with ",
                                 counted(inside.size(), "node")),
                          std::move(inside));
}

void Summary::add(const GraphDiff& graph) {
  if (graph.a == GraphId::none || graph.b == GraphId::none) {
    const bool is_new = graph.a == GraphId::none;
    const Graph& only = is_new ? (*diff_.b)[graph.b] : (*diff_.a)[graph.a];
    // What became of the node that holds it has a line of its own.
    if (only.parent != NodeId::none && std::ranges::any_of(diff_.graphs, &GraphDiff::is_lowered))
      return;
    ports_.push_back(concat("graph ", in_quotes(only.name), is_new ? " added" : " removed",
                            ", with ", counted(only.nodes.size(), "node")));
    return;
  }
  const Graph& own = (*diff_.b)[graph.b];
  const std::string where = own.parent != NodeId::none
                                ? concat(" inside ", printable((*diff_.b)[own.parent].op))
                            : &graph == diff_.graphs.data() ? ""
                                                            : concat(" of ", printable(own.name));
  // A key-value cache has ports for every layer, so a large group is told by its first member.
  constexpr std::size_t kMaxPortLines = 3;
  std::map<PortGroup, std::vector<std::string>> ports;
  for (const Difference& port : graph.ports)
    ports[PortGroup::of(facts_of(port))].push_back(to_string(port) + where);
  for (const auto& [group, lines] : ports) {
    if (lines.size() > kMaxPortLines) {
      ports_.push_back(concat(lines.size(), ' ', group.text(), ", such as ", lines[0]));
    } else {
      ports_.insert(ports_.end(), lines.begin(), lines.end());
    }
  }
  for (const Difference& setting : graph.settings) ports_.push_back(to_string(setting) + where);
  for (const Pair& pair : graph.pairs) {
    if (pair.change != Pair::Change::same) add(pair, where, graph.is_lowered);
  }
  add_unmatched(graph, false, where);
  add_unmatched(graph, true, where);
}

std::string Summary::place_of(const std::vector<Mention>& mentions) const {
  const Mention& first = mentions[0];
  if (mentions.size() == 1) {
    const Node& node = (*first.model)[first.node];
    const Frame* frame = source_frame(*first.model, node);
    return printable(concat(" (", node_address(*first.model, first.node),
                            node.name.empty() ? "" : " ", shortened(node.name, kValueLimit),
                            frame == nullptr ? "" : concat(", ", file_and_line(*frame)), ')'));
  }
  std::set<std::string_view> prefixes;
  std::set<std::string_view> numbers;
  std::string_view stem;
  bool is_guess = false;
  for (const Mention& mention : mentions) {
    const Model& model = *mention.model;
    const std::vector<ScopeId>& scopes = scopes_[&model == diff_.b ? 1 : 0];
    const NumberedPath path = split_at_number(model[scopes[row(mention.node)]].path);
    prefixes.insert(path.prefix);
    numbers.insert(path.number);
    stem = path.container;
    is_guess = is_guess || is_guessed(model, scopes, mention.node);
  }
  if (prefixes.size() > 1 || numbers.contains("") || numbers.size() < 2) return {};
  return printable(concat(is_guess ? ", probably in " : ", in ", numbers.size(), ' ',
                          stem.ends_with('s')
                              ? std::string(stem)
                              : concat(stem.empty() ? "" : concat(stem, ' '), "blocks")));
}

std::vector<std::string> Summary::lines(bool nodes) {
  std::vector<std::string> lines = ports_;
  const auto say = [&](std::string line, const std::vector<Mention>& mentions) {
    if (mentions.empty()) return;
    lines.push_back(std::move(line));
    for (const auto& [model, node, details, sentence] :
         nodes ? std::span(mentions) : std::span<const Mention>())
      lines.push_back(concat("    ", describe(*model, node), details.empty() ? "" : ": ", details));
  };
  std::ranges::stable_sort(counts_, std::greater(),
                           [](const Count& each) { return each.mentions.size(); });
  for (const auto& [predicate, mentions] : counts_)
    say(concat(counted(mentions.size(), "operator"), ' ', predicate, ": ",
               operator_counts(mentions)),
        mentions);
  for (const auto& [sentence, mentions] : modules_) say(sentence, mentions);
  std::ranges::stable_sort(sentences_, std::greater(),
                           [](const auto& entry) { return entry.second.size(); });
  for (const auto& [sentence, mentions] : sentences_)
    say(concat(
            mentions.size() > 1 ? concat(with_commas(mentions.size()), "× ") : "",
            mentions.size() == 1 && !mentions[0].sentence.empty() ? mentions[0].sentence : sentence,
            place_of(mentions)),
        mentions);
  say(concat("new types pass on through ", counted(propagated_.size(), "more node")), propagated_);
  say(formatted("the values of {} differ, {}: {}", counted(weight_names_.size(), "weight"),
                diffing::amount_text(largest_), join_some(weight_names_, 3)),
      weights_);
  std::vector<std::string> ruined;
  for (const WeightChange& weight : diff_.weights) {
    if (have_same_format(*diff_.a, *diff_.b) && weight.type_a != weight.type_b &&
        weight.relative > diffing::kFarOff)
      ruined.push_back(formatted("{} ({:.2g})", shortened(weight.a, kValueLimit), weight.relative));
  }
  if (!ruined.empty())
    lines.push_back(concat("the relative error of ", counted(ruined.size(), "weight"),
                           " is too large for rounding: ", join_some(ruined, 3)));
  return lines;
}

std::vector<std::string> graph_change_lines(const Diff& diff, bool nodes) {
  Summary summary(diff);
  for (const GraphDiff& graph : diff.graphs) summary.add(graph);
  return summary.lines(nodes);
}

}  // namespace

std::string_view to_string(Pair::Change change) {
  constexpr std::string_view kNames[] = {"same", "changed", "fused", "split"};
  return kNames[row(change)];
}

NodeId outermost_in(const Model& model, GraphId graph, NodeId id) {
  while (model[id].graph != graph && model[model[id].graph].parent != NodeId::none)
    id = model[model[id].graph].parent;
  return id;
}

std::string operators_text(const Model& model, const std::vector<NodeId>& nodes) {
  constexpr std::size_t kMaxNamed = 10;
  std::vector<std::string> names;
  for (const NodeId id : nodes) {
    if (model[id].kind != Node::Kind::constant || nodes.size() == 1)
      names.push_back(printable(model[id].op));
  }
  return names.size() > kMaxNamed || names.empty() ? counted(nodes.size(), "operator")
                                                   : join(names, " + ");
}

std::vector<std::string> change_lines(const Diff& diff, const Pair& pair) {
  std::vector<std::string> lines;
  if (pair.change != Pair::Change::changed)
    lines.push_back(concat("from ", operators_text(*diff.a, pair.a)));
  for (const Difference& difference : pair.differences) lines.push_back(to_string(difference));
  if (pair.quantized_to != ElementType::unknown)
    lines.push_back(concat("quantized to ", to_string(pair.quantized_to)));
  if (pair.is_guess) lines.emplace_back("the pairing is a guess");
  return lines;
}

std::vector<std::string> summary_lines(const Diff& diff, bool nodes) {
  std::vector<std::string> lines = graph_change_lines(diff, nodes);
  std::ranges::move(diffing::series_lines(diff, nodes), std::back_inserter(lines));
  return lines;
}

std::vector<std::string> changes_lines(const Diff& diff, bool nodes) {
  constexpr std::size_t kMaxLines = 60;
  std::vector<std::string> lines = graph_change_lines(diff, nodes);
  if (lines.size() > kMaxLines && !nodes) {
    const std::size_t left_out = lines.size() - kMaxLines;
    lines.resize(kMaxLines);
    lines.push_back(concat("and ", counted(left_out, "more line"), "; see --nodes"));
  }
  std::ranges::move(diffing::series_lines(diff, nodes), std::back_inserter(lines));
  if (diff.options.weights && !diff.weights.empty()) {
    lines.emplace_back("largest error  relative error  weight");
    std::ranges::transform(diff.weights, std::back_inserter(lines), weight_row);
  }
  if (!diff.has_changes())
    lines.insert(lines.begin(), !diff.is_same() ? unknown_verdict(diff)
                                : diff.remarks.empty()
                                    ? "the same"
                                    : "the same, but " + join(diff.remarks, "; "));
  return lines;
}

std::string changes_text(const Diff& diff, bool nodes) {
  return concat(diff.has_changes() ? diffing::totals_text(diff) : "",
                join(changes_lines(diff, nodes), "\n"), '\n');
}

std::string unknown_verdict(const Diff& diff) {
  return "no difference shows, but " + join(diff.unknown, "; and ");
}

std::string diff_text(const Diff& diff, bool nodes) {
  std::string text = changes_text(diff, nodes);
  if (diff.has_changes() && !diff.unknown.empty())
    append(text, "more may differ, as ", join(diff.unknown, "; and "), '\n');
  return text;
}

}  // namespace irlens
