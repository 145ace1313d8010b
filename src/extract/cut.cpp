#include "extract/cut.h"

#include <algorithm>
#include <functional>

#include "base/fail.h"
#include "model/dataflow.h"

namespace irlens {
namespace {

// The constants that selected nodes read are kept too, so that the piece needs only real inputs.
std::vector<bool> kept_nodes(const Model& model, const Selection& selection,
                             const std::vector<NodeId>& order) {
  const std::vector<ValueId> constants = constant_sources(model);
  std::vector<bool> is_kept(model.nodes().size());
  for (std::size_t position = order.size(); position-- > 0;) {
    const NodeId id = order[position];
    if (model[id].graph != model.main_graph() || (!selection.shows(id) && !is_kept[row(id)]))
      continue;
    is_kept[row(id)] = true;
    for_each_input(model[id], [&](ValueId value) {
      if (constants[row(value)] != ValueId::none && model[value].producer != NodeId::none)
        is_kept[row(model[value].producer)] = true;
    });
  }
  return is_kept;
}

}  // namespace

Cut cut_out(const Model& model, const Selection& selection) {
  Cut cut{dependency_order(model)};
  const std::vector<bool> is_kept = kept_nodes(model, selection, cut.nodes);
  const auto keeps = [&](NodeId id) { return id != NodeId::none && is_kept[row(id)]; };
  std::erase_if(cut.nodes, std::not_fn(keeps));
  if (cut.nodes.empty()) fail("no selected node is in the main graph; select a function's call");
  for (const Port& port : model[model.main_graph()].outputs) {
    if (keeps(model[port.value].producer) && selection.shows(model[port.value].producer))
      cut.outputs.push_back(port.value);
  }
  const std::set<ValueId> own_outputs(cut.outputs.begin(), cut.outputs.end());
  for (const NodeId id : cut.nodes) {
    for_each_input(model[id], [&](ValueId value) {
      if (!keeps(model[value].producer))
        (model[value].kind == Value::Kind::weight ? cut.weights : cut.inputs).insert(value);
    });
    bool is_read = false;
    for_each_user(model, id, [&](NodeId) { is_read = true; });
    for (const ValueId value : model[id].outputs) {
      if (value == ValueId::none || own_outputs.contains(value)) continue;
      const auto reads_outside = [&](NodeId user) {
        return model[user].graph == model.main_graph() && !keeps(user);
      };
      const bool is_dead_end =
          !is_read && !selection.is_everything() && value == model[id].outputs[0];
      const bool is_shared_constant =
          model[id].kind == Node::Kind::constant && std::ranges::any_of(model.users(value), keeps);
      if (selection.shows(id) && !is_shared_constant &&
          (is_dead_end || std::ranges::any_of(model.users(value), reads_outside))) {
        cut.outputs.push_back(value);
      } else {
        cut.inner_names.insert(model[value].name);
      }
    }
  }
  if (selection.is_everything()) {
    cut.outputs.clear();
    for (const Port& port : model[model.main_graph()].outputs) cut.outputs.push_back(port.value);
    for (const Port& port : model[model.main_graph()].inputs)
      (model[port.value].kind == Value::Kind::weight ? cut.weights : cut.inputs).insert(port.value);
    cut.weights.insert(model[model.main_graph()].weights.begin(),
                       model[model.main_graph()].weights.end());
  }
  return cut;
}

}  // namespace irlens
