// Makes the boxes and frames of a diagram, one graph after another. wiring.cpp adds the lines.

#include "diagram/build.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "analysis/structure/effective_scopes.h"
#include "base/progress.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diagram/build_state.h"
#include "diagram/changes.h"
#include "diagram/nested_nodes.h"
#include "diagram/outline.h"
#include "diagram/repeats.h"
#include "diagram/simplify.h"
#include "diagram/wiring.h"
#include "model/dataflow.h"
#include "model/failure_site.h"
#include "model/names.h"
#include "model/nesting.h"

namespace irlens::diagram {
namespace {

// A graph with more boxes than this is folded by module.
constexpr std::size_t kLargeGraph = 100;
// Modules are opened until a picture has about this many boxes.
constexpr std::size_t kReadableSize = 60;
// The page starts with fewer, since it has to fit one screen and a click opens more.
constexpr std::size_t kOverviewSize = 30;
// Past this many boxes, subgraphs stay closed unless the user asks.
constexpr std::size_t kCrowdedPicture = 120;

// Whether a graph is the body of a reduction, such as one `add`. Its operator's name describes it.
bool only_combines_scalars(const Graph& graph, const Node& only) {
  return graph.role != Graph::Role::branch && graph.inputs.size() == 2 && graph.nodes.size() == 3 &&
         only.inputs.size() == 2 && only.attributes.empty() &&
         std::ranges::all_of(graph.inputs, [](const Port& port) {
           return port.type.ranked && port.type.dims.empty();
         });
}

// Whether a graph says what to do with each element, as the body of a `linalg.generic` does.
bool works_on_scalars(const Graph& graph, OperatorKind owner) {
  return graph.role == Graph::Role::body && owner != OperatorKind::control_flow &&
         !graph.inputs.empty() && std::ranges::all_of(graph.inputs, [](const Port& port) {
           return port.type.ranked && port.type.dims.empty();
         });
}

}  // namespace

class DiagramBuilder {
 public:
  DiagramBuilder(const MainView& view, const DrawOptions& options);
  Diagram build(const Series* series) &&;
  Diagram build_explorable(GraphId graph);

 private:
  // The frame and the module that new boxes go into.
  struct Target {
    Index frame = kNone;
    ScopeId scope = ScopeId::root;
    Index block = kNone;
    std::optional<unsigned> depth;
  };

  bool is_marked(NodeId id) const;
  bool has_box(NodeId id) const;
  bool has_anything_to_show(GraphId id) const;
  void draw_graph(const GraphJob& job);
  void add_node(const GraphJob& job, NodeId id, const Target& target);
  void add_part(const GraphJob& job, const Outline& outline, Index index, Target target);
  void add_foldable_part(const GraphJob& job, Outline& outline, Index index, Target target,
                         bool is_block);
  void draw_from(GraphId main);
  void hide_in(Index box, NodeId id);
  void hide_later_blocks(const Outline& outline, const Part& repeat, Index block);
  void add_subgraph(const GraphJob& job, NodeId owner, const Subgraph& subgraph,
                    const Target& target);
  bool can_open_in_place(NodeId id) const;
  void open_in_place(NodeId id, GraphJob& inner, bool starts_open);
  Index add_graph_frame(GraphId id, std::string_view role, Index outer);

