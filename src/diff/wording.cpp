#include "diff/wording.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/cost/timing.h"
#include "analysis/structure/effective_scopes.h"
#include "base/format.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "dialects/operators.h"
#include "model/dataflow.h"
#include "model/names.h"
#include "model/source_lines.h"

namespace irlens {
namespace {

using Kind = Difference::Kind;

constexpr std::size_t kValueLimit = 70;

struct Mention {
  const Model* model = nullptr;
  NodeId node = NodeId::none;
  std::string details;
  std::string sentence;  // What to say if no other node shares its line.
};

// The module's path with `*` for its numbers, and the first of those.
std::pair<std::string, std::string> split_path(std::string_view path) {
  std::string pattern;
  std::string number;
  while (!path.empty()) {
    const std::string_view part = take_until(path, ".");
    const bool is_number = parse_number<unsigned>(part).has_value();
    if (is_number && number.empty()) number = part;
    append(pattern, pattern.empty() ? "" : ".", is_number ? "*" : part);
  }
  return {pattern, number};
}

// Whether many nodes tend to have such a difference, each with its own figures.
bool is_numerous(const Difference& difference) {
  return difference.name.starts_with("quantization") || difference.largest.has_value();
}

// Without what differs from node to node, so that alike changes share a line.
std::string gist_of(const Difference& difference) {
  if (difference.name.starts_with("Tactic")) return "another tactic";
  if (difference.kind == Kind::operand) return concat(difference.name, " rewired");
  if (is_numerous(difference)) {
    std::string name = difference.name;
    if (const std::size_t open = name.find('['); open != std::string::npos)
      name.erase(open, name.find(']', open) + 1 - open);
    return concat("another ", name);
  }
  const auto is_computed = [&](std::string_view source) {
    return difference.kind == Kind::constant &&
           (source.starts_with('#') || source.starts_with("result "));
  };
  if (is_computed(difference.a) && !difference.b.empty())
    return concat(difference.name, " is now a constant");
  if (is_computed(difference.b) && !difference.a.empty())
    return concat(difference.name, " is no longer a constant");
  const auto shape = [](std::string_view type) {
    return type.substr(std::min(type.find('['), type.size()));
  };
  const auto element = [](std::string_view type) { return type.substr(0, type.find('[')); };
  const bool is_type = difference.kind == Kind::type || difference.kind == Kind::constant;
  if (is_type && !shape(difference.a).empty() && shape(difference.a) == shape(difference.b))
    return concat(difference.name, ' ', element(difference.a), " → ", element(difference.b));
  return to_string(difference);
}

std::string amount_text(double largest) {
  if (largest == 0) return "only in the signs of zeros";
  return std::isinf(largest) ? "by no finite amount" : formatted("by up to {:.6g}", largest);
}

std::string weight_row(const WeightChange& weight) {
  return formatted("{:>13.6g}  {:>14.3g}  {}{}  {}{}{}", weight.largest, weight.relative, weight.a,
                   weight.a == weight.b ? "" : " → " + weight.b, weight.type_a,
                   weight.type_a == weight.type_b ? "" : " → " + weight.type_b,
                   weight.type_a == weight.type_b
                       ? concat(", in ", with_commas(weight.differing), " of its elements")
                       : "");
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
  void add(const Pair& pair, const std::string& where);
  void add(std::string sentence, Mention mention);
  bool is_lost_in_replacement(const Pair& pair, const Difference& difference) const;
  void add_weight(const Difference& difference);
  void add_unmatched(const GraphDiff& graph, bool is_added, const std::string& where);
  std::string place_of(const std::vector<Mention>& mentions) const;
  void add_times(std::vector<std::string>& lines, bool nodes) const;

  const Diff& diff_;
  std::array<Operators, 2> operators_;
  std::array<std::vector<ScopeId>, 2> scopes_;
  std::vector<std::string> ports_;
  std::vector<std::pair<std::string, std::vector<Mention>>> sentences_;
  std::vector<std::pair<std::string, std::vector<Mention>>> modules_;
  std::map<std::string, std::size_t> places_;
  std::vector<Mention> propagated_;
  std::vector<Mention> weights_;
  std::vector<std::string> weight_names_;
  std::set<std::string> seen_weights_;
  double largest_ = 0;
};

void Summary::add(std::string sentence, Mention mention) {
  const auto [place, is_new] = places_.emplace(sentence, sentences_.size());
  if (is_new) sentences_.emplace_back(std::move(sentence), std::vector<Mention>());
  sentences_[place->second].second.push_back(std::move(mention));
}

// An attribute that an operator for the same job should have taken over. All convolutions have the
// same ones.
bool Summary::is_lost_in_replacement(const Pair& pair, const Difference& difference) const {
  const std::string_view job = operators_[0].canonical((*diff_.a)[pair.a[0]]);
  return difference.kind == Kind::attribute && !job.empty() &&
         job == operators_[1].canonical((*diff_.b)[pair.b[0]]) &&
         (job == "conv" || (!difference.a.empty() && !difference.b.empty()));
}

void Summary::add(const Pair& pair, const std::string& where) {
  const Model& b = *diff_.b;
  Mention mention{&b, pair.b[0], join(change_lines(diff_, pair), "; ")};
  const std::string before = operators_text(*diff_.a, pair.a);
  const std::string after = operators_text(b, pair.b);
  std::vector<std::string> own;
  std::vector<std::string> precise;
  bool is_replaced = false;
  for (const Difference& difference : pair.differences) {
    if (difference.kind == Kind::weight) {
      add_weight(difference);
      weights_.push_back({&b, pair.b[0], to_string(difference)});
    } else if (difference.kind == Kind::op) {
      is_replaced = true;
    } else if (is_replaced && !is_lost_in_replacement(pair, difference)) {
      continue;
    } else if (std::string gist = gist_of(difference); std::ranges::count(own, gist) == 0) {
      precise.push_back(is_numerous(difference) ? to_string(difference) : gist);
      own.push_back(std::move(gist));
    }
  }
  const auto tell = [&](const std::string& start) {
    mention.sentence = start + join(precise, "; ");
    add(start + join(own, "; "), mention);
  };
  if (pair.change != Pair::Change::changed) {
    tell(concat(before, ' ', to_string(pair.change), " into ", after, where,
                own.empty() ? "" : ", but with "));
  } else if (pair.is_propagated) {
    propagated_.push_back(mention);
  } else if (is_replaced) {
    const Difference& op = pair.differences[0];
    tell(concat(before == after ? op.a : before, " replaced by ", before == after ? op.b : after,
                where, own.empty() ? "" : ", but with "));
  } else if (!own.empty()) {
    tell(concat(after, where, ": "));
  }
}

void Summary::add_weight(const Difference& difference) {
  largest_ = std::max(largest_, difference.largest.value_or(0));
  if (seen_weights_.insert(difference.b).second)
    weight_names_.push_back(shortened(difference.b, kValueLimit));
}

// A numbered module of which nothing has a partner is told as one.
void Summary::add_unmatched(const GraphDiff& graph, bool is_added, const std::string& where) {
  const Model& model = is_added ? *diff_.b : *diff_.a;
  const std::vector<NodeId>& nodes = is_added ? graph.added : graph.removed;
  if (nodes.empty()) return;
  std::vector<ScopeId> blocks(model.scopes().size(), ScopeId::none);
  for (const ScopeId id : scope_ids(model)) {
    const ScopeId outer = id == ScopeId::root ? ScopeId::none : blocks[row(model[id].parent)];
    blocks[row(id)] =
        outer == ScopeId::none && !split_path(model[id].name).second.empty() ? id : outer;
  }
  const auto block_of = [&](NodeId id) { return blocks[row(scopes_[is_added ? 1 : 0][row(id)])]; };
  std::map<ScopeId, std::size_t> sizes;
  for (const NodeId id : nodes) ++sizes[block_of(id)];
  std::erase_if(sizes,
                [](const auto& entry) { return entry.first == ScopeId::none || entry.second < 3; });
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
    ports_.push_back(concat("graph ", in_quotes(only.name), is_new ? " added" : " removed",
                            ", with ", counted(only.nodes.size(), "node")));
    return;
  }
  const Graph& own = (*diff_.b)[graph.b];
  const std::string where = own.parent != NodeId::none
                                ? concat(" inside ", printable((*diff_.b)[own.parent].op))
                            : &graph == diff_.graphs.data() ? ""
                                                            : concat(" of ", printable(own.name));
  // Every layer may have its own cached keys, so past a few only the first of a kind is spelled
  // out.
  std::map<std::string, std::vector<std::string>> ports;
  for (const Difference& port : graph.ports) {
    const std::string_view what = port.kind != Kind::port ? "changed"
                                  : port.a.empty()        ? "added"
                                  : port.b.empty()        ? "removed"
                                                          : "changed";
    ports[concat(port.name.substr(0, port.name.find(' ')), "s ", what)].push_back(to_string(port) +
                                                                                  where);
  }
  for (const auto& [what, lines] : ports) {
    constexpr std::size_t kMostPorts = 3;
    if (lines.size() > kMostPorts)
      ports_.push_back(concat(lines.size(), ' ', what, ", such as ", lines[0]));
    if (lines.size() <= kMostPorts) ports_.insert(ports_.end(), lines.begin(), lines.end());
  }
  for (const Difference& setting : graph.settings) ports_.push_back(to_string(setting) + where);
  for (const Pair& pair : graph.pairs) {
    if (pair.change != Pair::Change::same) add(pair, where);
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
  std::set<std::string> patterns;
  std::set<std::string> numbers;
  bool is_guess = false;
  for (const auto& [model, node, details, sentence] : mentions) {
    auto [pattern, number] =
        split_path((*model)[scopes_[model == diff_.b ? 1 : 0][row(node)]].path);
    patterns.insert(pattern.substr(0, pattern.find('*')));
    numbers.insert(std::move(number));
    is_guess = is_guess || is_guessed(*model, scopes_[model == diff_.b ? 1 : 0], node);
  }
  if (patterns.size() > 1 || numbers.contains("") || numbers.size() < 2) return {};
  std::string_view stem = *patterns.begin();
  stem.remove_suffix(stem.empty() ? 0 : 1);
  stem.remove_prefix(stem.rfind('.') + 1);
  return printable(concat(is_guess ? ", probably in " : ", in ", numbers.size(), ' ',
                          stem.ends_with('s')
                              ? std::string(stem)
                              : concat(stem.empty() ? "" : concat(stem, ' '), "blocks")));
}

void Summary::add_times(std::vector<std::string>& lines, bool nodes) const {
  constexpr std::size_t kMostLayers = 10;
  const double before = Timing(*diff_.a, {}).whole_ms;
  const double after = Timing(*diff_.b, {}).whole_ms;
  if (before == 0 || after == 0) return;
  lines.push_back(concat("time ", time_text(before), " → ", time_text(after),
                         ", which is no change in itself:"));
  std::multimap<double, std::string> layers;
  for (const GraphDiff& graph : diff_.graphs) {
    for (const Pair& pair : graph.pairs) {
      const double older = total_time(*diff_.a, pair.a).value_or(0);
      const double newer = total_time(*diff_.b, pair.b).value_or(0);
      if (older != newer)
        layers.emplace(-std::abs(older - newer),
                       concat("    ", time_text(older), " → ", time_text(newer), "  ",
                              describe(*diff_.b, pair.b[0])));
    }
  }
  for (std::size_t count = 0; const auto& [change, line] : layers) {
    if (nodes || count++ < kMostLayers) lines.push_back(line);
  }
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
                amount_text(largest_), join_some(weight_names_, 3)),
      weights_);
  add_times(lines, nodes);
  return lines;
}

}  // namespace

