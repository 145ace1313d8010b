#include "formats/hlo/reader.h"

#include <algorithm>

#include "base/fail.h"
#include "base/name_table.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/hlo/module_text.h"
#include "formats/hlo/provenance.h"
#include "formats/support/called_graphs.h"
#include "formats/support/scanner.h"
#include "formats/support/written_tensors.h"
#include "formats/support/written_types.h"
#include "model/metadata_keys.h"

namespace irlens::hlo {
namespace {

constexpr std::string_view kGetTupleElement = "get-tuple-element";
constexpr std::string_view kControlPredecessors = "control-predecessors";
// These are long, and mostly say how an instruction is compiled, so listings leave them out.
constexpr std::string_view kAnnotations[] = {"backend_config", "frontend_attributes", "statistics",
                                             "origin"};

AttributeValue value_of(Builder& builder, std::string_view text) {
  if (const auto number = parse_number<std::int64_t>(text)) return *number;
  if (text == "true" || text == "false") return text == "true";
  if (const auto words = unquoted(text)) return builder.copy(*words);
  if (const auto list = inside(text, '{')) {
    const std::vector<std::string_view> items = items_of(*list, ",");
    if (std::ranges::all_of(items, [](std::string_view item) {
          return parse_number<std::int64_t>(item).has_value();
        }))
      return list_of(builder, items, [](std::string_view item) {
        return parse_number<std::int64_t>(item).value_or(0);
      });
  }
  return Verbatim{builder.copy(text)};
}

struct Shape {
  Type type;
  std::string_view layout;  // Empty for plain row-major order.
  std::vector<Shape> items;
};

Shape shape_of(Builder& builder, std::string_view text, unsigned depth) {
  if (consume(text, "/*")) take_until(text, "*/");
  Shape shape;
  if (depth == kMaxNesting) return shape;
  if (text = trimmed(text); text.starts_with("b(")) {
    shape = shape_of(builder, inside(text.substr(1), '(').value_or(""), depth + 1);
    shape.layout = builder.copy(concat("buffer", shape.layout));
    return shape;
  }
  if (const auto tuple = inside(text, '(')) {
    std::vector<Type> types;
    std::vector<std::string> layouts;
    for (const std::string_view item : items_of(*tuple, ",")) {
      const Shape& added = shape.items.emplace_back(shape_of(builder, item, depth + 1));
      types.push_back(added.type);
      if (!added.layout.empty()) layouts.push_back(concat(types.size() - 1, ": ", added.layout));
    }
    shape.type = sequence_of(builder, types);
    if (!layouts.empty()) shape.layout = builder.copy(concat('(', join(layouts, ", "), ')'));
    return shape;
  }
  shape.type = parse_shape(builder, text);
  std::string plain = "{";
  for (std::size_t axis = shape.type.dims.size(); axis-- > 0;)
    append(plain, axis, axis > 0 ? "," : "");
  std::string layout(text.substr(std::min(text.find('{'), text.size())));
  std::erase(layout, ' ');
  if (layout != plain + '}') shape.layout = builder.copy(layout);
  return shape;
}

class ModuleReader {
 public:
  ModuleReader(Builder& builder, Log& log, const Module& module)
      : builder_(builder),
        log_(log),
        module_(module),
        provenance_(builder, module),
        graphs_(builder, list_graphs()) {}
  void read();

 private:
  struct Defined {
    const Instruction* instruction = nullptr;
    std::span<const std::string_view> operands;
    bool is_read_whole = false;
    bool is_unpacked = false;  // A tuple whose items are its results.
    std::vector<ValueId> results;
  };
  struct Body {
    GraphDraft& draft;
    std::deque<Defined> defined;
    NameTable<Defined*> names;
  };

  std::vector<CalledGraphs::Declared> list_graphs();
  const Shape& shape(std::string_view text);
  ValueId add_value(GraphDraft& draft, std::string_view name, const Shape& shape);
  void add_results(GraphDraft& draft, Defined& defined);
  static Defined& use(Body& body, std::string_view name);
  std::vector<Operand> operands_of(Body& body, const Defined& defined, Node& node);
  void describe(Node& node, const Instruction& instruction);
  void add_literal(Node& node, ValueId result, std::string_view elements);
  void add_calls(NodeId id, const Instruction& instruction);
  void read_computation(const Computation& computation, GraphDraft& draft);