  const Model& model_;
  const DrawOptions& options_;
  BuildState state_;
  Diagram& diagram_;
  Buckets<NodeId> boxed_nodes_;  // By graph, in dependency order.
  std::vector<ScopeId> scopes_;
  std::vector<Index> scratch_;
  std::vector<bool> is_output_;
  std::deque<GraphJob> jobs_;
  ShownBodies bodies_;
  const Series* series_ = nullptr;
  std::size_t planned_boxes_ = 0;
  bool is_merged_ = is_merged(model_);
};

DiagramBuilder::DiagramBuilder(const MainView& view, const DrawOptions& options)
    : model_(view.model()),
      options_(options),
      state_(view, options),
      diagram_(state_.diagram),
      is_output_(graph_outputs(model_)) {
  std::vector<NodeId> order = dependency_order(model_);
  std::erase_if(order, [&](NodeId id) { return !has_box(id); });
  boxed_nodes_ = Buckets<NodeId>(model_.graphs().size(), [&](auto add) {
    for (const NodeId id : order) add(row(model_[id].graph), id);
  });
}

// A weight has no box, so its users are marked for it.
bool DiagramBuilder::is_marked(NodeId id) const {
  return options_.selection.is_focus(id) || is_failure_site(model_[id].metadata) ||
         std::ranges::any_of(model_[id].inputs, [&](const Operand& operand) {
           return operand.value != ValueId::none &&
                  model_[operand.value].kind == Value::Kind::weight &&
                  is_failure_site(model_[operand.value].metadata);
         });
}

// A constant is drawn inside its users, if any of them is in the picture.
bool DiagramBuilder::has_box(NodeId id) const {
  if (!options_.selection.shows(id) || state_.view.hides(id)) return false;
  const Node& node = model_[id];
  if (node.outputs.size() != 1 || node.outputs[0] == ValueId::none) return true;
  if (restates_input(model_, node))
    return options_.selection.is_focus(id) && !options_.selection.is_everything();
  const ValueId value = node.outputs[0];
  if (!state_.labeller.is_drawn_in_users(value)) return true;
  return is_output_[row(value)] || options_.selection.is_focus(id) ||
         std::ranges::none_of(model_.users(value),
                              [&](NodeId n) { return options_.selection.shows(n); });
}

bool DiagramBuilder::has_anything_to_show(GraphId id) const {
  const Graph& graph = model_[id];
  return !boxed_nodes_[row(id)].empty() ||
         (options_.selection.is_everything() && !graph.outputs.empty());
}

Index DiagramBuilder::add_graph_frame(GraphId id, std::string_view role, Index outer) {
  return diagram_.add(Box{.shape = Shape::graph_frame,
                          .frame = outer,
                          .title = label_text(role),
                          .badge = model_[id].name == role ? "" : label_text(model_[id].name),
                          .tooltip = printable(model_[id].name)});
}

void DiagramBuilder::add_subgraph(const GraphJob& job, NodeId owner, const Subgraph& subgraph,
                                  const Target& target) {
  const Index owner_box = state_.locations[row(owner)].box;
  const Graph& graph = model_[subgraph.graph];
  const auto leave_closed = [&](std::string note) {
    diagram_.boxes[owner_box].rows.push_back({label_text(subgraph.name), std::move(note)});
    for_each_nested(model_, owner, subgraph.graph,
                    [&](NodeId id) { diagram_.hidden_nodes.push_back({id, owner_box}); });
  };
  if (const auto only = boxed_nodes_[row(subgraph.graph)];
      !options_.flat && options_.selection.is_everything() && only.size() == 1 &&
      only_combines_scalars(graph, model_[only[0]])) {
    leave_closed(label_text(model_[only[0]].op));
    return;
  }
  const auto boxed = boxed_nodes_[row(subgraph.graph)];
  const bool is_detail =
      options_.selection.is_everything() && works_on_scalars(graph, diagram_.boxes[owner_box].kind);
  const std::size_t size = (boxed.size() > kLargeGraph ? kReadableSize : boxed.size()) +
                           graph.inputs.size() + graph.outputs.size();
  // Beside folded modules, an elementwise fusion is not worth its boxes.
  const bool is_minor = boxed_nodes_[row(job.graph)].size() > kLargeGraph &&
                        std::ranges::none_of(boxed, [&](NodeId id) {
                          return state_.labeller.is_main_work(model_[id]);
                        });
  const std::size_t most = state_.is_explorable ? kReadableSize + kOverviewSize : kCrowdedPicture;
  const bool has_room = is_merged_     ? find<bool>(graph.metadata, keys::kChange) != nullptr
                        : target.depth ? *target.depth > 0
                                       : !is_detail && !is_minor && planned_boxes_ + size <= most;
  if (!has_anything_to_show(subgraph.graph) || job.nesting == kMaxNesting ||
      (!options_.flat && !has_room &&
       (!state_.is_explorable || (is_detail && boxed.size() <= kMostNamedOperators)))) {
    leave_closed(is_detail ? state_.labeller.closed_graph(boxed, graph.nodes.size())
                           : concat(counted(graph.nodes.size(), "node"), ", not shown"));
    return;
  }
  GraphJob inner{.graph = subgraph.graph,
                 .nesting = job.nesting + 1,
                 .bindings = job.bindings.enter(model_, model_[owner], subgraph.graph)};
  if (graph.role == Graph::Role::function) {
    if (const auto call = bodies_.earlier_call(model_, owner, subgraph.graph, inner.bindings)) {
      leave_closed(concat("see ", label_text(node_address(model_, *call))));
      return;
    }
  }
  if (target.depth) inner.depth = std::max(*target.depth, 1U) - 1;
  if (can_open_in_place(owner)) {
    open_in_place(owner, inner, options_.flat || has_room);
  } else {
    inner.frame = add_graph_frame(subgraph.graph, subgraph.name, target.frame);
    if (state_.is_explorable) {
      FoldedFrame& fold = diagram_.folded_frames[inner.frame] = {diagram_.boxes[inner.frame],
                                                                 options_.flat || has_room};
      fold.box.subtitle = counted(graph.nodes.size(), "node");
    }
    diagram_.links.push_back(
        {diagram_.add(Net{.source = owner_box}), inner.frame, Link::Style::owns});
  }
  if (has_room) planned_boxes_ += size;
  jobs_.push_back(std::move(inner));
}

// A frame in a picture shows no number, so a call that has one keeps its box.
bool DiagramBuilder::can_open_in_place(NodeId id) const {
  const Node& call = model_[id];
  if (call.kind != Node::Kind::delegate_call || call.subgraphs.size() != 1 || is_merged_ ||
      !options_.selection.is_everything() || !call.captures.empty() ||
      (series_ != nullptr && (*series_)[id].number.value_or(0) != 0))
    return false;
  const GraphId payload = call.subgraphs[0].graph;
  return model_[payload].parent == id &&
         ports_of(model_, payload, true).size() == call.inputs.size() &&
         model_[payload].outputs.size() == call.outputs.size();
}

// The call's box becomes the frame of its payload.
void DiagramBuilder::open_in_place(NodeId id, GraphJob& inner, bool starts_open) {
  inner.in_place_of = id;
  inner.frame = state_.locations[row(id)].box;
  Box& frame = diagram_.boxes[inner.frame];
  if (state_.is_explorable) {
    FoldedFrame& fold = diagram_.folded_frames[inner.frame] = {frame, starts_open};
    fold.box.rows.push_back({"", state_.labeller.closed_graph(boxed_nodes_[row(inner.graph)],
                                                              model_[inner.graph].nodes.size())});
  }
  frame = {.shape = Shape::graph_frame,
           .is_focus = frame.is_focus,
           .frame = frame.frame,
           .title = frame.title,
           .badge = frame.badge,
           .tooltip = frame.tooltip,
           .node = id};
  PayloadPorts& ports = state_.payloads[id] = {};
  for (const bool inputs : {true, false}) {
    for (const Port& port : ports_of(model_, inner.graph, inputs)) {
      (inputs ? ports.inputs : ports.outputs)
          .push_back(diagram_.add(Box{.shape = inputs ? Shape::input : Shape::output,
                                      .frame = inner.frame,
                                      .title = label_text(model_[port.value].name),
                                      .tooltip = printable(model_[port.value].name),
                                      .value = port.value}));
    }
  }
}

void DiagramBuilder::add_node(const GraphJob& job, NodeId id, const Target& target) {
  checkpoint();
  state_.payloads.erase(id);
  Box box = state_.labeller.operation(id, job.bindings, target.scope);
  box.frame = target.frame;
  box.is_focus = is_marked(id);
  state_.locations[row(id)].box = diagram_.add(std::move(box));
  state_.locations[row(id)].block = target.block;
  for (const Subgraph& subgraph : model_[id].subgraphs) add_subgraph(job, id, subgraph, target);
}

void DiagramBuilder::hide_in(Index box, NodeId id) {
  for_node_and_nested(model_, id,
                      [&](NodeId inner) { diagram_.hidden_nodes.push_back({inner, box}); });
}

void DiagramBuilder::hide_later_blocks(const Outline& outline, const Part& repeat, Index block) {
  const auto number = static_cast<Index>(state_.repeats.size());
  state_.repeats.push_back({repeat.begin, repeat.end});
  const Part& first = outline.parts[repeat.children.front()];
  for (const Index child : std::span(repeat.children).subspan(1)) {
    const Part& later = outline.parts[child];
    const std::vector<NodeId> stand_ins = counterparts(model_, scopes_, outline, first, later);
    for (Index offset = 0; offset < later.size(); ++offset) {
      const Index place = later.begin + offset;
      state_.locations[row(outline.nodes[place])] = {kNone, block, number, stand_ins[offset],
                                                     place};
      hide_in(kNone, outline.nodes[place]);
    }
  }
}

void DiagramBuilder::add_part(const GraphJob& job, const Outline& outline, Index index,
                              Target target) {
  const Part& part = outline.parts[index];
  if (part.kind == Part::Kind::node) {
    add_node(job, outline.nodes[part.begin], target);
    return;
  }
  const bool is_repeat = part.kind == Part::Kind::repeat;
  if (target.block == kNone && (is_repeat || !part.is_open)) target.block = index;
  if (index != outline.root && part.has_box()) {
    Box box = state_.labeller.part(outline, part, target.scope);
    box.frame = target.frame;
    box.is_focus = !part.is_open && std::ranges::any_of(outline.nodes_of(part),
                                                        [&](NodeId id) { return is_marked(id); });
    target.frame = diagram_.add(std::move(box));
    if (target.depth && *target.depth > 0) --*target.depth;
  }
  if (!part.is_open) {
    for (const NodeId id : outline.nodes_of(part)) {
      state_.locations[row(id)].box = target.frame;
      state_.locations[row(id)].block = target.block;
      hide_in(target.frame, id);
    }
    return;
  }
  if (index == outline.root || part.has_box()) target.scope = part.scope;
  if (is_repeat) hide_later_blocks(outline, part, target.block);
  for (const Index child : (is_repeat ? outline.parts[part.children.front()] : part).children) {
    add_part(job, outline, child, target);
  }
}

void DiagramBuilder::add_foldable_part(const GraphJob& job, Outline& outline, Index index,
                                       Target target, bool is_block) {
  Part& part = outline.parts[index];
  if (part.kind == Part::Kind::node) {
    add_node(job, outline.nodes[part.begin], target);
    return;
  }
  const bool is_repeat = part.kind == Part::Kind::repeat;
  const bool was_open = std::exchange(part.is_open, false);
  if (index != outline.root &&
      (part.kind == Part::Kind::module ? part.size() >= kSmallestFrame : !is_merged_)) {
    const bool is_large_repeat = is_repeat && outline.nodes.size() > kOverviewSize && !job.depth;
    FoldedFrame fold{state_.labeller.part(outline, part, target.scope),
                     was_open && !is_large_repeat};
    target.frame = diagram_.add(Box{.shape = Shape::module_frame,
                                    .is_repeated = is_repeat,
                                    .frame = target.frame,
                                    .title = fold.box.title,
                                    .badge = fold.box.badge,
                                    .tooltip = fold.box.tooltip});
    diagram_.folded_frames[target.frame] = std::move(fold);
    if (is_block && target.block == kNone) target.block = target.frame;
    if (target.depth && *target.depth > 0) --*target.depth;
    if (!is_repeat) target.scope = part.scope;
  }
  if (index == outline.root) target.scope = part.scope;
  for (const Index child : part.children) add_foldable_part(job, outline, child, target, is_repeat);
}

void DiagramBuilder::draw_graph(const GraphJob& job) {
  std::span<const NodeId> nodes = boxed_nodes_[row(job.graph)];
  const Target target{.frame = job.frame, .depth = job.depth};
  const bool folds =
      !options_.flat && model_.scopes().size() > 1 && !nodes.empty() &&
      (job.depth || nodes.size() > kLargeGraph || state_.is_explorable || is_merged_);
  Outline outline;
  if (folds) {
    if (scopes_.empty()) scopes_ = effective_scopes(model_);
    scratch_.resize(model_.nodes().size(), kNone);
    outline = outline_by_module(model_, {nodes.begin(), nodes.end()}, scopes_, scratch_, series_);
    if (job.depth || is_merged_) {
      open_to_depth(outline, job.depth.value_or(0));
    } else if (nodes.size() <= kOverviewSize) {
      for (Part& part : outline.parts) part.is_open = true;
    } else {
      open_while_readable(outline, state_.is_explorable ? kOverviewSize : kReadableSize,
                          [&](NodeId id) { return state_.labeller.is_main_work(model_[id]); });
    }
    nodes = outline.nodes;
  }
  for (Index place = 0; const NodeId id : nodes) state_.locations[row(id)].place = place++;
  const Graph& graph = model_[job.graph];
  if (job.frame == kNone)
    planned_boxes_ += (folds ? count_boxes(outline) : nodes.size()) +
                      std::min(graph.inputs.size() + graph.outputs.size(), kOverviewSize);
  if (folds && state_.is_explorable) {
    add_foldable_part(job, outline, outline.root, target, false);
  } else if (folds) {
    add_part(job, outline, outline.root, target);
  } else {
    // The sixteenth is room for inputs and outputs.
    diagram_.boxes.reserve(std::max(diagram_.boxes.capacity(), nodes.size() + nodes.size() / 16));
    for (const NodeId id : nodes) add_node(job, id, target);
  }
  wire_graph(state_, job, nodes);
  for (const NodeId id : nodes) state_.locations[row(id)] = {};
}

void DiagramBuilder::draw_from(GraphId main) {
  diagram_.title = label_text(model_[main].name);
  const auto draw_all = [&](GraphJob job) {
    for (jobs_.push_back(std::move(job)); !jobs_.empty(); jobs_.pop_front())
      draw_graph(jobs_.front());
  };
  state_.payloads.clear();
  draw_all({.graph = main, .depth = options_.depth});
  // A selection may lie in another entry graph, or in a function whose calls are not part of it.
  if (options_.selection.is_everything()) return;
  for (const GraphId id : graph_ids(model_)) {
    if (model_[id].parent != NodeId::none || id == main || bodies_.contains(id) ||
        !has_anything_to_show(id)) {
      continue;
    }
    const bool is_function = model_[id].role == Graph::Role::function;
    draw_all({.graph = id,
              .frame = add_graph_frame(id, is_function ? "function" : "graph", kNone),
              .depth = options_.depth});
  }
}

Diagram DiagramBuilder::build(const Series* series) && {
  series_ = series;
  draw_from(model_.main_graph());
  if (!options_.all_edges) {
    bundle_parallel_nets(diagram_);
    stub_long_nets(diagram_);
  }
  return std::move(diagram_);
}

Diagram DiagramBuilder::build_explorable(GraphId graph) {
  state_.is_explorable = true;
  bodies_ = {};
  planned_boxes_ = 0;
  draw_from(graph);
  for (Index box = 0; box < diagram_.boxes.size(); ++box) {
    if (diagram_.boxes[box].is_frame())
      diagram_.folded_frames.try_emplace(box, FoldedFrame{diagram_.boxes[box], true});
  }
  if (!options_.all_edges && has_crowded_frame(diagram_)) stub_long_nets(diagram_);
  chain_if_unconnected(diagram_);
  return std::exchange(diagram_, {});
}

ExplorableDiagrams::ExplorableDiagrams(const MainView& view, const DrawOptions& options)
    : builder_(std::make_unique<DiagramBuilder>(view, options)) {}

ExplorableDiagrams::~ExplorableDiagrams() = default;

Diagram ExplorableDiagrams::of(GraphId graph) { return builder_->build_explorable(graph); }

Diagram build(const Model& model, const DrawOptions& options, const Series* series) {
  const MainView view(model, options, {series, series == nullptr ? 0U : 1U});
  return DiagramBuilder(view, options).build(series);
}

}  // namespace irlens::diagram