std::string_view to_string(Pair::Change change) {
  constexpr std::string_view kNames[] = {"same", "changed", "fused", "split"};
  return kNames[row(change)];
}

std::string to_string(const Difference& difference) {
  if (difference.largest)
    return concat(difference.name, " differs ", amount_text(*difference.largest));
  const auto brief = [](const std::string& text) {
    return text.empty() ? "none" : shortened(text, kValueLimit);
  };
  return concat(difference.name, ' ', brief(difference.a), " → ", brief(difference.b));
}

std::string operators_text(const Model& model, const std::vector<NodeId>& nodes) {
  constexpr std::size_t kMostNamed = 10;
  std::vector<std::string> names;
  for (const NodeId id : nodes) {
    if (model[id].kind != Node::Kind::constant || nodes.size() == 1)
      names.push_back(printable(model[id].op));
  }
  return names.size() > kMostNamed || names.empty() ? counted(nodes.size(), "operator")
                                                    : join(names, " + ");
}

std::vector<std::string> change_lines(const Diff& diff, const Pair& pair) {
  std::vector<std::string> lines;
  if (pair.change != Pair::Change::changed)
    lines.push_back(concat("from ", operators_text(*diff.a, pair.a)));
  for (const Difference& difference : pair.differences) lines.push_back(to_string(difference));
  return lines;
}

std::vector<std::string> summary_lines(const Diff& diff, bool nodes) {
  Summary summary(diff);
  for (const GraphDiff& graph : diff.graphs) summary.add(graph);
  return summary.lines(nodes);
}

std::string changes_text(const Diff& diff, bool nodes) {
  constexpr std::size_t kMostLines = 60;
  std::vector<std::string> lines = summary_lines(diff, nodes);
  if (lines.size() > kMostLines && !nodes) {
    const std::size_t left_out = lines.size() - kMostLines;
    lines.resize(kMostLines);
    lines.push_back(concat("and ", counted(left_out, "more line"), "; see --nodes"));
  }
  if (diff.options.weights && !diff.weights.empty()) {
    lines.emplace_back("largest error  relative error  weight");
    std::ranges::transform(diff.weights, std::back_inserter(lines), weight_row);
  }
  if (!diff.has_changes())
    lines.insert(lines.begin(), !diff.is_same() ? unknown_verdict(diff)
                                : diff.remarks.empty()
                                    ? "the same"
                                    : "the same, but " + join(diff.remarks, "; "));
  return join(lines, "\n") + '\n';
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
