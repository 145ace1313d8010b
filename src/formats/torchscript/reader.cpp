#include "formats/torchscript/reader.h"

#include <algorithm>
#include <map>

#include "base/ascii.h"
#include "base/fail.h"
#include "base/name_table.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "dialects/argument_names.h"
#include "formats/support/graph_draft.h"
#include "formats/support/log.h"
#include "formats/support/module_scopes.h"
#include "formats/support/scanner.h"
#include "formats/support/written_tensors.h"
#include "formats/torchscript/notation.h"

namespace irlens::torchscript {
namespace {

// Where `graph(%x : Tensor` or `graph():` starts in the line, or else an empty view.
std::string_view find_opening(std::string_view line) {
  const std::size_t start = line.find("graph(");
  const std::string_view opening = trimmed(line.substr(std::min(start, line.size())));
  const bool has_inputs = opening.starts_with("graph(%") &&
                          (opening.find(':') != std::string_view::npos ||
                           (start == line.find_first_not_of(" \t") && opening.ends_with(',')));
  return has_inputs || opening == "graph():" ? opening : "";
}

bool opens_graph(std::string_view line) { return !find_opening(line).empty(); }

bool starts_block(std::string_view line) {
  return consume(line, "block") && parse_number<std::size_t>(take_until(line, "("));
}

class Reader {
 public:
  explicit Reader(const Text& text) : log_(text, builder_, opens_graph) {
    builder_.limit_memory_for(text.bytes.size());
  }
  Builder read() &&;

 private:
  struct Defined {
    ValueId value = ValueId::none;
    std::string_view constant;  // A number as it is printed, or a module's path from `self`.
  };
  struct Group {
    NodeId node;
    unsigned depth;
  };
  // Nodes like `prim::FusionGroup_0`, whose graphs follow. The numbers start again in each graph.
  using Groups = std::map<std::string_view, std::vector<Group>>;
  struct Declared {
    Type type;
    Attributes storage;
  };

  std::string_view with_continuation(std::string_view line);
  Declared declared(std::string_view text);
  std::vector<ValueId> define(GraphDraft& draft, std::string_view list, Value::Kind kind);
  Defined use(GraphDraft& draft, std::string_view name);
  ScopeId scope_of(std::string_view text);
  TraceId trace_at(std::string_view file, std::string_view line, std::string_view function);
  void describe(Node& node, const NodeLine& line);
  void fold_constant(Node& node, const NodeLine& line, const std::vector<Defined>& operands,
                     ValueId result);
  NodeId add_node(GraphDraft& draft, const NodeLine& line);
  bool read_body(GraphDraft& draft, std::string_view header, unsigned depth);
  void read_graph(std::string_view before, std::string_view header);