  Builder& builder_;
  Log& log_;
  const Module& module_;
  Provenance provenance_;
  NameTable<std::size_t> positions_;
  NameTable<Shape> shapes_;
  CalledGraphs graphs_;
};

std::vector<CalledGraphs::Declared> ModuleReader::list_graphs() {
  std::vector<CalledGraphs::Declared> graphs;
  for (const Computation& computation : module_.computations) {
    positions_[computation.name] = graphs.size();
    graphs.push_back({computation.name, computation.is_entry});
  }
  for (const Computation& computation : module_.computations) {
    for (const Instruction& instruction : computation.instructions) {
      for (const auto& [key, value] : instruction.raw_attributes) {
        for (const std::string_view name : names_in(names_computations(key) ? value : "")) {
          if (const std::size_t* position = positions_.find(name)) ++graphs[*position].callers;
        }
      }
    }
  }
  return graphs;
}

const Shape& ModuleReader::shape(std::string_view text) {
  const auto [known, is_new] = shapes_.insert(text);
  if (is_new) known = shape_of(builder_, builder_.copy(text), 0);
  return known;
}

ValueId ModuleReader::add_value(GraphDraft& draft, std::string_view name, const Shape& shape) {
  const ValueId id = draft.add_value(name, shape.type);
  if (!shape.layout.empty())
    builder_.extend(builder_[id].metadata, keys::kFormat, Verbatim{shape.layout});
  return id;
}

void ModuleReader::add_results(GraphDraft& draft, Defined& defined) {
  const Instruction& instruction = *defined.instruction;
  const Shape& whole = shape(instruction.shape);
  defined.is_unpacked = !whole.items.empty() && !defined.is_read_whole &&
                        instruction.opcode != "parameter" && instruction.opcode != "constant" &&
                        instruction.opcode != kGetTupleElement;
  if (!defined.is_unpacked) {
    defined.results = {add_value(draft, instruction.name, whole)};
    return;
  }
  for (const Shape& item : whole.items)
    defined.results.push_back(
        add_value(draft, concat(instruction.name, '{', defined.results.size(), '}'), item));
}

ModuleReader::Defined& ModuleReader::use(Body& body, std::string_view name) {
  Defined*& defined = body.names[name];
  if (defined == nullptr) {
    defined = &body.defined.emplace_back();
    defined->results = {body.draft.add_value(name, {}, Value::Kind::undefined)};
  }
  return *defined;
}

std::vector<Operand> ModuleReader::operands_of(Body& body, const Defined& defined, Node& node) {
  const RawAttributes& raw_attributes = defined.instruction->raw_attributes;
  const std::vector<std::string_view> earlier =
      names_in(attribute_text(raw_attributes, kControlPredecessors));
  std::vector<Operand> operands;
  for (const std::string_view name : defined.operands) {
    const Defined& source = use(body, name);
    const auto index = parse_number<std::size_t>(attribute_text(raw_attributes, "index"));
    if (source.is_unpacked && index && *index < source.results.size()) {
      operands.push_back({source.results[*index]});
      if (earlier.empty() && defined.operands.size() == 1) node.kind = Node::Kind::alias;
    } else {
      for (const ValueId result : source.results) operands.push_back({result});
    }
  }
  for (const std::string_view name : earlier)
    operands.push_back({use(body, name).results[0], "control"});
  return operands;
}

void ModuleReader::describe(Node& node, const Instruction& instruction) {
  std::vector<Attribute> attributes;
  for (const auto& [key, value] : instruction.raw_attributes) {
    if (key == "metadata") {
      provenance_.locate(node, inside(value, '{', kQuote).value_or(""));
    } else if (std::ranges::count(kAnnotations, key) > 0) {
      builder_.extend(node.metadata, builder_.copy(key), value_of(builder_, value));
    } else if (!names_computations(key) && key != kControlPredecessors) {
      attributes.push_back({builder_.copy(key), value_of(builder_, value)});
    }
  }
  node.attributes = builder_.copy(attributes);
}

// What no tensor can hold, such as a tuple, stays text.
void ModuleReader::add_literal(Node& node, ValueId result, std::string_view elements) {
  const Type type = builder_[result].type;
  const bool is_elided = elements.find("...") != std::string_view::npos;
  if (const auto tensor = is_elided     ? tensor_without_values(builder_, type)
                          : type.ranked ? parse_tensor_literal(builder_, type, elements)
                                        : std::nullopt) {
    node.kind = Node::Kind::constant;
    builder_.extend(node.attributes, "value", builder_[result].tensor = *tensor);
    return;
  }
  std::string text(elements);
  std::erase(text, ' ');
  builder_.extend(node.attributes, "value", Verbatim{builder_.copy(text)});
}

void ModuleReader::add_calls(NodeId id, const Instruction& instruction) {
  const auto role = instruction.opcode == "conditional" ? Graph::Role::branch : Graph::Role::body;
  for (const auto& [key, value] : instruction.raw_attributes) {
    if (!names_computations(key)) continue;
    const std::string_view stem = key.substr(0, key.find("_computation"));
    for (std::size_t number = 0; const std::string_view name : names_in(value)) {
      const std::string label =
          value.starts_with('{') ? concat(stem, '_', number++) : std::string(key);
      if (const std::size_t* position = positions_.find(name)) {
        graphs_.call(id, label, role, *position);
      } else {
        builder_.warn_incomplete(
            concat("it calls ", in_quotes(name), ", which the text does not hold"), id);
      }
    }
  }
}

void ModuleReader::read_computation(const Computation& computation, GraphDraft& draft) {
  Body body{draft};
  std::multimap<std::int64_t, std::size_t> parameters;
  for (const Instruction& instruction : computation.instructions) {
    Defined& defined = body.defined.emplace_back(Defined{&instruction, instruction.operands});
    if (!body.names.insert(instruction.name, &defined).second)
      builder_.warn(concat(in_quotes(instruction.name), " is defined twice in ",
                           in_quotes(computation.name)));
    if (instruction.opcode == "parameter") {
      parameters.emplace(parse_number<std::int64_t>(instruction.arguments).value_or(0),
                         body.defined.size() - 1);
    }
  }
  for (const Defined& user : body.defined) {
    for (const std::string_view name : user.operands) {
      Defined* const* source = body.names.find(name);
      if (source != nullptr && user.instruction->opcode != kGetTupleElement)
        (*source)->is_read_whole = true;
    }
  }
  const std::size_t count = computation.instructions.size();
  std::vector<ValueId> inputs(count, ValueId::none);
  for (const auto& [number, position] : parameters) {
    const Instruction& parameter = computation.instructions[position];
    inputs[position] = draft.add_input(parameter.name, shape(parameter.shape).type);
  }
  for (Defined& defined : body.defined) add_results(draft, defined);

  for (std::size_t position = 0; position < count; ++position) {
    const Instruction& instruction = computation.instructions[position];
    const Defined& defined = body.defined[position];
    Node node{.name = builder_.copy(instruction.name), .op = builder_.copy(instruction.opcode)};
    std::vector<Operand> operands = operands_of(body, defined, node);
    describe(node, instruction);
    if (inputs[position] != ValueId::none) {
      node.kind = Node::Kind::alias;
      operands.insert(operands.begin(), {inputs[position]});
    } else if (instruction.opcode == "constant") {
      add_literal(node, defined.results[0], instruction.arguments);
    }
    add_calls(draft.add_node(node, operands, defined.results), instruction);
  }

  // If no instruction is marked ROOT, the last one is the root.
  const auto root = static_cast<std::size_t>(
      std::ranges::find_if(computation.instructions, &Instruction::is_root) -
      computation.instructions.begin());
  if (std::ranges::count_if(computation.instructions, &Instruction::is_root) > 1)
    builder_.warn(concat(in_quotes(computation.name), " has several ROOT instructions"));
  if (count == 0 || (root == count && !computation.is_closed)) return;
  for (const ValueId result : body.defined[std::min(root, count - 1)].results)
    draft.add_output(result);
}

void ModuleReader::read() {
  graphs_.read_all([&](std::size_t position, GraphDraft& draft) {
    const Computation& computation = module_.computations[position];
    read_computation(computation, draft);
    Attributes metadata;
    const auto add = [&](const RawAttributes& raw_attributes) {
      for (const auto& [key, value] : raw_attributes)
        builder_.extend(metadata, builder_.copy(key), value_of(builder_, value));
    };
    if (computation.is_entry && !module_.name.empty()) {
      builder_.extend(metadata, keys::kDescription, builder_.copy(concat("module ", module_.name)));
      add(module_.raw_attributes);
    }
    if (computation.is_entry) log_.record_writer(draft.id(), *module_.writer);
    add(computation.raw_attributes);
    for (const Attribute& entry : builder_[draft.id()].metadata)
      builder_.extend(metadata, entry.name, entry.value);
    builder_[draft.id()].metadata = metadata;
  });
}

}  // namespace

bool recognises(std::string_view text) {
  const auto holds = [text](std::string_view marker) { return contains_marker(text, marker); };
  return ((holds("HloModule ") || holds("ENTRY ")) &&
          std::ranges::any_of(lines_of(text), opens_module)) ||
         ((holds(" parameter(") || holds("ROOT ")) && has_bare_computation(text));
}

Builder read(const Text& text) {
  Builder builder;
  builder.limit_memory_for(text.bytes.size());
  Log log(text, builder, opens_module);
  const Dump dump(log, builder);
  for (const Module& module : dump.modules) ModuleReader(builder, log, module).read();
  if (builder.model().graphs().empty())
    fail("this HLO text is cut off at line {}, before its first instruction", log.line_count());
  log.describe_writers();
  builder.info().format = "hlo";
  return builder;
}

}  // namespace irlens::hlo
