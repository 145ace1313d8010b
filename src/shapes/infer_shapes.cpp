#include "shapes/infer_shapes.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "dialects/format_traits.h"
#include "model/builder.h"
#include "model/dataflow.h"
#include "model/names.h"
#include "model/source_lines.h"
#include "shapes/inference.h"
#include "shapes/type_writer.h"

namespace irlens {
namespace shapes {
namespace {

bool binds_sizes(const LoadOptions& options) {
  return !options.dims.empty() || !options.input_shapes.empty();
}

class ShapePass {
 public:
  ShapePass(Model model, const LoadOptions& options)
      : builder_(std::move(model)),
        model_(builder_.model()),
        options_(options),
        inputs_(model_, options, table_),
        stated_(inputs_),
        writer_(builder_, stated_, inputs_),
        data_symbols_(model_, table_, inputs_.bindings()) {}

  void infer();
  /// For a file that states every size, some of them as expressions.
  void substitute();
  Model finish() &&;

 private:
  std::vector<Inferred> entry_inputs(GraphId entry);
  void set_type(ValueId id, const Inferred& inferred);
  void report(const std::vector<Finding>& findings);
  void update_ports(GraphId graph);

  Builder builder_;
  const Model& model_;
  const LoadOptions& options_;
  SymbolTable table_;
  InputSizes inputs_;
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

void ShapePass::set_type(ValueId id, const Inferred& inferred) {
  const Type type = writer_.merged(inferred, model_[id].type);
  if (!is_unchanged(type, model_[id].type)) builder_.set_inferred_type(id, type);
}

bool is_given_by_caller(const Model& model, const Value& value) {
  return value.tensor != TensorId::none ||
         (value.kind == Value::Kind::input && model[value.graph].role == Graph::Role::entry);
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
  report(inference.findings());
}

void ShapePass::substitute() {
  if (inputs_.overrides_file())
    fail("this format states every size, so an input's shape can only bind its symbols");
  for (const GraphId entry : model_.entry_graphs()) {
    // Nothing in the file ties the other sizes to a nameless one, or to an upper bound.
    for (const Port& port : ports_of(model_, entry, true)) {
      if ((port.type.kind == Type::Kind::tensor && !port.type.ranked) ||
          std::ranges::any_of(port.type.dims, [](const Dim& dim) {
            return !dim.is_static() && (dim.symbol.empty() || dim.symbol.starts_with("<="));
          }))
        fail(
            "sizes cannot be bound, as the file has no symbols for those of {}; export with fixed "
            "sizes",
            in_quotes(model_[port.value].name));
    }
    entry_inputs(entry);
  }
  for (const ValueId id : value_ids(model_)) {
    const Value& value = model_[id];
    if (is_given_by_caller(model_, value)) continue;
    const Inferred bound = stated_.inferred_from(value.type);
    if (std::ranges::any_of(bound.dims,
                            [](const Size& size) { return size.number().value_or(0) < 0; })) {
      fail("with those sizes, {} of type {} would be {}", in_quotes(value.name),
           irlens::to_string(value.type), to_string(bound));
    }
    set_type(id, bound);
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

Model ShapePass::finish() && {
  inputs_.require_known_names(data_symbols_.names());
  if (binds_sizes(options_)) {
    for (const GraphId graph : graph_ids(model_)) update_ports(graph);
  }
  return std::move(builder_).finish_types();
}

}  // namespace
}  // namespace shapes

Model with_shapes(Model model, const LoadOptions& options, bool is_restored) {
  const bool has_rules = traits_of(model).supports_shape_inference;
  if (!shapes::binds_sizes(options) && (!has_rules || !options.infer_shapes || is_restored))
    return model;
  shapes::ShapePass pass(std::move(model), options);
  has_rules ? pass.infer() : pass.substitute();
  return std::move(pass).finish();
}

}  // namespace irlens
