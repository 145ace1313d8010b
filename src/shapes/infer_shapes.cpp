#include "shapes/infer_shapes.h"

#include <algorithm>
#include <memory>
#include <set>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "dialects/default_inputs.h"
#include "dialects/format_traits.h"
#include "model/builder.h"
#include "model/dataflow.h"
#include "model/names.h"
#include "model/source_lines.h"
#include "model/storage.h"
#include "shapes/inference.h"
#include "shapes/substitution.h"
#include "shapes/type_writer.h"

namespace irlens {
namespace shapes {
namespace {

bool binds_sizes(const LoadOptions& options) {
  return !options.dims.empty() || !options.input_shapes.empty();
}

bool states_example_sizes(const Model& model) {
  return traits_of(model).operators == OperatorSet::tflite;
}

class ShapePass {
 public:
  ShapePass(Model model, const LoadOptions& options)
      : builder_(std::move(model)),
        model_(builder_.model()),
        options_(options),
        inputs_(model_, options, table_),
        examples_(states_example_sizes(model_) ? std::make_unique<ExampleSizes>(model_, inputs_)
                                               : nullptr),
        stated_(inputs_, examples_.get()),
        writer_(builder_, stated_, inputs_),
        data_symbols_(model_, table_, inputs_.bindings()) {}

  void infer();
  Model finish(SizeNames& names) &&;

 private:
  std::vector<Inferred> entry_inputs(GraphId entry);
  std::span<const Dim> current_dims(const Value& value, const Inferred& inferred);
  void set_type(ValueId id, const Inferred& inferred);
  void bind_stated_type(ValueId id, const Type& bound);
  void note_control_numbers(const Inference& inference);
  void report(const std::vector<Finding>& findings);
  void update_ports(GraphId graph);

