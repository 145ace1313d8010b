#include <algorithm>

#include "dialects/default_inputs.h"
#include "diff/differences/nodes.h"
#include "model/dataflow.h"

namespace irlens::diffing {
namespace {

enum class PortList : std::uint8_t { inputs, defaults, outputs };

std::vector<Port> ports_in(const Model& model, GraphId graph, PortList list) {
  if (list != PortList::defaults) return ports_of(model, graph, list == PortList::inputs);
  std::vector<Port> ports;
  for (const Port& port : model[graph].inputs) {
    if (model[port.value].kind == Value::Kind::weight && has_default_inputs(model))
      ports.push_back({port.value, type_of(model, port)});
  }
  return ports;
}

class PortComparison : public Comparison {
 public:
  PortComparison(Context& context, const GraphDiff& graph, PortList list)
      : Comparison(context, graph.a, graph.b),
        graph_(graph.a),
        list_(list),
        ports_{ports_in(model(0), graph.a, list), ports_in(model(1), graph.b, list)} {}
  void compare();

 private:
  const Model& model(int side) const { return context_.matching.model(side); }
  Part part(int side, std::size_t place) const {
    return {list_ == PortList::outputs    ? Part::Kind::output
            : list_ == PortList::defaults ? Part::Kind::default_input
                                          : Part::Kind::input,
            model(side)[ports_[side][place].value].name};
  }
  bool are_tied_alike(const Type& a, const Type& b);
  void compare_pair(std::size_t a, std::size_t b);

  GraphId graph_;
  PortList list_;
  std::array<std::vector<Port>, 2> ports_;
};

// Whether the symbolic sizes of two ports are equal up to renaming.
bool PortComparison::are_tied_alike(const Type& a, const Type& b) {
  const bool is_input = list_ != PortList::outputs;
  if (model(0)[graph_].role != Graph::Role::entry || (!is_input && !context_.is_one_format()))
    return true;
  const bool has_expressions =
      !context_.format(0).symbols_are_plain_names || !context_.is_one_format();
  return context_.symbols_of(graph_).add(a, b, is_input, has_expressions);
}

void PortComparison::compare_pair(std::size_t a, std::size_t b) {
  const Port& x = ports_[0][a];
  const Port& y = ports_[1][b];
  const Kind kind = list_ == PortList::outputs ? Kind::type : Kind::port;
  const bool is_tied_alike = are_tied_alike(x.type, y.type);
  const Subject subject = Subject::of(part(1, b));
  if (types_differ(context_, x.type, y.type, true)) {
    add_types(kind, subject, x.type, y.type);
  } else if (!is_tied_alike) {
    add(kind, subject, x.type, RetiedType{y.type});
  }
  if (list_ == PortList::outputs) compare_values(subject.part, x.value, y.value);
  if (list_ == PortList::defaults && !are_counterparts(x.value, y.value))
    add(Kind::port, subject, Name{model(0)[x.value].name}, OtherWeight{});
  if (a != b && ports_[0].size() == ports_[1].size() && list_ != PortList::defaults)
    add(Kind::port, subject, Position{a}, Position{b});
}

void PortComparison::compare() {
  std::vector<bool> is_paired(ports_[1].size());
  const std::vector<std::uint32_t> places = pair_ports(context_.matching, ports_[0], ports_[1]);
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i] == kUnmatched) {
      add(Kind::port, Subject::of(part(0, i)), ports_[0][i].type, Absent{});
    } else {
      is_paired[places[i]] = true;
      compare_pair(i, places[i]);
    }
  }
  // Metadata is compared last, since strides may use a symbol that only a later input introduces.
  for (std::size_t i = 0; list_ == PortList::inputs && i < places.size(); ++i) {
    if (places[i] == kUnmatched ||
        types_differ(context_, ports_[0][i].type, ports_[1][places[i]].type))
      continue;
    compare_metadata(Owner::value, part(1, places[i]), model(0)[ports_[0][i].value].metadata,
                     model(1)[ports_[1][places[i]].value].metadata);
  }
  for (std::size_t i = 0; i < is_paired.size(); ++i) {
    if (!is_paired[i]) add(Kind::port, Subject::of(part(1, i)), Absent{}, ports_[1][i].type);
  }
}

}  // namespace

void compare_signatures(Context& context, GraphDiff& graph) {
  for (const PortList list : {PortList::inputs, PortList::defaults, PortList::outputs}) {
    PortComparison ports(context, graph, list);
    ports.compare();
    for (Facts& facts : ports.differences) graph.ports.push_back(as_difference(std::move(facts)));
  }
  const Model& a = context.matching.model(0);
  const Model& b = context.matching.model(1);
  Comparison settings(context, graph.a, graph.b);
  settings.has_retyped_operand = !graph.ports.empty();
  settings.compare_attribute_defaults(a[graph.a], b[graph.b]);
  settings.compare_metadata(Comparison::Owner::graph, {}, a[graph.a].metadata, b[graph.b].metadata);
  if (graph.a == a.main_graph())
    settings.compare_metadata(Comparison::Owner::model, {}, a.info().metadata, b.info().metadata);
  graph.settings = as_differences(std::move(settings.differences));
}

}  // namespace irlens::diffing
