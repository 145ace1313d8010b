#include "formats/torch_export/graph_reader.h"

#include <algorithm>

#include "base/base64.h"
#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/executorch/compile_spec.h"
#include "formats/support/opaque_bytes.h"
#include "formats/torch_export/arguments.h"
#include "model/metadata_keys.h"

namespace irlens::torch_export {
namespace {

// RapidJSON's own comparison recurses without a limit, and searches for each member.
bool is_same_json(const Json& first, const Json& second) {
  for (std::vector pending{std::pair(&first, &second)}; !pending.empty();) {
    const auto [a, b] = pending.back();
    pending.pop_back();
    if (a->IsArray() && b->IsArray() && a->Size() == b->Size()) {
      for (unsigned i = 0; i < a->Size(); ++i) pending.emplace_back(&(*a)[i], &(*b)[i]);
    } else if (a->IsObject() && b->IsObject() && a->MemberCount() == b->MemberCount()) {
      for (auto x = a->MemberBegin(), y = b->MemberBegin(); x != a->MemberEnd(); ++x, ++y) {
        pending.emplace_back(&x->name, &y->name);
        pending.emplace_back(&x->value, &y->value);
      }
    } else if (a->IsArray() || a->IsObject() || *a != *b) {
      return false;
    }
  }
  return true;
}

}  // namespace

GraphReader::GraphReader(Program& program, const Json& graph,
                         const NameTable<Program::Named>& declared, GraphDraft draft,
                         unsigned depth)
    : program_(program),
      builder_(program.context_.builder),
      graph_(graph),
      declared_(declared),
      draft_(std::move(draft)),
      depth_(depth) {
  if (depth > kMaxNesting) fail("its graphs nest more than {} deep", kMaxNesting);
}

Type GraphReader::type_of(std::string_view name) const {
  const Program::Named* named = declared_.find(name);
  return named == nullptr ? Type{} : named->type;
}

// Strides are kept only for the outermost graph's inputs, since those of all other values follow
// from them.
ValueId GraphReader::add_input(std::string_view name) {
  const Type type = type_of(name);
  if (&graph_ != &program_.graph_) return draft_.add_input(name, type);
  const Program::Stored* stored = program_.stored_.find(name);
  const Weight weight = stored == nullptr ? Weight{} : program_.find_weight_(stored->target, type);
  const ValueId value = stored == nullptr ? draft_.add_input(name, type)
                                          : draft_.add_weight(name, type, weight.tensor);
  Attributes& metadata = builder_[value].metadata;
  const Program::Named* named = declared_.find(name);
  if (const Json* meta = weight.meta != nullptr || named == nullptr ? weight.meta : named->tensor)
    metadata = program_.context_.types.storage(*meta, type);
  if (stored == nullptr) {
    if (type.kind == Type::Kind::opaque)
      builder_.extend(metadata, "value", pickled_weights(builder_)(name, type).tensor);
    return value;
  }
  builder_.extend(metadata, keys::kRole, builder_.copy(concat(stored->kind, ' ', stored->target)));
  if (weight.loaded_as != ElementType::unknown)
    builder_.extend(metadata, keys::kFormat,
                    builder_.copy(concat("loaded as ", to_string(weight.loaded_as))));
  if (weight.storage.empty()) return value;
  // A write to a buffer changes whatever shares its storage.
  const bool is_buffer = stored->kind == "buffer";
  const StorageOwner& first =
      storage_owners_.try_emplace(weight.storage, StorageOwner{value, is_buffer}).first->second;
  if (first.value != value && (is_buffer || first.is_buffer))
    builder_.extend(metadata, "shares_storage_with", Reference{builder_[first.value].name});
  return value;
}

ValueId GraphReader::use(std::string_view name) {
  if (name.empty()) return ValueId::none;
  Known& known = known_[name];
  ++known.uses;
  if (known.value == ValueId::none) {
    known.value =
        is_part_ ? add_input(name) : draft_.add_value(name, type_of(name), Value::Kind::undefined);
  }
  return known.value;
}

// An input that was a number or `None` when the program was exported is fixed. Only the signature
// has its name.
void GraphReader::read_inputs() {
  for (std::size_t position = 0; const Json& input : array_member(graph_, "inputs")) {
    names_.clear();
    collect_references(input, names_);
    for (const std::string_view name : names_) known_[name].value = add_input(name);
    if (names_.empty()) {
      const AttributeValue fixed = literal_of(builder_, input).value_or(AttributeValue());
      const std::string_view name =
          &graph_ == &program_.graph_ ? program_.constant_input_name(position) : "";
      const ValueId value = draft_.add_input(
          name.empty() ? concat("input_", position) : std::string(name), literal_type(fixed));
      builder_.extend(builder_[value].metadata, keys::kRole,
                      std::string_view("fixed by the export"));
      builder_.extend(builder_[value].metadata, "value", fixed);
    }
    ++position;
  }
}

void GraphReader::read_outputs() {
  for (std::size_t position = 0; const Json& output : array_member(graph_, "outputs")) {
    names_.clear();
    collect_references(output, names_);
    std::erase(names_, "");
    for (const std::string_view name : names_) draft_.add_output(use(name));
    if (names_.empty()) {
      const AttributeValue fixed = literal_of(builder_, output).value_or(AttributeValue());
      draft_.add_output(draft_.add_implied_literal(concat("output_", position), fixed));
    }
    ++position;
  }
}

std::vector<ValueId> GraphReader::read_results(const Json& node) {
  names_.clear();
  for (const Json& output : array_member(node, "outputs")) {
    const std::size_t before = names_.size();
    collect_references(output, names_);
    if (names_.size() == before) names_.emplace_back();
  }
  if (names_.size() == 1 && names_[0].empty()) return {};
  std::vector<ValueId> results;
  for (const std::string_view name : names_) {
    results.push_back(name.empty() ? ValueId::none : draft_.add_value(name, type_of(name)));
    if (name.empty()) continue;
    if (std::exchange(known_[name].value, results.back()) != ValueId::none) {
      builder_.warn(concat(in_quotes(name), " is defined twice, or after its use"));
    }
    if (is_part_) results_.push_back(name);
  }
  return results;
}

void GraphReader::read_subgraphs(NodeId owner, const std::vector<const Json*>& arguments) {
  const bool is_cond = builder_[owner].op == "higher_order.cond";
  const auto role = is_cond ? Graph::Role::branch : Graph::Role::body;
  std::vector<Subgraph> subgraphs;
  for (const Json* argument : arguments) {
    const Json& graph = required(*argument, "graph");
    // torch keeps a graph's subgraphs by name, so the last of a name runs in place of the others.
    const std::string_view name = string_member(*argument, "name");
    const Json* same_name = std::exchange(subgraphs_[name], &graph);
    if (same_name != nullptr && !name.empty() && !is_same_json(*same_name, graph)) {
      builder_.warn(concat("it defines the subgraph ", in_quotes(name), " a second time"), owner);
      builder_.extend(builder_[owner].attributes, "redefines_subgraph", true);
    }
    const auto declared = program_.declared_in(graph);
    const GraphId id =
        GraphReader(program_, graph, declared, {builder_, name, role, owner}, depth_ + 1)
            .read_whole();
    if (const Json* single = member(graph, "is_single_tensor_return"))
      builder_.extend(builder_[id].metadata, "out_spec",
                      Verbatim{single->IsTrue() ? "*" : "(...)"});
    const std::string_view side = subgraphs.empty() ? "true_branch" : "false_branch";
    subgraphs.push_back({is_cond ? side : builder_[id].name, id});
  }
  builder_[owner].subgraphs = builder_.copy(subgraphs);
}

// ExecuTorch writes a lowered module as JSON inside a string, with its payload in Base64.
void GraphReader::read_lowered_module(NodeId owner, std::string_view name, std::string_view text) {
  const JsonDocument module(text);
  const std::string_view backend = builder_.copy(string_member(module.root(), "backend_id"));
  const auto decoded = [](const Json& json, const char* key) {
    auto bytes = from_base64(string_member(json, key));
    if (!bytes) fail("its {} is not Base64", key);
    return *std::move(bytes);
  };
  const std::string payload = decoded(module.root(), "processed_bytes");
  std::vector<Attribute> attributes{{keys::kPayloadBytes, std::ssize(payload)}};
  for (const Json& spec : array_member(module.root(), "compile_specs")) {
    attributes.push_back({builder_.copy(string_member(spec, "key")),
                          executorch::compile_spec_value(builder_, decoded(spec, "value"))});
  }
  attributes.push_back({"payload", opaque_bytes(builder_, payload)});
  std::ranges::copy(builder_[owner].attributes, std::back_inserter(attributes));
  Node& node = builder_[owner];
  node.attributes = builder_.copy(attributes);
  node.kind = Node::Kind::delegate_call;
  node.op = backend;
  node.placement = builder_.copy_one(Placement{backend, builder_.copy(name)}).data();
  Program original(program_.context_, required(module.root(), "original_module"),
                   pickled_weights(builder_));
  builder_.attach(keys::kAbsorbed, original.read(name, Graph::Role::payload, owner, depth_ + 1));
}

void GraphReader::read_node(const Json& json) {
  Node node{.op = builder_.copy(operator_name(json))};
  const auto arguments = array_member(json, "inputs");
  const bool is_delegate = node.op.ends_with("executorch_call_delegate") && !arguments.empty();
  std::vector<Operand> operands;
  std::vector<Attribute> attributes;
  std::vector<const Json*> subgraphs;
  std::vector<AttributeValue> positional;
  for (std::size_t i = is_delegate ? 1 : 0; i < arguments.size(); ++i) {
    const Json& argument = required(arguments[i], "arg");
    if (const UnionMember variant(argument); variant.tag == "as_graph") {
      subgraphs.push_back(variant.content);
      continue;
    }
    std::string_view role = builder_.copy(string_member(arguments[i], "name"));
    if (role.empty()) role = builder_.copy(concat("arg", i));
    if (!is_keyword(arguments[i])) positional.emplace_back(role);
    names_.clear();
    collect_references(argument, names_);
    for (const std::string_view name : names_) operands.push_back({use(name), role});
    if (const auto literal = literal_of(builder_, argument)) attributes.push_back({role, *literal});
  }
  const std::vector<ValueId> results = read_results(json);
  node.name = builder_.copy(string_member(json, "name"));
  if (node.name.empty() && results.size() == 1) node.name = builder_[results[0]].name;
  node.attributes = builder_.copy(attributes);
  program_.context_.provenance.attach(node, json);
  const Attribute call[] = {{keys::kCallKind, std::string_view("call_function")},
                            {keys::kCallPositional, List{builder_.copy(positional)}}};
  builder_.extend(node.metadata, keys::kCall, Map{builder_.copy(Attributes(call))});

  const NodeId id = draft_.add_node(node, operands, results);
  read_subgraphs(id, subgraphs);
  if (is_delegate) {
    read_lowered_module(
        id, string_member(arguments[0], "name"),
        as_string(*UnionMember(required(arguments[0], "arg")).content, "lowered module"));
  }
}

GraphId GraphReader::read_whole() && {
  const auto nodes = as_array(required(graph_, "nodes"), "nodes");
  builder_.reserve(nodes.size(), nodes.size() + array_member(graph_, "inputs").size());
  known_.reserve(nodes.size());
  read_inputs();
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    try {
      read_node(nodes[i]);
    } catch (const Error& error) {
      fail("node {}: {}", i, error.what());
    }
  }
  read_outputs();
  return draft_.finish();
}

GraphId GraphReader::read_part(std::span<const Json* const> nodes) && {
  is_part_ = true;
  for (const Json* node : nodes) read_node(*node);
  for (const std::string_view name : results_) {
    const Program::Named* named = declared_.find(name);
    if (named != nullptr && named->uses > known_[name].uses) draft_.add_output(known_[name].value);
  }
  return draft_.finish();
}

}  // namespace irlens::torch_export
