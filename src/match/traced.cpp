#include "match/traced.h"

#include <algorithm>
#include <set>

#include "base/strings.h"
#include "formats/stages/sources.h"
#include "irlens/diff.h"
#include "match/graph_matcher.h"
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

  void copy_to(NodeId to, const StoredOrigins::Found& found);
  Model finish() && { return std::move(builder_).finish(); }

 private:
  ScopeId copy_scope(ScopeId id);
  TraceId copy_trace(TraceId id);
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

void ProvenanceCopier::copy_to(NodeId to, const StoredOrigins::Found& found) {
  const auto own = list_items(builder_[to].metadata, keys::kTraced);
  std::vector<AttributeValue> steps(own.begin(), own.end());
  if (found.nodes.empty()) steps.push_back(step({{"file", name_}}));
  for (const NodeId id : found.nodes) {
    const Node& source = earlier_[id];
    const Frame* frame = source_frame(earlier_, source);
    steps.push_back(step(
        {{"file", name_},
         {"node", node_address(earlier_, id)},
         {"op", source.op},
         {"name", source.name},
         {"found_by", to_string(found.found_by)},
         {"source", frame == nullptr ? ""
                                     : concat(file_and_line(*frame),
                                              frame->code.empty() ? "" : ": ", frame->code)}}));
    Node& node = builder_[to];
    if (node.scope == ScopeId::none && source.scope != ScopeId::none)
      node.scope = copy_scope(source.scope);
    if (node.trace == TraceId::none && source.trace != TraceId::none)
      node.trace = copy_trace(source.trace);
  }
  // If the earlier model was traced too, its steps follow, each only once.
  std::set<std::vector<std::string_view>> seen;
  for (const NodeId id : found.nodes) {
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

// A delegate's payload was once a part of the main graph, so its nodes are looked for there. That
// needs a matching of its own, since in the other one those nodes are grouped with the delegate
// call.
Matching match_payloads(const Model& earlier, const Model& later) {
  Matching matching(earlier, later);
  for (const GraphId id : graph_ids(later)) {
    if (later[id].role != Graph::Role::payload) continue;
    const bool is_whole_graph = later[later[later[id].parent].graph].nodes.size() == 1;
    match_graphs(matching, earlier.main_graph(), id, is_whole_graph);
  }
  return matching;
}

}  // namespace

Model traced(const Model& later, const Model& earlier, std::string_view name) {
  require_same_compilation(later, earlier, name);
  const StoredOrigins origins(earlier, later);
  const Matching whole = matching::match_models(earlier, later);
  std::optional<Matching> payloads;
  ProvenanceCopier copier(later, earlier, name);
  for (const NodeId id : node_ids(later)) {
    StoredOrigins::Found found = origins.of(id);
    const Matching* matching = &whole;
    if (found.nodes.empty() && whole.is_free(1, id) &&
        later[later[id].graph].role == Graph::Role::payload)
      matching = payloads ? &*payloads : &payloads.emplace(match_payloads(earlier, later));
    if (found.nodes.empty() && !matching->is_free(1, id)) {
      const matching::Group& group = matching->groups[matching->group_of(1, id)];
      found = {group.nodes[0], group.found_by};
      std::ranges::sort(found.nodes);
    }
    std::erase_if(found.nodes, [&](NodeId source) {
      return earlier[source].is_implied && !later[id].is_implied;
    });
    copier.copy_to(id, found);
  }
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