  Builder builder_;
  Log log_;
  LineScanner* lines_ = nullptr;
  NameTable<Declared> types_;
  NameTable<Defined> names_;
  // An undo log of `names_`, since the names that a block defines go out of scope at its end.
  std::vector<std::pair<std::string_view, Defined>> replaced_;
  std::map<std::pair<std::string_view, std::string_view>, TraceId> traces_;
  std::size_t entries_ = 0;
};

// Inputs are printed one to a line, and people break long lists of operands too.
std::string_view Reader::with_continuation(std::string_view line) {
  if (!line.ends_with(',') && !line.ends_with('(')) return line;
  std::string joined(line);
  while ((joined.ends_with(',') || joined.ends_with('(')) &&
         lines_->skip_to_graph_line(opens_graph) && trimmed(lines_->peek()).starts_with('%') &&
         find_outside_brackets(lines_->peek(), " = ") == std::string_view::npos)
    joined += trimmed(lines_->next());
  return builder_.copy(joined);
}

Reader::Declared Reader::declared(std::string_view text) {
  if (const Declared* known = types_.find(text)) return *known;
  text = builder_.copy(text);
  return types_[text] = {parse_type(builder_, text), storage_of(builder_, text)};
}

std::vector<ValueId> Reader::define(GraphDraft& draft, std::string_view list, Value::Kind kind) {
  std::vector<ValueId> values;
  for (std::string_view item : items_of(list, ",")) {
    const std::string_view name = take_declared_name(item);
    const auto [type, storage] = declared(item);
    const ValueId id = values.emplace_back(
        kind == Value::Kind::input ? draft.add_input(name, type) : draft.add_value(name, type));
    builder_[id].metadata = storage;
    const bool is_self =
        kind == Value::Kind::input && item.starts_with("__torch__.") && name.starts_with("%self");
    Defined& defined = names_[builder_[id].name];
    if (defined.value != ValueId::none && builder_[defined.value].graph == draft.id())
      builder_.warn(concat(in_quotes(name), " is defined twice"));
    replaced_.emplace_back(builder_[id].name, std::exchange(defined, {id, is_self ? "self" : ""}));
  }
  return values;
}

Reader::Defined Reader::use(GraphDraft& draft, std::string_view name) {
  Defined& defined = names_[name];
  if (defined.value == ValueId::none) {
    replaced_.emplace_back(name, defined);
    defined.value = draft.add_value(name, {}, Value::Kind::undefined);
  }
  return defined;
}

// `__module.a/__module.a.b` from tracing, or `Net::/Linear::fc` from the ONNX exporter.
ScopeId Reader::scope_of(std::string_view text) {
  ScopeId scope = text.empty() ? ScopeId::none : ScopeId::root;
  while (!text.empty()) {
    std::string_view path = take_until(text, "/");
    const std::string_view class_name =
        path.find("::") == std::string_view::npos ? "" : take_until(path, "::");
    if (consume(path, "__module")) consume(path, ".");
    scope = enter_module(builder_, scope, path, class_name);
  }
  return scope;
}

TraceId Reader::trace_at(std::string_view file, std::string_view line, std::string_view function) {
  const auto [entry, is_new] = traces_.try_emplace({file, line}, TraceId::none);
  if (const auto number = parse_number<std::uint32_t>(line); is_new && number && !file.empty())
    entry->second = builder_.add(
        builder_.copy_one(Frame{builder_.copy(file), *number, builder_.copy(function), {}}));
  return entry->second;
}

void Reader::describe(Node& node, const NodeLine& line) {
  const auto take_last = [](std::string_view& text, char separator) {
    const std::size_t at = text.rfind(separator);
    const std::string_view last = text.substr(at + 1);
    text = text.substr(0, at == std::string_view::npos ? 0 : at);
    return last;
  };
  std::string_view file = line.location;
  take_last(file, ':');
  const std::string_view number = take_last(file, ':');
  node.trace = trace_at(file, number, {});
  node.scope = scope_of(line.scope);
  std::vector<Attribute> attributes;
  for (std::string_view item : items_of(line.attributes, ", ", kQuote)) {
    const std::string_view key = take_until(item, "=");
    if (key == "source" && item.size() > 2 &&
        item.starts_with('"')) {  // torch._lazy: "file function line"
      file = item.substr(1, item.size() - 2);
      const std::string_view lazy_number = take_last(file, ' ');
      const std::string_view function = take_last(file, ' ');
      node.trace = trace_at(file, lazy_number, function);
    } else {
      attributes.push_back({builder_.copy(key), parse_attribute(builder_, trimmed(item))});
    }
  }
  if (!line.scalars.empty())
    attributes.push_back({"scalars", Verbatim{builder_.copy(line.scalars)}});
  node.attributes = builder_.copy(attributes);
}

// TorchScript has a node for every literal argument and every weight. Marking those as constants
// lets listings show them in the nodes that use them.
void Reader::fold_constant(Node& node, const NodeLine& line, const std::vector<Defined>& operands,
                           ValueId result) {
  const Type own = builder_[result].type;
  std::string_view& constant = names_[builder_[result].name].constant;
  const bool reads_constants =
      std::ranges::none_of(operands, [](const Defined& d) { return d.constant.empty(); });
  const auto* member = find<std::string_view>(node.attributes, "name");
  TensorId tensor = TensorId::none;
  if (node.op == "prim::Constant" || node.op == "onnx::Constant") {
    std::string_view text = line.attributes;
    take_until(text, "=");
    text = trimmed(take_item(text, ", ", kQuote));
    tensor = constant_tensor(builder_, own, text);
    if (own.spelling == "int") constant = text;
  } else if (node.op == "prim::ListConstruct" && reads_constants && own.children.size() == 1 &&
             own.children[0].spelling == "int") {
    std::string list = "[";
    append_joined(list, operands, ",", [&](const Defined& item) { list += item.constant; });
    tensor = constant_tensor(builder_, own, list + ']');
  } else if (node.op == "prim::GetAttr" && reads_constants && operands.size() == 1 &&
             member != nullptr) {
    const std::string_view path = builder_.copy(concat(operands[0].constant, '.', *member));
    if (own.spelling.starts_with("__torch__.")) {
      tensor = text_tensor(builder_, constant = path);
    } else if (!own.known() || !own.dims.empty()) {
      tensor = tensor_without_values(builder_, own);
    }
  }
  if (tensor == TensorId::none) return;
  node.kind = Node::Kind::constant;
  builder_[result].tensor = tensor;
}

NodeId Reader::add_node(GraphDraft& draft, const NodeLine& line) {
  std::vector<Defined> used;
  for (const std::string_view name : items_of(line.operands, ",")) used.push_back(use(draft, name));
  std::vector<Operand> operands;
  for (const Parameter& parameter : parameters_of(line.op, used.size()))
    operands.push_back({used[operands.size()].value, parameter.name});
  const std::vector<ValueId> results = define(draft, line.results, Value::Kind::result);
  Node node{.name = results.empty() ? "" : builder_[results[0]].name, .op = builder_.copy(line.op)};
  describe(node, line);
  if (results.size() == 1) fold_constant(node, line, used, results[0]);
  return draft.add_node(node, operands, results);
}

// Takes the text from the bracket with the inputs. False if it is cut off.
bool Reader::read_body(GraphDraft& draft, std::string_view header, unsigned depth) {
  if (depth > kMaxNesting)
    fail("blocks nest more than {} deep at line {}", kMaxNesting, lines_->number());
  const std::size_t header_line = lines_->number();
  header = with_continuation(trimmed(header));
  const auto inputs = take_bracketed(header, '(');
  if (!inputs) lines_->report_partly_read(header_line);
  define(draft, inputs.value_or(""), Value::Kind::input);

  NodeId last = NodeId::none;
  while (lines_->skip_to_graph_line(opens_graph)) {
    std::string_view line = trimmed(lines_->next());
    const std::size_t number = lines_->number();
    if (std::string_view rest = line;
        (consume(rest, "return") || consume(rest, "->")) && trimmed(rest).starts_with('(')) {
      const auto results = take_bracketed(rest = with_continuation(trimmed(rest)), '(');
      for (const std::string_view name : items_of(results.value_or(""), ","))
        draft.add_output(use(draft, name).value);
      return results.has_value();
    }
    if (starts_block(line) && last != NodeId::none) {
      const std::string_view name = take_word(line);
      GraphDraft block(builder_, name,
                       builder_[last].op == "prim::If" ? Graph::Role::branch : Graph::Role::body,
                       last);
      builder_.attach(name, block.id());
      const std::size_t outer = replaced_.size();
      const bool is_whole = read_body(block, line, depth + 1);
      for (; replaced_.size() > outer; replaced_.pop_back())
        names_[replaced_.back().first] = replaced_.back().second;
      block.finish();
      if (!is_whole) break;
    } else if (line.starts_with('#')) {
      lines_->drop();
    } else if (!line.starts_with('%') && !line.starts_with('=')) {
      lines_->reject();
    } else if (const auto node = NodeLine::parse(with_continuation(line))) {
      last = add_node(draft, *node);
      if (node->has_other_text) lines_->report_partly_read(number);
      if (is_digit(node->op.back())) lines_->state<Groups>()[node->op].push_back({last, depth + 1});
    } else {
      lines_->report_unreadable(number);
    }
  }
  return false;
}

void Reader::read_graph(std::string_view before, std::string_view header) {
  const std::size_t first_line = lines_->number();
  const std::string_view name = consume(before, "with ") ? take_until(before, " =") : "";
  Group group{NodeId::none, 0};
  if (std::vector<Group>& waiting = lines_->state<Groups>()[name]; !waiting.empty()) {
    group = waiting.back();
    waiting.pop_back();
    builder_[group.node].op = builder_.copy(name.substr(0, name.rfind('_')));
  } else {
    lines_->start_graph(header);
  }
  const bool is_entry = group.node == NodeId::none;
  GraphDraft draft(builder_, is_entry ? concat("graph", entries_++) : std::string(name),
                   is_entry ? Graph::Role::entry : Graph::Role::body, group.node);
  if (!is_entry) builder_.attach("Subgraph", draft.id());
  if (is_entry) log_.record_writer(draft.id(), *lines_);
  names_ = {};
  replaced_.clear();
  consume(header, "graph");
  if (!read_body(draft, header, group.depth)) lines_->report_cut_off(first_line);
  draft.finish();
}

Builder Reader::read() && {
  while ((lines_ = log_.next_writer()) != nullptr) {
    const std::string_view line = trimmed(lines_->next());
    if (const std::string_view opening = find_opening(line); !opening.empty()) {
      read_graph(line, opening);
    } else {
      if (line.starts_with("return (%"))
        lines_->report(lines_->number(), "ends a graph whose start is missing, so it is left out");
      lines_->drop();
    }
  }
  log_.describe_writers();
  if (entries_ == 0) fail("this TorchScript text holds no graph");
  builder_.info().format = "torchscript";
  return std::move(builder_);
}

}  // namespace

bool recognises(std::string_view text) {
  if (!contains_marker(text, "graph(")) return false;
  return std::ranges::any_of(
      lines_of(text), [&, has_bare_header = false](std::string_view line) mutable {
        const std::string_view opening = find_opening(line);
        has_bare_header = has_bare_header || !opening.empty();
        return opening.starts_with("graph(%") ||
               (has_bare_header && line.find(" = prim::") != std::string_view::npos);
      });
}

Builder read(const Text& text) { return Reader(text).read(); }

}  // namespace irlens::torchscript
