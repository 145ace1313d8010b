#include "formats/fx/graph_reader.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/name_table.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/fx/spelling.h"
#include "formats/support/scanner.h"
#include "formats/support/written_tensors.h"
#include "model/metadata_keys.h"

namespace irlens::fx {
namespace {

constexpr std::string_view kGetItem = "_operator.getitem";
constexpr std::string_view kDelegate = "higher_order.executorch_call_delegate";
constexpr std::size_t kMaxResults = 4096;

struct Defined {
  Statement statement;
  Target target{{}};
  Type type;
  bool is_read_whole = false;
  bool is_given_to_higher_order = false;
  bool is_module = false;        // A nested graph or a lowered module, and so no value.
  std::vector<Type> item_types;  // The type of each item that a `getitem` takes from it.
  bool is_unpacked = false;      // A tuple whose items are its results.
  std::vector<ValueId> results;
};

struct Call {
  std::vector<Operand> operands;
  std::vector<Attribute> attributes;
  std::vector<AttributeValue> positional;
  std::vector<const Defined*> modules;
};

std::optional<std::size_t> getitem_index(const Defined& defined) {
  const std::vector<Argument>& arguments = defined.statement.arguments;
  if (defined.target.op != kGetItem || arguments.size() != 2) return std::nullopt;
  const auto index = parse_number<std::size_t>(arguments[1].text);
  return index < kMaxResults ? index : std::nullopt;
}

// The other higher-order operators wrap a kernel, an operator or an object.
bool takes_graphs(std::string_view op) {
  constexpr std::string_view kOthers[] = {
      "executorch_call_delegate", "aoti_call_delegate",    "call_torchbind", "with_effects",
      "auto_functionalized",      "triton_kernel_wrapper", "out_dtype",      "flat_apply"};
  return consume(op, "higher_order.") && std::ranges::none_of(kOthers, [op](std::string_view name) {
           return op.starts_with(name);
         });
}

class GraphReader {
 public:
  GraphReader(Builder& builder, CalledGraphs& graphs, const Function& function, GraphDraft& draft)
      : builder_(builder),
        graphs_(graphs),
        function_(function),
        draft_(draft),
        quotes_(function.is_code ? kQuotes : "") {}
  void read();

 private:
  Defined* value_named(std::string_view text, bool is_bare);
  Defined* value_named(std::string_view text) { return value_named(text, function_.is_code); }
  std::vector<Defined*> values_in(std::string_view text, bool is_bare);
  void declare(const Statement& statement);
  void note_uses(const Defined& user);
  Map call_record(const Defined& defined, const Call* call);
  void define(Defined& defined);
  void add_argument(Call& call, std::string_view name, std::string_view text);
  Call split_arguments(const Defined& defined);
  TraceId trace_at(std::string_view comment);
  void enter_called_module(Node& node, const std::string& path);
  void report_missing_graphs(NodeId id, const Statement& statement);
  void add_node(const Defined& defined);
  std::string add_outputs(std::string_view text, unsigned depth);
  void describe();

