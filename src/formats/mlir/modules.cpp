#include "formats/mlir/modules.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/mlir/graph_reader.h"
#include "formats/mlir/tokens.h"
#include "model/attribute_lookup.h"
#include "model/metadata_keys.h"

namespace irlens::mlir {
namespace {

std::string_view last_part(std::string_view name) { return name.substr(name.rfind('.') + 1); }

std::string_view symbol_token(const Header& header) {
  const auto found =
      std::ranges::find_if(header.rest, [](std::string_view token) { return token[0] == '@'; });
  return found == header.rest.end() ? "" : *found;
}

// In any dialect: a symbol that is followed by its arguments, or that has a `function_type`.
bool is_function(const Operation& operation) {
  if (operation.regions.size() != 1 || operation.regions[0].blocks.empty() ||
      !operation.results.empty())
    return false;
  const std::string_view last = last_part(operation.name);
  if (last == "func" || last == "func_v1" || last == "initializer") return true;
  const Header header(operation);
  const auto has = [&](std::string_view key) {
    return std::ranges::any_of(header.dictionaries, [&](std::string_view text) {
      return text.find(key) != std::string_view::npos;
    });
  };
  if (operation.is_generic) return has("function_type") && has("sym_name");
  const auto symbol = std::ranges::find(header.rest, symbol_token(header));
  return symbol != header.rest.end() && symbol + 1 != header.rest.end() && symbol[1][0] == '(' &&
         symbol[1].data() == symbol->data() + symbol->size();
}

struct Function {
  const Operation* operation = nullptr;
  std::size_t table = 0;  // The module that it is in.
  std::string name;
  bool is_public = true;
  AttributeList attributes;
  GraphId graph = GraphId::none;
};

class ModuleReader {
 public:
  ModuleReader(Builder& builder, Document& document, const Backing& backing,
               std::set<std::string>& names)
      : context_(builder, document, backing),
        builder_(builder),
        document_(document),
        names_(names) {}
  void read();

 private:
  std::vector<Operation> take_functions(std::span<const Operation> operations, std::size_t table,
                                        bool is_outermost);
  void add_function(const Operation& operation, std::size_t table);
  void add_port_attributes(Function& function, std::string_view kind, std::size_t place,
                           Attributes entries);
  void read_function(Function& function);
  std::string unused_name(const std::string& name);
  const Function* function_named(const std::string& name, std::size_t table) const;
  void link(GraphId module_graph);

