#include "diagram/repeats.h"

#include <algorithm>
#include <bit>
#include <map>

#include "base/arithmetic.h"
#include "base/strings.h"
#include "diagram/nested_nodes.h"

namespace irlens::diagram {
namespace {

constexpr std::string_view kDigits = "0123456789";

// The shape of a weight, also behind an alias. Empty for other values.
std::span<const Dim> weight_shape(const Model& model, ValueId id) {
  if (id == ValueId::none) return {};
  const NodeId producer = model[id].producer;
  if (producer != NodeId::none && model[producer].kind == Node::Kind::alias) {
    id = model[producer].inputs.empty() ? ValueId::none : model[producer].inputs[0].value;
  }
  const bool is_weight = id != ValueId::none && model[id].kind == Value::Kind::weight;
  return is_weight ? model[id].type.dims : std::span<const Dim>();
}

}  // namespace

std::optional<NumberedName> split_at_number(std::string_view name) {
  const std::size_t end = name.find_last_of(kDigits) + 1;
  const std::size_t begin = name.substr(0, end).find_last_not_of(kDigits) + 1;
  const auto number = parse_number<std::uint64_t>(name.substr(begin, end - begin));
  if (!number) return std::nullopt;
  return NumberedName{name.substr(0, begin), *number, name.substr(end)};
}

std::string range_label(std::string_view first, std::string_view last, std::size_t count) {
  const auto from = split_at_number(first);
  const auto to = split_at_number(last);
  if (!from || !to || from->after != to->after ||
      (!to->before.ends_with(from->before) && !from->before.empty()))
    return concat(first, " … ", last, " ×", count);
  return concat(from->before, from->number, "–", to->number, from->after, " ×", count);
}

RepeatFinder::RepeatFinder(const Model& model, const Series* series)
    : model_(model), series_(series), operators_(model) {}

// Adds the figures of a node and of its subgraphs to a hash. A zero in a sum is left out, so that
// the first block's extra shape arithmetic does not set it apart.
std::uint64_t RepeatFinder::mix_figures(std::uint64_t hash, NodeId id,
                                        std::uint64_t identity) const {
  for_node_and_nested(model_, id, [&](NodeId inner) {
    const Figure& figure = (*series_)[inner];
    if (figure.is_empty() ||
        (series_->fold == Fold::sum && figure.number == 0 && !figure.is_partial))
      return;
    hash = mix(mix(hash, identity), std::bit_cast<std::uint64_t>(figure.number.value_or(0)));
    hash = mix(hash, figure.is_partial ? 1 : 0);
  });
  return hash;
}

// Blocks are alike if their main operators, with their modules and weight shapes, are. Exporters
// share shape arithmetic between layers and leave it in the first, so that cannot be compared.
std::uint64_t RepeatFinder::fingerprint(const Outline& outline, const Part& block) {
  std::uint64_t main = 0;
  std::uint64_t all = 0;
  std::uint64_t figures = 0;
  for (const NodeId id : outline.nodes_of(block)) {
    const Node& node = model_[id];
    std::uint64_t hash = std::hash<std::string_view>()(node.op);
    if (node.scope != ScopeId::none) {
      const std::string_view path = model_[node.scope].path;
      hash = mix(hash, std::hash<std::string_view>()(path.substr(model_[block.scope].path.size())));
    }
    for (const Operand& operand : node.inputs) {
      for (const Dim& dim : weight_shape(model_, operand.value)) {
        hash = mix(hash, static_cast<std::uint64_t>(dim.size));
      }
    }
    if (series_ != nullptr) figures = mix_figures(figures, id, hash);
    all += hash;
    if (does_the_work(operators_.likely_kind(node))) main += hash;
  }
  return mix(main != 0 ? main : all, figures);
}

bool RepeatFinder::gather(Outline& outline, Part& part) {
  const auto follows = [&](const Part& a, const Part& b) {
    if (a.kind != Part::Kind::module || b.kind != Part::Kind::module) return false;
    const auto from = split_at_number(model_[a.scope].path);
    const auto to = split_at_number(model_[b.scope].path);
    return from && to && from->before == to->before && from->after == to->after &&
           from->number + 1 == to->number && model_[a.scope].pattern == model_[b.scope].pattern &&
           (model_[a.scope].is_discovered() ||
            model_[a.scope].class_name == model_[b.scope].class_name) &&
           ((model_[a.scope].is_discovered() && series_ == nullptr) ||
            fingerprint(outline, a) == fingerprint(outline, b));
  };
  std::vector<Index> children;
  for (auto first = part.children.begin(); first != part.children.end();) {
    auto last = first + 1;
    while (last != part.children.end() && follows(outline.parts[last[-1]], outline.parts[*last])) {
      ++last;
    }
    if (last - first == 1) {
      children.push_back(*first);
    } else {
      const Part& head = outline.parts[*first];
      children.push_back(static_cast<Index>(outline.parts.size()));
      outline.parts.push_back({Part::Kind::repeat,
                               false,
                               head.scope,
                               head.begin,
                               outline.parts[last[-1]].end,
                               0,
                               {first, last}});
    }
    first = last;
  }
  const bool found = children.size() < part.children.size();
  part.children = std::move(children);
  return found;
}

// Nodes are paired by inner module and operator, counting from the end, since the first block's
// extra nodes come early.
std::vector<NodeId> counterparts(const Model& model, const std::vector<ScopeId>& scopes,
                                 const Outline& outline, const Part& first, const Part& later) {
  const auto key = [&](const Part& block, NodeId id) {
    return std::pair(model[scopes[row(id)]].path.substr(model[block.scope].path.size()),
                     model[id].op);
  };
  std::map<std::pair<std::string_view, std::string_view>, std::vector<NodeId>> unpaired;
  for (const NodeId id : outline.nodes_of(first)) unpaired[key(first, id)].push_back(id);
  std::vector<NodeId> paired(later.size(), outline.nodes_of(first).back());
  for (Index offset = later.size(); offset-- > 0;) {
    const auto found = unpaired.find(key(later, outline.nodes[later.begin + offset]));
    if (found == unpaired.end()) continue;
    paired[offset] = found->second.back();
    if (found->second.size() > 1) found->second.pop_back();
  }
  return paired;
}

}  // namespace irlens::diagram