  Builder& builder_;
  CalledGraphs& graphs_;
  const Function& function_;
  GraphDraft& draft_;
  std::string_view quotes_;
  std::deque<Defined> defined_;
  NameTable<Defined*> names_;
  NameTable<TraceId> traces_;
  std::size_t outputs_ = 0;
};

// `print(graph)` marks a value with `%`, except in the result. In code, any plain word is one.
Defined* GraphReader::value_named(std::string_view text, bool is_bare) {
  constexpr std::string_view kNoValues[] = {"None", "True", "False", "Ellipsis",
                                            "inf",  "nan",  "self"};
  if (!is_bare && !consume(text, "%")) return nullptr;
  if (Defined* const* known = names_.find(text)) return *known;
  const std::string_view name = take_word(text);
  if (name.empty() || !text.empty() || is_digit(name[0]) || std::ranges::count(kNoValues, name) > 0)
    return nullptr;
  Defined& missing = defined_.emplace_back();
  missing.results = {draft_.add_value(name, {}, Value::Kind::undefined)};
  return names_[name] = &missing;
}

std::vector<Defined*> GraphReader::values_in(std::string_view text, bool is_bare) {
  std::vector<Defined*> values;
  while (!text.empty()) {
    if (is_bare && kQuotes.find(text[0]) != std::string_view::npos) {
      skip_string(text);
    } else if (const std::string_view word = take_word(text, ".%"); word.empty()) {
      text.remove_prefix(1);
    } else if (!text.starts_with('(') && !trimmed(text).starts_with('=')) {
      if (Defined* value = value_named(word, is_bare)) values.push_back(value);
    }
  }
  return values;
}

void GraphReader::declare(const Statement& statement) {
  Defined& defined = defined_.emplace_back(Defined{statement});
  Statement& own = defined.statement;
  const std::size_t dot = own.target.find('.');
  if (own.kind == kFunction && function_.is_code && dot != std::string::npos &&
      dot == own.target.rfind('.')) {
    if (Defined* const* object = names_.find(std::string_view(own.target).substr(0, dot))) {
      own.kind = kMethod;
      own.arguments.insert(own.arguments.begin(), {(*object)->statement.name});
      own.target.erase(0, dot + 1);
    }
  }
  if (own.kind == kFunction) {
    defined.target = Target(own.target);
  } else {
    defined.target.qualified = own.target;
    defined.target.op = own.kind == kMethod ? own.target : own.kind;
  }
  defined.type = annotated_type(builder_, builder_.copy(own.type));
  defined.is_module = own.kind == kGetAttr && function_.nested.contains(own.target);
  if (!names_.insert(own.name, &defined).second)
    builder_.warn(concat(in_quotes(own.name), " is defined twice"));
}

void GraphReader::note_uses(const Defined& user) {
  const std::vector<Argument>& arguments = user.statement.arguments;
  const auto index = getitem_index(user);
  if (Defined* whole = index ? value_named(arguments[0].text) : nullptr;
      index && whole != nullptr) {
    if (whole->item_types.size() <= *index)
      builder_.charge_memory((*index - whole->item_types.size()) * sizeof(Type));
    whole->item_types.resize(std::max(whole->item_types.size(), *index + 1));
    whole->item_types[*index] = user.type;
    return;
  }
  // Of `x.shape`, the second is the attribute's name.
  const bool names_attribute = user.target.op == "builtins.getattr" && !arguments.empty();
  for (const Argument& argument :
       std::span(arguments).first(names_attribute ? 1 : arguments.size())) {
    for (Defined* value : values_in(argument.text, function_.is_code)) {
      value->is_read_whole = true;
      if (user.target.op.starts_with("higher_order.")) value->is_given_to_higher_order = true;
      if (user.target.op == kDelegate && &argument == arguments.data() &&
          value->statement.kind == kGetAttr)
        value->is_module = true;
    }
  }
}

Map GraphReader::call_record(const Defined& defined, const Call* call) {
  std::vector<Attribute> entries{{keys::kCallKind, defined.statement.kind},
                                 {keys::kCallTarget, builder_.copy(defined.target.qualified)}};
  if (call != nullptr)
    entries.push_back({keys::kCallPositional, List{builder_.copy(call->positional)}});
  return {builder_.copy(entries)};
}

void GraphReader::define(Defined& defined) {
  const Statement& statement = defined.statement;
  const auto role_in = [&](const auto& roles) {
    const auto found = roles.find(statement.name);
    return found == roles.end() ? "" : found->second;
  };
  if (defined.is_module) return;
  const bool is_attribute =
      statement.kind == kGetAttr && (defined.type.known() || !defined.is_given_to_higher_order);
  std::string role =
      is_attribute ? concat("attribute ", statement.target) : role_in(function_.signature.weights);
  defined.is_unpacked =
      role.empty() && statement.kind != kPlaceholder && !defined.item_types.empty() &&
      !defined.is_read_whole && !defined.type.known() &&
      (defined.target.is_operator || std::ranges::any_of(defined.item_types, &Type::known));
  if (defined.is_unpacked) {
    for (const Type& type : defined.item_types)
      defined.results.push_back(
          draft_.add_value(concat(statement.name, '[', defined.results.size(), ']'), type));
    return;
  }
  ValueId id = ValueId::none;
  if (!role.empty()) {
    id = draft_.add_weight(statement.name, defined.type,
                           tensor_without_values(builder_, defined.type));
  } else if (statement.kind == kPlaceholder) {
    id = draft_.add_input(statement.name, defined.type);
  } else {
    if (statement.name.starts_with("_assert") || statement.name.starts_with("sym_constrain")) {
      if (!defined.is_read_whole && defined.item_types.empty()) return;
    }
    id = draft_.add_value(statement.name, defined.type);
    role = role_in(function_.signature.outputs);
  }
  defined.results = {id};
  Attributes& metadata = builder_[id].metadata;
  if (builder_[id].kind != Value::Kind::result)
    builder_.extend(metadata, keys::kCall, call_record(defined, nullptr));
  if (!role.empty()) builder_.extend(metadata, keys::kRole, builder_.copy(role));
  if (!statement.default_value.empty())
    builder_.extend(metadata, "default", literal_of(builder_, statement.default_value, quotes_));
  if (defined.type.known()) add_storage(builder_, metadata, statement.type);
}

// An argument that is a value or a list of tensors becomes operands only. Any other argument also
// becomes an attribute.
void GraphReader::add_argument(Call& call, std::string_view name, std::string_view text) {
  const std::vector<Defined*> read = values_in(text, function_.is_code);
  const auto items = read.empty() ? std::nullopt : sequence_items(text, quotes_);
  const bool is_list =
      items && std::ranges::all_of(*items, [&](std::string_view item) {
        const Defined* value = value_named(item);
        return item == "None" || (value != nullptr && !value->type.spelling.starts_with("Sym"));
      });
  std::vector<Defined*> used = read;
  if (is_list) {
    used.clear();
    for (const std::string_view item : *items) used.push_back(value_named(item));
  }
  for (const Defined* value : used) {
    if (value == nullptr) {
      call.operands.push_back({ValueId::none, name});
    } else if (value->is_module) {
      call.modules.push_back(value);
    } else {
      for (const ValueId result : value->results) call.operands.push_back({result, name});
    }
  }
  if ((!is_list && value_named(text) == nullptr) || std::ranges::any_of(read, &Defined::is_module))
    call.attributes.push_back({name, literal_of(builder_, text, quotes_)});
}

Call GraphReader::split_arguments(const Defined& defined) {
  const std::vector<Argument>& arguments = defined.statement.arguments;
  const std::vector<Parameter> parameters = defined.target.parameters(static_cast<std::size_t>(
      std::ranges::count_if(arguments, [](const Argument& a) { return a.keyword != "out"; })));
  Call call;
  for (const auto& [text, keyword] : arguments) {
    std::string_view name = builder_.copy(keyword);
    const std::size_t index = call.positional.size();
    if (name.empty()) {
      name = index < parameters.size() ? parameters[index].name : "";
      if (name.empty()) name = builder_.copy(concat("arg", index));
      call.positional.emplace_back(name);
    }
    if (defined.target.op == "builtins.getattr" && index == 1) {
      call.attributes.push_back({name, builder_.copy(unquoted(text).value_or(std::string(text)))});
    } else {
      add_argument(call, name, text);
    }
    // `x[[0, 1]]` picks two rows, and `x[0, 1]` one element.
    if (index == 1 && text.starts_with('[') &&
        (defined.target.op == "_operator.getitem" || defined.target.op == "_operator.setitem"))
      call.attributes.push_back({"index_is_list", true});
  }
  return call;
}

// `model.py:29 in forward, code: x = self.fc1(x)`
TraceId GraphReader::trace_at(std::string_view comment) {
  const auto [trace, is_new] = traces_.insert(comment, TraceId::none);
  if (!is_new) return trace;
  std::string_view code = builder_.copy(comment);
  std::string_view file = take_until(code, ", code: ");
  const std::size_t in = std::min(file.rfind(" in "), file.size());
  std::string_view function = file.substr(in);
  consume(function, " in ");
  file = file.substr(0, in);
  const std::size_t colon = file.rfind(':');
  if (const auto line = parse_number<std::uint32_t>(file.substr(colon + 1));
      line && colon != std::string_view::npos)
    trace = builder_.add(builder_.copy_one(Frame{file.substr(0, colon), *line, function, code}));
  return trace;
}

void GraphReader::enter_called_module(Node& node, const std::string& path) {
  if (const auto found = function_.modules.find(path); found != function_.modules.end()) {
    node.op = builder_.copy(found->second.class_name);
    if (const std::string_view settings = found->second.settings; !settings.empty())
      builder_.extend(node.attributes, "extra_repr", builder_.copy(settings));
  }
  if (function_.nested.contains(path)) node.op = "GraphModule";
  node.scope = ScopeId::root;
  for (std::string_view rest = path; !rest.empty();) {
    const std::string_view part = take_until(rest, ".");
    node.scope =
        builder_.scope(node.scope, part, rest.empty() && node.op != kModule ? node.op : "");
  }
}

void GraphReader::report_missing_graphs(NodeId id, const Statement& statement) {
  for (const Argument& argument : statement.arguments) {
    const Defined* value = value_named(argument.text);
    if (value != nullptr && value->statement.kind == kGetAttr && !value->is_module &&
        !value->type.known()) {
      builder_.warn_incomplete(
          concat("it calls ", in_quotes(value->statement.target),
                 ", which the text does not hold; print_readable() prints nested graphs too"),
          id);
    }
  }
}

void GraphReader::add_node(const Defined& defined) {
  const Statement& statement = defined.statement;
  Call call = split_arguments(defined);
  Node node{.name = builder_.copy(statement.name),
            .op = builder_.copy(defined.target.op),
            .trace = trace_at(statement.source_comment),
            .attributes = builder_.copy(call.attributes)};
  builder_.extend(node.metadata, keys::kCall, call_record(defined, &call));
  const auto index = getitem_index(defined);
  const Defined* whole = index ? value_named(statement.arguments[0].text) : nullptr;
  if (index && whole != nullptr && whole->is_unpacked) {
    node.op = "getitem";
    node.kind = Node::Kind::alias;
    call.operands = {{whole->results[*index], "arg0"}};
  }
  if (node.op == kDelegate) node.kind = Node::Kind::delegate_call;
  if (statement.kind == kModule) enter_called_module(node, statement.target);
  // In `print(graph)` every call is a line of its own, and counts.
  node.is_implied = node.op == kGetAttr ||
                    (function_.is_code && (node.kind == Node::Kind::alias ||
                                           node.op == "memory.alloc" || node.op == "memory.free"));
  const NodeId id = draft_.add_node(node, call.operands, defined.results);

  if (takes_graphs(node.op)) report_missing_graphs(id, statement);
  if (statement.kind == kModule) call.modules.push_back(&defined);
  const bool is_cond = node.op == "higher_order.cond" && call.modules.size() == 2;
  for (bool is_first = true; const Defined* module : call.modules) {
    const auto found = function_.nested.find(module->statement.target);
    const std::string_view branch = std::exchange(is_first, false) ? "true_branch" : "false_branch";
    if (found != function_.nested.end())
      graphs_.call(id, is_cond ? branch : found->first,
                   is_cond ? Graph::Role::branch : Graph::Role::body, found->second);
  }
}

// Returns how they are packed: `{'a': *, 'b': (*, *)}`.
std::string GraphReader::add_outputs(std::string_view text, unsigned depth) {
  std::vector<std::string> parts;
  if (const auto items = depth < kMaxNesting ? sequence_items(text, kQuotes) : std::nullopt) {
    for (const std::string_view item : *items) parts.push_back(add_outputs(item, depth + 1));
    return concat(text.front(), join(parts, ", "), text.back());
  }
  if (const auto entries = depth < kMaxNesting ? inside(text, '{', kQuotes) : std::nullopt) {
    for (std::string_view entry : items_of(*entries, ",", kQuotes)) {
      const std::string_view key = take_item(entry, ":", kQuotes);
      parts.push_back(concat(key, ": ", add_outputs(trimmed(entry), depth + 1)));
    }
    return concat('{', join(parts, ", "), '}');
  }
  const std::vector<Defined*> values = values_in(text, true);
  for (const Defined* value : values) {
    for (const ValueId result : value->results) draft_.add_output(result);
  }
  if (values.empty())
    draft_.add_output(draft_.add_implied_literal(concat("output_", outputs_),
                                                 literal_of(builder_, text, kQuotes)));
  ++outputs_;
  return "*";
}

void GraphReader::describe() {
  Attributes metadata;
  if (!function_.title.empty())
    builder_.extend(metadata, keys::kDescription, builder_.copy(function_.title));
  std::vector<Attribute> symbols;
  symbols.reserve(function_.signature.symbols.size());
  for (const Signature::Symbol& symbol : function_.signature.symbols) {
    symbols.push_back(
        {builder_.copy(symbol.name), list_of(builder_, std::span(symbol.bounds), [](auto bound) {
           return bound ? AttributeValue(*bound) : AttributeValue();
         })});
  }
  if (!symbols.empty()) builder_.extend(metadata, keys::kSymbols, Map{builder_.copy(symbols)});
  builder_[draft_.id()].metadata = metadata;
}

void GraphReader::read() {
  const std::size_t count = function_.statements.size();
  for (const Statement& statement : function_.statements) declare(statement);
  for (std::size_t i = 0; i < count; ++i) note_uses(defined_[i]);
  for (std::size_t i = 0; i < count; ++i) define(defined_[i]);
  for (std::size_t i = 0; i < count; ++i) {
    const Defined& defined = defined_[i];
    if (!defined.is_module &&
        (defined.results.empty() || builder_[defined.results[0]].kind == Value::Kind::result))
      add_node(defined);
  }
  std::string_view returned = function_.returned;
  if (consume(returned, "pytree.tree_unflatten(")) returned = take_item(returned, ",", kQuotes);
  std::string packing = returned.empty() ? "" : add_outputs(returned, 0);
  describe();
  if (packing.find('{') == std::string::npos) return;
  std::erase(packing, '\'');  // `print(graph)` has no quotes.
  builder_.extend(builder_[draft_.id()].metadata, "out_spec", Verbatim{builder_.copy(packing)});
}

}  // namespace

void read_function(Builder& builder, CalledGraphs& graphs, const Function& function,
                   GraphDraft& draft) {
  GraphReader(builder, graphs, function, draft).read();
}

}  // namespace irlens::fx