  Context context_;
  Builder& builder_;
  Document& document_;
  std::set<std::string>& names_;
  std::vector<Function> functions_;
  std::multimap<std::string, std::size_t> by_name_;
  std::size_t tables_ = 0;
  AttributeList module_attributes_;
  std::vector<std::size_t> tables_of_references_;
  // The operations that hold functions, without those.
  std::deque<std::vector<Operation>> kept_operations_;
  std::deque<Block> kept_blocks_;
  std::deque<Region> kept_regions_;
};

void ModuleReader::add_port_attributes(Function& function, std::string_view kind, std::size_t place,
                                       Attributes entries) {
  for (const Attribute& entry : entries)
    function.attributes.push_back(
        {context_.attributes.interned(concat(kind, place, ' ', entry.name)), entry.value});
}

void ModuleReader::add_function(const Operation& operation, std::size_t table) {
  const Header header(operation);
  Function function{
      &operation, table, string_value(symbol_token(header)),
      std::ranges::count(header.rest, "private") + std::ranges::count(header.rest, "nested") == 0};
  AttributeList all;
  for (const std::string_view dictionary : header.dictionaries)
    context_.attributes.add_entries(all, dictionary);
  for (const auto& [key, value] : header.named) context_.attributes.add_entry(all, key, value);
  const auto add_dictionary = [&](std::string_view kind, std::size_t place, std::string_view text) {
    AttributeList entries;
    context_.attributes.add_entries(entries, text);
    add_port_attributes(function, kind, place, entries);
  };
  for (std::size_t i = 0; i < header.mentions.size(); ++i)
    add_dictionary("arg", i, Argument(header.mentions[i].after).dictionary);
  if (!operation.is_generic && header.types.size() > 1 && header.types[1][0] == '(') {
    for (std::size_t place = 0;
         const std::string_view result : comma_separated(contents_of(header.types[1]))) {
      const std::string_view last = tokens_of(result).back();
      add_dictionary("result", place++, last[0] == '{' ? contents_of(last) : "");
    }
  }
  for (const Attribute& each : all) {
    if (each.name == "sym_name") {
      function.name = text_in(each.value).value_or("");
    } else if (each.name == "sym_visibility") {
      function.is_public =
          is_one_of(text_in(each.value).value_or(""), "public") || text_in(each.value) == "";
    } else if (const List* list = each.value.as<List>();
               list != nullptr && (each.name == "arg_attrs" || each.name == "res_attrs")) {
      for (std::size_t i = 0; i < list->items.size(); ++i)
        add_port_attributes(
            function, each.name[0] == 'a' ? "arg" : "result", i,
            list->items[i].as<Map>() != nullptr ? list->items[i].as<Map>()->entries : Attributes());
    } else if (each.name != "function_type" && each.name != "type") {
      function.attributes.push_back(each);
    }
  }
  std::ranges::stable_sort(function.attributes, {}, &Attribute::name);
  if (function.name.empty()) {
    function.name = last_part(operation.name);
    function.is_public = false;
  }
  functions_.push_back(std::move(function));
}

// Gives the other operations. An outermost module is no node, and any other stays one.
std::vector<Operation> ModuleReader::take_functions(std::span<const Operation> operations,
                                                    std::size_t table, bool is_outermost) {
  std::vector<Operation> others;
  for (const Operation& operation : operations) {
    if (is_function(operation)) {
      add_function(operation, table);
      continue;
    }
    const bool is_module = operation.name == "builtin.module" || operation.name == "module";
    if (!operation.results.empty() || (operation.regions.empty() && !is_module) ||
        (!operation.regions.empty() &&
         (operation.regions.size() > 1 || operation.regions[0].blocks.size() > 1))) {
      others.push_back(operation);
      continue;
    }
    const auto blocks =
        operation.regions.empty() ? std::span<const Block>() : operation.regions[0].blocks;
    std::vector<Operation> inner =
        take_functions(blocks.empty() ? std::span<const Operation>() : blocks[0].operations,
                       ++tables_, is_outermost && is_module);
    if (is_outermost && is_module) {
      for (const std::string_view dictionary : Header(operation).dictionaries)
        context_.attributes.add_entries(module_attributes_, dictionary);
      others.insert(others.end(), inner.begin(), inner.end());
    } else if (others.push_back(operation); !blocks.empty()) {
      const Block& block = kept_blocks_.emplace_back(Block{
          blocks[0].label, blocks[0].arguments, kept_operations_.emplace_back(std::move(inner))});
      others.back().regions = {
          &kept_regions_.emplace_back(Region{operation.regions[0].before, {&block, 1}}), 1};
    }
  }
  return others;
}

std::string ModuleReader::unused_name(const std::string& name) {
  std::string own = name;
  if (names_.contains(own)) own = concat(name, '#', names_.size());
  names_.insert(own);
  return own;
}

void ModuleReader::read_function(Function& function) {
  const Operation& operation = *function.operation;
  GraphDraft draft(builder_, unused_name(function.name));
  GraphReader reader(context_);
  std::vector<GraphReader::Parameter> parameters;
  for (const Mention& mention : Header(operation).mentions) {
    const Argument argument(mention.after);
    parameters.push_back({mention.name, context_.types.of(argument.type), argument.location});
  }
  reader.read(draft, operation.regions[0].blocks, parameters);
  function.graph = draft.finish();
  builder_[function.graph].attributes = builder_.copy(function.attributes);
  tables_of_references_.resize(context_.references.size(), function.table);
}

// In the caller's own module, or else the only one of that name.
const Function* ModuleReader::function_named(const std::string& name, std::size_t table) const {
  constexpr int kMostNamesakes = 1000;
  const auto [first, end] = by_name_.equal_range(name);
  int seen = 0;
  for (auto entry = first; entry != end && seen < kMostNamesakes; ++entry, ++seen) {
    if (functions_[entry->second].table == table) return &functions_[entry->second];
  }
  return seen == 1 ? &functions_[first->second] : nullptr;
}

void ModuleReader::link(GraphId module_graph) {
  // A global that nothing can change is a weight of each function that loads it.
  std::map<std::string, TensorId> weights;
  for (const Node& node :
       module_graph == GraphId::none ? std::span<const Node>() : builder_.model().nodes()) {
    if (node.graph != module_graph || last_part(node.op) != "global") continue;
    const auto* syntax = find<Verbatim>(node.attributes, "syntax");
    const std::vector<std::string_view> words = tokens_of(syntax != nullptr ? syntax->text : "");
    const auto symbol =
        std::ranges::find_if(words, [](std::string_view word) { return word[0] == '@'; });
    const auto* named = find<std::string_view>(node.attributes, "sym_name");
    const bool may_change = std::ranges::count(words, "mutable") != 0 ||
                            entry_named(node.attributes, "is_mutable") != nullptr ||
                            node.op == "memref.global";
    const auto* tensor =
        find<TensorId>(node.attributes, named != nullptr ? "initial_value" : "value");
    const bool is_parameter = std::ranges::any_of(words, [](std::string_view word) {
      return word.find(".parameter.named<") != std::string_view::npos;
    });
    if (!may_change && (tensor != nullptr || is_parameter) &&
        (named != nullptr || symbol != words.end()))
      weights[named != nullptr ? std::string(*named) : string_value(*symbol)] =
          tensor != nullptr ? *tensor : TensorId::none;
  }
  // Functions that all call each other still need a way in.
  std::set<const Function*> called;
  for (std::size_t i = 0; i < context_.references.size(); ++i)
    called.insert(function_named(context_.references[i].second, tables_of_references_[i]));
  called.erase(nullptr);
  const Function* way_in = called.size() == functions_.size() ? functions_.data() : nullptr;
  for (std::size_t i = 0; i < context_.references.size(); ++i) {
    const auto& [id, name] = context_.references[i];
    Node& node = builder_[id];
    if (const auto weight = weights.find(name);
        weight != weights.end() && node.outputs.size() == 1 && node.inputs.empty()) {
      if (weight->second == TensorId::none)
        weight->second = builder_.add(Tensor{builder_[node.outputs[0]].type},
                                      TensorData::absent(MissingCause::not_in_text));
      node.kind = Node::Kind::constant;
      builder_[node.outputs[0]].tensor = weight->second;
      builder_.extend(builder_[node.outputs[0]].metadata, keys::kRole,
                      builder_.copy(concat("parameter ", name)));
    } else if (const Function* callee = function_named(name, tables_of_references_[i]);
               callee != nullptr && callee != way_in && callee->graph != node.graph &&
               node.subgraphs.empty()) {
      builder_.attach(id, "callee", callee->graph);
      if (std::exchange(builder_[callee->graph].role, Graph::Role::function) !=
          Graph::Role::function)
        builder_.extend(builder_[callee->graph].metadata, keys::kSharedBody, true);
    }
  }
}

void ModuleReader::read() {
  const std::vector<Operation> others = take_functions(document_.operations, 0, true);
  // The first graph is the one that commands show.
  std::ranges::stable_sort(functions_, {}, [](const Function& function) {
    const bool is_main =
        function.name == "main" || function.name == "forward" || function.name == "main$async";
    return std::tuple(!is_main, function.table > 1, !function.is_public);
  });
  for (std::size_t i = 0; i < functions_.size(); ++i) {
    if (last_part(functions_[i].operation->name) != "initializer")
      by_name_.emplace(functions_[i].name, i);
  }
  std::erase_if(module_attributes_, [](const Attribute& each) { return each.name == "sym_name"; });
  if (!functions_.empty()) {
    for (const Attribute& each : module_attributes_)
      functions_[0].attributes.push_back({builder_.copy(concat("module ", each.name)), each.value});
  }
  for (Function& function : functions_) read_function(function);
  GraphId module_graph = GraphId::none;
  if (!others.empty()) {
    GraphDraft draft(builder_, unused_name("module"));
    const Block block{.operations = others};
    GraphReader(context_).read(draft, {&block, 1}, {});
    module_graph = draft.finish();
    tables_of_references_.resize(context_.references.size(), 0);
  }
  link(module_graph);
}

// A module that is printed after another defines the same aliases again, before it or after it.
std::size_t start_of_second_printout(std::string_view text) {
  std::unordered_set<std::string_view> aliases;
  for (std::size_t at = 0, last = 0; at < text.size(); last = at, at = text.find("\n#", at + 1)) {
    const std::size_t start = text[at] == '\n' ? at + 1 : at;
    std::string_view line = text.substr(start, 256);
    const std::string_view name = take_until(line, " ");
    if (!name.starts_with('#') || !line.starts_with("= ") || aliases.insert(name).second) continue;
    const std::size_t module = text.substr(last, at - last).rfind("\nmodule");
    return module == std::string_view::npos ? start : last + module + 1;
  }
  return text.size();
}

// Test files are split at lines of `// -----`.
std::string_view take_test_part(std::string_view& text) {
  constexpr std::string_view kSplitter = "\n// -----";
  for (std::size_t at = 0; (at = text.find(kSplitter, at)) != std::string_view::npos; ++at) {
    std::string_view rest = text.substr(at + kSplitter.size());
    if (!trimmed(take_until(rest, "\n")).empty()) continue;
    return std::exchange(text, rest).substr(0, at + 1);
  }
  return std::exchange(text, {});
}

}  // namespace

void read_modules(Builder& builder, const Backing& backing, std::size_t first_line) {
  constexpr std::size_t kMostFaults = 20;
  builder.info().format = "mlir";
  builder.limit_memory_for(backing.text.size());
  std::set<std::string> names;
  std::size_t faults = 0;
  for (std::string_view rest = backing.text, part; !rest.empty() || !part.empty();) {
    if (part.empty()) part = take_test_part(rest);
    Document document;
    const std::size_t end = start_of_second_printout(part);
    parse(document, std::exchange(part, part.substr(end)).substr(0, end));
    for (const auto& [place, what] : document.faults) {
      if (++faults > kMostFaults) break;
      builder.warn_incomplete(concat(
          "line ",
          first_line + static_cast<std::size_t>(std::count(backing.text.data(), place, '\n')), ": ",
          what));
    }
    if (builder.model().nodes().empty())
      builder.reserve(document.operation_count, document.operation_count * 9 / 8);
    ModuleReader(builder, document, backing, names).read();
  }
  // A module may be empty.
  if (builder.model().graphs().empty()) GraphDraft(builder, "module").finish();
}

}  // namespace irlens::mlir
