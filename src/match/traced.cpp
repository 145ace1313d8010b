#include "match/traced.h"

#include <algorithm>
#include <set>

#include "base/strings.h"
#include "formats/stages/sources.h"
#include "irlens/diff.h"
#include "match/matching.h"
#include "match/stored_origins.h"
#include "model/builder.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"
#include "model/names.h"
#include "model/source_lines.h"

namespace irlens {
namespace {

using matching::Matching;
using matching::StoredOrigins;

struct Counterpart {
  NodeId node = NodeId::none;
  matching::Evidence found_by = matching::Evidence::structure;
  bool is_guess = false;
};

// Builds a copy of the later model whose nodes list their counterparts in the earlier one, and take
// their module and stack trace from them where they have none.
class ProvenanceCopier {
 public:
  ProvenanceCopier(const Model& later, const Model& earlier, std::string_view name)
      : earlier_(earlier),
        builder_(later),
        name_(builder_.copy(name)),
        traces_(earlier.traces().size(), TraceId::none) {
    for (const ScopeId id : scope_ids(later)) scopes_.emplace(later[id].path, id);
  }

  void copy_to(NodeId to, const std::vector<Counterpart>& found);
  void note(std::string message) { builder_.note(std::move(message)); }
  Model finish() && { return std::move(builder_).finish(); }

 private:
  ScopeId copy_scope(ScopeId id);
  TraceId copy_trace(TraceId id);
  void copy_shared_place(NodeId to, const std::vector<Counterpart>& found);
  AttributeValue step(std::initializer_list<std::pair<std::string_view, std::string_view>> fields);

