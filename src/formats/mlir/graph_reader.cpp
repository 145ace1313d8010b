#include "formats/mlir/graph_reader.h"

#include <algorithm>
#include <ranges>

#include "base/fail.h"
#include "base/strings.h"
#include "dialects/mlir.h"
#include "formats/mlir/tokens.h"
#include "model/attribute_lookup.h"
#include "model/metadata_keys.h"

namespace irlens::mlir {
namespace {

// Calls `visit` with each name and count of `%a:2, %b`.
template <class Visit>
void for_each_result(std::string_view results, Visit visit) {
  while (!results.empty()) {
    const std::string_view name = take_token(results);
    std::uint32_t count = 1;
    if (take_token(results) == ":") {
      count = parse_number<std::uint32_t>(take_token(results)).value_or(UINT32_MAX);
      take_token(results);
    }
    if (count > 0) visit(name, count);
  }
}

// The custom form interleaves what the generic form lists by kind: `(%a init: %x), (%b init: %y)`.
template <class Item>
void deinterleave(std::vector<Item>& items) {
  std::vector<Item> sorted;
  sorted.reserve(items.size());
  for (const std::size_t first : {0U, 1U}) {
    for (std::size_t i = first; i < items.size(); i += 2) sorted.push_back(items[i]);
  }
  items = std::move(sorted);
}

// The operation that a short form names in place of its region.
std::string_view implied_operation(const Operation& operation, const Header& header) {
  if (operation.is_generic || !operation.regions.empty()) return {};
  if (const auto word = std::ranges::find(header.rest, "applies");
      word != header.rest.end() && word + 1 != header.rest.end() &&
      operation.name.ends_with("hlo.reduce"))
    return word[1];
  const bool is_short =
      is_one_of(operation.name, "linalg.map linalg.reduce") && !header.dictionaries.empty();
  return is_short ? peek_token(header.dictionaries[0]) : "";
}

// The generic form prints the body that a named linalg operation always has.
bool has_fixed_body(std::string_view name) {
  return name.starts_with("linalg.") &&
         !is_one_of(
             name,
             "linalg.generic linalg.indexed_generic linalg.map linalg.reduce linalg.tiled_loop");
}

std::string_view referenced_symbol(const Node& node, const Header& header) {
  for (const std::string_view key : {"callee", "decomposition", "global", "entry_points"}) {
    const AttributeValue* value = entry_named(node.attributes, key);
    const List* list = value == nullptr ? nullptr : value->as<List>();
    if (list != nullptr && list->items.size() == 1) value = list->items.data();
    if (const auto text = value == nullptr ? std::nullopt : text_in(*value)) return *text;
  }
  std::string_view symbol;
  if (is_one_of(node.op, "flow.dispatch stream.async.dispatch stream.tensor.dispatch")) {
    for (const std::string_view token : header.rest) symbol = token[0] == '@' ? token : symbol;
  }
  return symbol;
}

}  // namespace

bool is_terminator(std::string_view name) {
  const std::string_view last = name.substr(name.rfind('.') + 1);
  return last == "return" || last == "yield" || last == "return_v1" ||
         last.ends_with("terminator") || last == "end" || last.ends_with("_end") ||
         last == "Return" || last == "ReturnValue" || name == "scf.condition" ||
         name == "torch.prim.Loop.condition";
}

void for_each_operator_in(std::string_view line,
                          const std::function<void(std::string_view)>& visit) {
  const std::string_view name = operation_starting(line);
  const bool holds_graph =
      (name.ends_with(".func") || name.ends_with(".initializer") || name == "builtin.module") &&
      line.ends_with('{');
  if (name.empty() || holds_graph || (line[0] != '%' && is_terminator(name))) return;
  visit(name);
  if (name.ends_with("hlo.reduce")) take_until(line, " applies ");
  if (name == "linalg.map" || name == "linalg.reduce") take_until(line, concat(name, " { "));
  if (line.data() > name.data() && is_operator_name(peek_token(line))) visit(peek_token(line));
}

const GraphReader::Definition* GraphReader::find(std::string_view name) const {
  for (const Scope& scope : std::views::reverse(scopes_)) {
    if (const auto found = scope.names.find(name); found != scope.names.end())
      return &found->second;
  }
  return nullptr;
}

ValueId GraphReader::define(std::string_view name, std::uint32_t count) {
  Scope& scope = scopes_.back();
  const auto first = static_cast<ValueId>(builder_.model().values().size());
  for (std::uint32_t i = 0; i < count; ++i)
    scope.draft->add_value(count == 1 ? std::string(name) : concat(name, '#', i), {});
  if (!scope.names.try_emplace(name, Definition{first, count}).second)
    builder_.warn_incomplete(concat("the value ", name, " is defined twice"));
  return first;
}

ValueId GraphReader::value_named(std::string_view mention) {
  std::string_view number = mention;
  const std::string_view name = take_until(number, "#");
  const std::uint32_t index = parse_number<std::uint32_t>(number).value_or(0);
  if (const Definition* found = find(name); found != nullptr && index < found->count)
    return static_cast<ValueId>(row(found->first) + index);
  const auto [entry, is_new] = scopes_.back().names.try_emplace(mention);
  if (is_new || mention == name)
    entry->second = {scopes_.back().draft->add_value(mention, {}, Value::Kind::undefined), 1, true};
  return entry->second.first;
}

// All of a region's names are known before its first use is read, since a later block may define
// one.
void GraphReader::declare_results(const Operation& operation) {
  for_each_result(operation.results,
                  [&](std::string_view name, std::uint32_t count) { define(name, count); });
}

std::vector<ValueId> GraphReader::reach_results(const Operation& operation) {
  std::vector<ValueId> results;
  for_each_result(operation.results, [&](std::string_view name, std::uint32_t count) {
    Definition& own = scopes_.back().names[name];
    if (std::exchange(own.is_reached, true)) {
      scopes_.back().names.erase(name);
      define(name, count);
    }
    Definition& fresh = scopes_.back().names[name];
    fresh.is_reached = true;
    for (std::uint32_t i = 0; i < fresh.count; ++i)
      results.push_back(static_cast<ValueId>(row(fresh.first) + i));
  });
  return results;
}

std::vector<GraphReader::Parameter> GraphReader::parameters_in(std::string_view list) {
  std::vector<Parameter> parameters;
  for (std::string_view item : comma_separated(list)) {
    const std::string_view name = take_token(item);
    const Argument argument(item);
    if (name.starts_with('%'))
      parameters.push_back({name, context_.types.of(argument.type), argument.location});
  }
  return parameters;
}

GraphReader::Uses GraphReader::uses_in(const Operation& operation, const Header& header) {
  Uses uses;
  uses.operands.reserve(header.mentions.size());
  uses.arguments.resize(operation.regions.size());
  const bool is_loop_of_indices = is_one_of(dialect_of(operation.name), "affine scf");
  // A function's declaration may name its arguments.
  if (operation.regions.empty() &&
      (operation.name.ends_with(".func") || operation.name == "vm.import"))
    return uses;
  for (const Mention& mention : header.mentions) {
    const bool may_define = mention.region < operation.regions.size() && !operation.is_generic;
    const Definition* known =
        may_define ? find(mention.name.substr(0, mention.name.find('#'))) : nullptr;
    if (mention.role == Mention::Role::definition ||
        (may_define && (known == nullptr ||
                        (!known->is_reached &&
                         (mention.after.starts_with(':') ||
                          operation.results.find(mention.name) != std::string_view::npos))))) {
      const Argument argument(mention.after);
      Type type = context_.types.of(argument.type);
      std::string_view after = mention.after;
      const std::string_view initial = take_token(after) == "=" ? take_token(after) : "";
      if (initial.starts_with('%')) type = builder_[value_named(initial)].type;
      if (!type.known() && is_loop_of_indices && !initial.starts_with('%'))
        type = context_.types.of("index");
      uses.arguments[mention.region].push_back({mention.name, type, argument.location});
    } else if (mention.role != Mention::Role::tie ||
               (find(mention.name) != nullptr &&
                std::ranges::count(uses.operands, value_named(mention.name), &Operand::value) ==
                    0)) {
      uses.operands.push_back(
          {value_named(mention.name), is_one_of(mention.keyword, "ins outs")
                                          ? context_.attributes.interned(mention.keyword)
                                          : ""});
    }
  }
  if (!operation.is_generic && operation.name.ends_with("hlo.reduce")) {
    deinterleave(uses.operands);
    for (auto& arguments : uses.arguments) deinterleave(arguments);
  }
  return uses;
}

void GraphReader::set_types(const Operation& operation, const Header& header, const Uses& uses,
                            std::span<const ValueId> results, AttributeList& attributes) {
  std::vector<Type> operands;
  operands.reserve(uses.operands.size());
  for (const Operand& operand : uses.operands) operands.push_back(builder_[operand.value].type);
  // A use can settle a type that the definition left open.
  if (!std::ranges::all_of(operands, &Type::known)) {
    const std::vector<std::string_view> stated = header.types_before_arrow();
    for (std::size_t i = 0; stated.size() == operands.size() && i < stated.size(); ++i) {
      if (!operands[i].known())
        builder_[uses.operands[i].value].type = context_.types.of(stated[i]);
    }
  }
  const std::vector<Type> types =
      results.empty() ? std::vector<Type>()
                      : result_types(operation, header, results.size(), context_.types, operands);
  for (std::size_t i = 0; types.size() == results.size() && i < types.size(); ++i)
    builder_[results[i]].type = types[i];
  const bool is_told = types.size() == results.size() && std::ranges::all_of(types, &Type::known) &&
                       (!results.empty() || std::ranges::all_of(operands, &Type::known));
  if (is_told || header.types.size() < 2 || operation.is_generic) return;
  std::string text;
  append_joined(text, std::span(header.types).subspan(1), " ",
                [&](std::string_view token) { text += context_.aliases.expanded(token); });
  attributes.push_back({"types", Verbatim{context_.attributes.interned(text)}});
}

void GraphReader::make_constant(Node& node, AttributeList& attributes, ValueId result) {
  const auto value = std::ranges::find_if(attributes, [](const Attribute& each) {
    return each.name == "value" || each.name == "values" || each.name == "torch.onnx.value";
  });
  const auto* name = irlens::find<std::string_view>(attributes, "name");
  if (!dialects::is_mlir_constant(node.op) && (name == nullptr || *name != "onnx.Constant")) return;
  node.kind = Node::Kind::constant;
  if (value == attributes.end()) return;
  const Type type = builder_[result].type;
  if (const auto* tensor = value->value.as<TensorId>()) {
    if (!builder_.model()[*tensor].type.known()) return;
    builder_[result].tensor = *tensor;

    attributes.erase(value);
  } else if (type.kind == Type::Kind::tensor && type.ranked && type.dims.empty()) {
    const std::string text = std::visit(
        [](auto own) -> std::string {
          if constexpr (std::is_arithmetic_v<decltype(own)>) return formatted("{}", own);
          return {};
        },
        static_cast<const AttributeValue::variant&>(value->value));
    if (text.empty() || type.byte_size() > kSmallTensorBytes) return;
    builder_[result].tensor = context_.attributes.scalar(text, type);
    attributes.erase(value);
  }
}

// `applies stablehlo.add`
void GraphReader::add_implied_region(NodeId id, std::string_view op, const Uses& uses) {
  GraphDraft body(builder_, "body", Graph::Role::body, id);
  const bool is_hlo = builder_[id].op.ends_with("hlo.reduce");
  std::vector<Operand> operands;
  for (const Operand& outer :
       std::span(uses.operands)
           .first(uses.operands.size() -
                  (builder_[id].op == "linalg.map" && !uses.operands.empty() ? 1 : 0))) {
    Type type = builder_[is_hlo ? uses.operands.back().value : outer.value].type;
    type = is_hlo ? type : context_.types.element_of(type);
    operands.push_back({body.add_input(concat("%arg", operands.size()), type)});
  }
  const Type last = uses.operands.empty() ? Type() : builder_[uses.operands.back().value].type;
  const ValueId result = body.add_value("%result", is_hlo ? last : context_.types.element_of(last));
  body.add_node({.op = context_.attributes.interned(op),
                 .scope = builder_[id].scope,
                 .trace = builder_[id].trace},
                operands, {result});
  body.add_output(result);
  builder_.attach("body", body.finish());
}

void GraphReader::add_regions(NodeId id, const Operation& operation, const Header& header,
                              Uses& uses) {
  if (const std::string_view op = implied_operation(operation, header); !op.empty())
    return add_implied_region(id, op, uses);
  if (has_fixed_body(operation.name)) return;
  for (std::size_t i = 0; i < operation.regions.size(); ++i) {
    if (operation.regions[i].blocks.empty()) continue;
    // Both regions of a `while` have the arguments that its header names.
    if (i > 0 && uses.arguments[i].empty()) uses.arguments[i] = uses.arguments[i - 1];
    const auto [label, role] = dialects::mlir_region(operation.name, i, operation.regions.size());
    GraphDraft draft(builder_, label, role, id);
    read(draft, operation.regions[i].blocks, uses.arguments[i]);
    builder_.attach(context_.attributes.interned(label), draft.finish());
  }
}

NodeId GraphReader::add_operation(const Operation& operation, const Header& header,
                                  std::string_view block) {
  Uses uses = uses_in(operation, header);
  const std::vector<ValueId> results = reach_results(operation);
  AttributeList attributes =
      attributes_of(operation, header, context_.attributes, context_.aliases, builder_);
  if (const std::string_view op = implied_operation(operation, header); !op.empty())
    std::erase_if(attributes, [&](const Attribute& each) { return each.name == op; });
  set_types(operation, header, uses, results, attributes);
  Node node{.op = context_.attributes.interned(operation.name)};
  if (results.size() == 1 && uses.operands.empty()) make_constant(node, attributes, results[0]);
  if (!header.successors.empty()) {
    attributes.push_back(
        {"successors", list_of(builder_, header.successors, [&](std::string_view label) {
           return Verbatim{context_.attributes.interned(label)};
         })});
  }
  node.attributes = builder_.copy(attributes);
  if (!header.location.empty()) {
    const Location& location = context_.locations.of(header.location);
    node.trace = location.trace;
    node.scope = location.scope;
    node.origins = location.origins;
    if (location.scope != ScopeId::none)
      builder_.extend(node.metadata, keys::kOpName, location.name);
  }
  if (!block.empty())
    builder_.extend(node.metadata, keys::kBlock, context_.attributes.interned(block));
  dialects::name_mlir_operands(node.op, uses.operands);
  const NodeId id = scopes_.back().draft->add_node(node, uses.operands, results);
  if (const std::string_view symbol = referenced_symbol(node, header); !symbol.empty())
    context_.references.emplace_back(
        id, string_value(symbol.substr(
                symbol.rfind("::@") == std::string_view::npos ? 0 : symbol.rfind("::@") + 2)));
  add_regions(id, operation, header, uses);
  return id;
}

// An implied node makes a later block's arguments, from what the branches before it pass.
void GraphReader::add_block_arguments(const Block& block, const std::vector<Operand>& passed) {
  std::vector<ValueId> values;
  for (const Parameter& parameter : parameters_in(block.arguments)) {
    Definition& own = scopes_.back().names[parameter.name];
    own.is_reached = true;
    builder_[values.emplace_back(own.first)].type = parameter.type;
  }
  if (values.empty()) return;
  const Attribute label{keys::kBlock, context_.attributes.interned(block.label)};
  scopes_.back().draft->add_node(
      {.op = "block", .metadata = builder_.copy_one(label), .is_implied = true}, passed, values);
}

void GraphReader::add_returned(const Operation& terminator,
                               std::vector<std::vector<Operand>>& returned) {
  const Header header(terminator);
  const Uses uses = uses_in(terminator, header);
  std::vector<std::string_view> stated = header.types_before_arrow();
  if (!header.has_arrow()) std::ranges::copy_if(header.types, std::back_inserter(stated), is_type);
  returned.resize(std::max(returned.size(), uses.operands.size()));
  for (std::size_t i = 0; i < uses.operands.size(); ++i) {
    Type& type = builder_[uses.operands[i].value].type;
    if (!type.known() && stated.size() == uses.operands.size()) type = context_.types.of(stated[i]);
    returned[i].push_back(uses.operands[i]);
  }
}

void GraphReader::read(GraphDraft& draft, std::span<const Block> blocks,
                       std::vector<Parameter> arguments) {
  scopes_.push_back({&draft});
  if (blocks.size() == 1) scopes_.back().names.reserve(blocks[0].operations.size());
  if (!blocks.empty() && !blocks[0].arguments.empty())
    arguments = parameters_in(blocks[0].arguments);
  for (const Parameter& argument : arguments) {
    const ValueId id = draft.add_input(argument.name, argument.type);
    scopes_.back().names[argument.name] = {id, 1, true};
    if (const std::string_view name =
            argument.location.empty() ? "" : context_.locations.of(argument.location).name;
        !name.empty() && builder_[draft.id()].parent == NodeId::none)
      builder_.extend(builder_[id].metadata, keys::kRole, builder_.copy(concat("argument ", name)));
  }
  const auto returns = [](const Block& block) {
    return !block.operations.empty() && block.operations.back().results.empty() &&
           block.operations.back().regions.empty() && is_terminator(block.operations.back().name);
  };
  for (const Block& block : blocks) {
    for (const Parameter& parameter :
         &block == blocks.data() ? std::vector<Parameter>() : parameters_in(block.arguments))
      define(parameter.name, 1);
    std::ranges::for_each(block.operations, std::bind_front(&GraphReader::declare_results, this));
  }
  std::unordered_map<std::string_view, std::vector<Operand>> passed;
  std::vector<std::vector<Operand>> returned;
  for (const Block& block : blocks) {
    const bool is_entry = &block == blocks.data();
    if (!is_entry) add_block_arguments(block, passed[block.label]);
    for (const Operation& operation :
         block.operations.first(block.operations.size() - (returns(block) ? 1 : 0))) {
      // The printer leaves this terminator out if it is empty.
      const auto is_empty = [](const Region& region) {
        return region.blocks.empty() || region.blocks[0].operations.empty();
      };
      if (operation.name == "scf.forall.in_parallel" &&
          std::ranges::all_of(operation.regions, is_empty))
        continue;
      const Header header(operation);
      const NodeId id = add_operation(operation, header, is_entry ? "" : block.label);
      for (const std::string_view label : header.successors) {
        builder_.charge_memory(builder_[id].inputs.size_bytes());
        std::ranges::copy(builder_[id].inputs, std::back_inserter(passed[label]));
      }
    }
    if (returns(block)) add_returned(block.operations.back(), returned);
  }
  for (const std::vector<Operand>& choices : returned) {
    const Type type = builder_[choices[0].value].type;
    draft.add_output(choices.size() == 1 ? choices[0].value
                                         : draft.add_implied("block", choices, "%returned", type));
  }
  scopes_.pop_back();
}

}  // namespace irlens::mlir