  Builder builder_;
  const Model& model_;
  const LoadOptions& options_;
  SymbolTable table_;
  InputSizes inputs_;
  std::unique_ptr<ExampleSizes> examples_;
  StatedTypes stated_;
  TypeWriter writer_;
  dialects::DataSymbols data_symbols_;
};

// Also gives the inputs their bound sizes.
std::vector<Inferred> ShapePass::entry_inputs(GraphId entry) {
  std::vector<Inferred> all;
  for (const Port& port : model_[entry].inputs) {
    const Value& value = model_[port.value];
    if (value.tensor != TensorId::none) {
      all.push_back(Inferred::of_tensor(model_, value.tensor));
      continue;
    }
    const Type stated = type_of(model_, port);
    std::optional<Sizes> sizes = inputs_.of(port);
    Inferred& input = all.emplace_back(stated_.inferred_from(stated));
    input.depends_on_data = true;
    if (!sizes) continue;
    input.is_ranked = true;
    input.dims = std::move(*sizes);
    if (!binds_sizes(options_)) continue;
    // A size without a name keeps showing as `?`.
    Inferred shown = input;
    for (std::size_t i = 0; i < stated.dims.size(); ++i) {
      if (stated.dims[i].kind != Dim::Kind::symbol && shown.dims[i].is_symbolic() &&
          !inputs_.is_given(port))
        shown.dims[i] = {};
    }
    set_type(port.value, shown);
  }
  return all;
}

// A value's dims, without those that binding has outdated.
std::span<const Dim> ShapePass::current_dims(const Value& value, const Inferred& inferred) {
  const Type trusted = examples_ != nullptr ? examples_->trusted(value) : value.type;
  std::vector<Dim> dims(trusted.dims.begin(), trusted.dims.end());
  for (std::int64_t axis = 0; Dim & dim : dims) {
    const auto is_in_dim = [&](const auto& bound) {
      return dim.symbol.find(bound.first) != std::string_view::npos;
    };
    if (inferred.dim(axis++).is_symbolic() && std::ranges::any_of(inputs_.bindings(), is_in_dim))
      dim = {};
  }
  const bool is_same = std::ranges::equal(dims, value.type.dims, {}, &Dim::kind, &Dim::kind);
  return is_same ? value.type.dims : builder_.copy(dims);
}

void ShapePass::set_type(ValueId id, const Inferred& inferred) {
  Type stated = model_[id].type;
  if (binds_sizes(options_)) stated.dims = current_dims(model_[id], inferred);
  const Type type = writer_.merged(inferred, stated);
  if (is_unchanged(type, model_[id].type)) return;
  if (binds_sizes(options_)) bind_stated_type(id, type);
  builder_.set_inferred_type(id, type);
}

// `diff` compares stated types, in which a bound size has to count as its number.
void ShapePass::bind_stated_type(ValueId id, const Type& bound) {
  Type stated = stated_type(model_, id);
  if (!stated.ranked || stated.dims.size() != bound.dims.size()) return;
  std::vector<Dim> dims(stated.dims.begin(), stated.dims.end());
  for (std::size_t i = 0; i < dims.size(); ++i) {
    if (bound.dims[i].is_static() && (!dims[i].is_static() || inputs_.overrides_file()))
      dims[i] = bound.dims[i];
  }
  stated.dims = builder_.copy(dims);
  builder_[id].type = stated;
  builder_[id].type_inferred = false;
}

void ShapePass::infer() {
  Inference inference(model_, stated_, data_symbols_);
  for (const GraphId entry : model_.entry_graphs()) inference.run(entry, entry_inputs(entry));
  const Inferred unknown;
  for (const ValueId id : value_ids(model_)) {
    const Inferred* inferred = inference.result(id);
    if (!is_given_by_caller(model_, model_[id]))
      set_type(id, inferred != nullptr ? *inferred : unknown);
  }
  note_control_numbers(inference);
  report(inference.findings());
}

void ShapePass::note_control_numbers(const Inference& inference) {
  // Inference uses an input's default, but a caller may pass another number.
  const auto is_small_default = [&](const Port& port) {
    const TensorId tensor = model_[port.value].tensor;
    return tensor != TensorId::none && is_scalar_or_shape(model_[tensor].type);
  };
  if (model_.graphs().size() == 1 ||
      (has_default_inputs(model_) &&
       std::ranges::any_of(model_[model_.main_graph()].inputs, is_small_default)))
    return;
  for (const Node& node : model_.nodes()) {
    if (node.subgraphs.empty() || node.inputs.empty() || node.inputs[0].value == ValueId::none)
      continue;
    const Inferred* found = inference.result(node.inputs[0].value);
    if (found == nullptr || !found->elements || found->elements->size() != 1) continue;
    if (const auto number = found->elements->front().integer().number())
      builder_.set_control_number(node.inputs[0].value, *number);
  }
}

// Repeated layers have the same restriction, and a function the same conflict in each call.
void ShapePass::report(const std::vector<Finding>& findings) {
  std::set<std::string_view> restrictions;
  std::set<NodeId> nodes;
  std::set<std::string> earlier;
  for (const Diagnostic& diagnostic : model_.diagnostics()) earlier.insert(diagnostic.message);
  for (const Finding& finding : findings) {
    const bool is_restriction = finding.kind == Finding::Kind::restriction;
    const bool is_new = is_restriction ? restrictions.insert(finding.message).second
                                       : nodes.insert(finding.node).second;
    if (!is_new) continue;
    std::string message;
    if (finding.node != NodeId::none) {
      const Frame* frame = source_frame(model_, model_[finding.node]);
      message = concat(describe(model_, finding.node),
                       frame != nullptr ? " at " + file_and_line(*frame) : "", ": ");
    }
    message += finding.message;
    if (!earlier.contains(message))
      builder_.warn(std::move(message), finding.node,
                    is_restriction ? Diagnostic::Kind::note : Diagnostic::Kind::fault);
  }
}

void ShapePass::update_ports(GraphId graph) {
  for (std::span<const Port>* ports : {&builder_[graph].inputs, &builder_[graph].outputs}) {
    std::vector<Port> updated(ports->begin(), ports->end());
    for (Port& port : updated) {
      const Value& value = model_[port.value];
      if (port.type.known() && value.type.known() && value.tensor == TensorId::none)
        port.type = value.type;
    }
    *ports = builder_.copy(updated);
  }
}

Model ShapePass::finish(SizeNames& names) && {
  names.symbols.insert(inputs_.names().begin(), inputs_.names().end());
  names.symbols.insert(data_symbols_.names().begin(), data_symbols_.names().end());
  if (binds_sizes(options_)) {
    for (const GraphId graph : graph_ids(model_)) update_ports(graph);
  }
  return std::move(builder_).finish_types();
}

Model bind_and_infer(Model model, const LoadOptions& options, SizeNames& names) {
  for (const auto& [name, number] : options.dims) {
    if (number < 0) fail("the size {} cannot be negative", in_quotes(name));
  }
  names.add_inputs(model);
  if (!traits_of(model).supports_shape_inference && !states_example_sizes(model))
    return with_numbers_substituted(std::move(model), options, names);
  ShapePass pass(std::move(model), options);
  pass.infer();
  return std::move(pass).finish(names);
}

bool needs_inference(const Model& model) {
  return traits_of(model).supports_shape_inference ||
         (states_example_sizes(model) && has_dynamic_input(model));
}

}  // namespace
}  // namespace shapes

Model with_shapes(Model model, const LoadOptions& options, bool is_restored) {
  if (!shapes::binds_sizes(options) &&
      (!options.infer_shapes || is_restored || !shapes::needs_inference(model)))
    return model;
  shapes::SizeNames names;
  Model result = shapes::bind_and_infer(std::move(model), options, names);
  names.require_all(options, "the model has no");
  return result;
}

std::optional<Model> with_missing_shapes(const Model& model) {
  const auto is_inferred = [](const Value& value) {
    return value.type_inferred && value.tensor == TensorId::none;
  };
  if (!shapes::needs_inference(model) || std::ranges::any_of(model.values(), is_inferred))
    return std::nullopt;
  return with_shapes(model, {});
}

std::array<Model, 2> with_bound_sizes(Model a, Model b, const LoadOptions& options) {
  shapes::SizeNames names;
  const auto bind = [&](Model model, std::string_view which) {
    try {
      return shapes::bind_and_infer(std::move(model), options, names);
    } catch (const Error& error) {
      fail("in the {} model, {}", which, error.what());
    }
  };
  std::array both{bind(std::move(a), "first"), bind(std::move(b), "second")};
  names.require_all(options, "neither model has the");
  return both;
}

}  // namespace irlens