  const Model& earlier_;
  Builder builder_;
  std::string_view name_;
  std::map<std::string_view, ScopeId> scopes_;
  std::vector<TraceId> traces_;
};

ScopeId ProvenanceCopier::copy_scope(ScopeId id) {
  const Scope& scope = earlier_[id];
  if (const auto known = scopes_.find(scope.path); known != scopes_.end()) return known->second;
  return scopes_[scope.path] =
             builder_.scope(copy_scope(scope.parent), scope.name, scope.class_name);
}

TraceId ProvenanceCopier::copy_trace(TraceId id) {
  if (traces_[row(id)] != TraceId::none) return traces_[row(id)];
  std::vector<Frame> frames;
  for (const Frame& frame : earlier_[id])
    frames.push_back({builder_.copy(frame.file), frame.line, builder_.copy(frame.function),
                      builder_.copy(frame.code)});
  return traces_[row(id)] = builder_.add(builder_.copy(frames));
}

AttributeValue ProvenanceCopier::step(
    std::initializer_list<std::pair<std::string_view, std::string_view>> fields) {
  std::vector<Attribute> entries;
  for (const auto& [key, text] : fields) entries.push_back({key, builder_.copy(text)});
  return Map{builder_.copy(entries)};
}

// A delegate call stands for all that it took, so it gets only the module and line that those
// share.
void ProvenanceCopier::copy_shared_place(NodeId to, const std::vector<Counterpart>& found) {
  ScopeId scope = ScopeId::none;
  std::set<TraceId> traces;
  for (const Counterpart& each : found) {
    const Node& source = earlier_[each.node];
    if (each.is_guess) continue;
    if (source.scope != ScopeId::none)
      scope = scope == ScopeId::none ? source.scope : common_scope(earlier_, scope, source.scope);
    if (source.trace != TraceId::none) traces.insert(source.trace);
  }
  if (builder_[to].scope == ScopeId::none && scope != ScopeId::none)
    builder_[to].scope = copy_scope(scope);
  if (builder_[to].trace == TraceId::none && traces.size() == 1)
    builder_[to].trace = copy_trace(*traces.begin());
}

void ProvenanceCopier::copy_to(NodeId to, const std::vector<Counterpart>& found) {
  const auto own = list_items(builder_[to].metadata, keys::kTraced);
  std::vector<AttributeValue> steps(own.begin(), own.end());
  if (found.empty()) steps.push_back(step({{"file", name_}}));
  const bool is_call = builder_[to].kind == Node::Kind::delegate_call;
  if (is_call) copy_shared_place(to, found);
  for (const auto& [id, found_by, is_guess] : found) {
    const Node& source = earlier_[id];
    const Frame* frame = is_guess ? nullptr : source_frame(earlier_, source);
    steps.push_back(step(
        {{"file", name_},
         {"node", node_address(earlier_, id)},
         {"op", source.op},
         {"name", source.name},
         {"found_by", to_string(found_by)},
         {"certainty", is_guess ? "guess" : "sure"},
         {"source", frame == nullptr ? ""
                                     : concat(file_and_line(*frame),
                                              frame->code.empty() ? "" : ": ", frame->code)}}));
    if (is_guess || is_call) continue;
    Node& node = builder_[to];
    if (node.scope == ScopeId::none && source.scope != ScopeId::none)
      node.scope = copy_scope(source.scope);
    if (node.trace == TraceId::none && source.trace != TraceId::none)
      node.trace = copy_trace(source.trace);
  }
  // If the earlier model was traced too, its steps follow, each only once.
  std::set<std::vector<std::string_view>> seen;
  for (const auto& [id, found_by, is_guess] : found) {
    if (is_guess) continue;
    for (const AttributeValue& item : list_items(earlier_[id].metadata, keys::kTraced)) {
      std::vector<Attribute> entries;
      std::vector<std::string_view> texts;
      for (const Attribute& entry :
           item.as<Map>() == nullptr ? Attributes() : item.as<Map>()->entries) {
        if (const auto* text = entry.value.as<std::string_view>())
          entries.push_back({builder_.copy(entry.name), builder_.copy(texts.emplace_back(*text))});
      }
      if (seen.insert(std::move(texts)).second) steps.emplace_back(Map{builder_.copy(entries)});
    }
  }
  std::vector<Attribute> metadata(builder_[to].metadata.begin(), builder_[to].metadata.end());
  std::erase_if(metadata, [](const Attribute& entry) { return entry.name == keys::kTraced; });
  metadata.push_back({keys::kTraced, List{builder_.copy(steps)}});
  builder_[to].metadata = builder_.copy(metadata);
}

// By node of the later model, the most telling counterpart first. A fusion or a delegate call has
// those of the nodes inside it.
std::vector<std::vector<Counterpart>> counterparts_in(const Matching& matching) {
  const Model& later = matching.model(1);
  std::vector<std::vector<Counterpart>> all(later.nodes().size());
  std::set<std::pair<NodeId, NodeId>> seen;
  const auto add = [&](NodeId to, const Counterpart& counterpart) {
    if (seen.emplace(to, counterpart.node).second) all[row(to)].push_back(counterpart);
  };
  std::vector<matching::Link> links = matching.lowering.links;
  std::ranges::stable_sort(links, {}, [](const matching::Link& link) {
    return std::tuple(link.is_guess, link.secondary_side == 0, !link.is_anchor, link.level,
                      link.nodes[0]);
  });
  for (const matching::Link& link : links) {
    // A shared function's nodes have no place of their own in the source, unless they say so.
    const NodeId source =
        matching.model(0)[link.nodes[0]].trace != TraceId::none ? link.nodes[0] : link.owners[0];
    for (const NodeId to : {link.nodes[1], link.owners[1]})
      add(to, {source, link.found_by, link.is_guess});
    const NodeId call = later[later[link.owners[1]].graph].parent;
    if (matching.opened[1].contains(call)) add(call, {source, link.found_by, link.is_guess});
  }
  for (const matching::Group& group : matching.groups) {
    for (const NodeId to : group.nodes[1]) {
      if (!all[row(to)].empty()) continue;
      for (const NodeId source : group.nodes[0]) add(to, {source, group.found_by, group.is_guess});
      std::ranges::sort(all[row(to)], {}, &Counterpart::node);
    }
  }
  return all;
}

}  // namespace

Model traced(const Model& later, const Model& earlier, std::string_view name) {
  require_same_compilation(later, earlier, name);
  const StoredOrigins origins(earlier, later);
  std::vector<std::vector<Counterpart>> matched =
      counterparts_in(matching::match_models(earlier, later, matching::Lowerings::if_different));
  ProvenanceCopier copier(later, earlier, name);
  std::size_t sure = 0;
  std::size_t guessed = 0;
  for (const NodeId id : node_ids(later)) {
    std::vector<Counterpart>& found = matched[row(id)];
    if (const StoredOrigins::Found stored = origins.of(id); !stored.nodes.empty()) {
      found.clear();
      for (const NodeId source : stored.nodes) found.push_back({source, stored.found_by});
    }
    std::erase_if(found, [&](const Counterpart& source) {
      return earlier[source.node].is_implied && !later[id].is_implied;
    });
    copier.copy_to(id, found);
    if (!found.empty()) ++(found[0].is_guess ? guessed : sure);
  }
  if (guessed > sure)
    copier.note(
        concat("most of its nodes can only be guessed in ", name, ", which may be another model"));
  return std::move(copier).finish();
}

Model traced_through(Model model, Stages earlier) {
  if (earlier.size() == 0) return model;
  std::shared_ptr<const Model> so_far = earlier[0];
  for (std::size_t index = 1; index < earlier.size(); ++index)
    so_far = std::make_shared<Model>(traced(*earlier[index], *so_far, earlier.label(index - 1)));
  return traced(model, *so_far, earlier.label(earlier.size() - 1));
}

}  // namespace irlens
