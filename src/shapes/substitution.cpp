#include "shapes/substitution.h"

#include <algorithm>
#include <unordered_map>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "model/attribute_lookup.h"
#include "model/builder.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"

namespace irlens::shapes {
namespace {

// What the shape of an input says about one of the file's expressions.
struct Equation {
  std::string_view input;
  std::string_view expression;
  std::int64_t number = 0;
};

class Substitution {
 public:
  Substitution(Model model, const LoadOptions& options, SizeNames& names)
      : builder_(std::move(model)),
        model_(builder_.model()),
        names_(names),
        bindings_(options.dims.begin(), options.dims.end()) {
    std::vector<Equation> equations;
    for (const GivenShape& given : given_shapes(model_, options)) add_equations(given, equations);
    solve(std::move(equations));
  }

  Model run() &&;

 private:
  struct Evaluated {
    Size size;
    std::vector<std::string_view> symbols;
    bool has_bound_symbol = false;
  };

  Evaluated evaluate(std::string_view text);
  void add_equations(const GivenShape& given, std::vector<Equation>& equations);
  bool settle(const Equation& equation);
  void solve(std::vector<Equation> equations);
  void apply_ranges(Graph& graph);
  Dim bound(const Dim& dim);
  Type bound(Type type);

  Builder builder_;
  const Model& model_;
  SizeNames& names_;
  SymbolTable table_;
  InputSizes::Bindings bindings_;
  std::unordered_map<std::string_view, Dim> dims_by_text_;
};

Substitution::Evaluated Substitution::evaluate(std::string_view text) {
  Evaluated result;
  result.size = parse_size(text, [&](std::string_view name) {
    result.symbols.push_back(name);
    const auto found = bindings_.find(name);
    // PyTorch's `u0` may be any element of a tensor, so nothing is assumed about a symbol's sign.
    if (found == bindings_.end()) return table_.symbol(name, SymbolKind::element);
    result.has_bound_symbol = true;
    return Size(found->second);
  });
  return result;
}

void Substitution::add_equations(const GivenShape& given, std::vector<Equation>& equations) {
  const std::string_view name = model_[given.input.value].name;
  const Type& type = type_of(model_, given.input);
  const auto refuse = [&](std::string_view why) {
    fail("the input {} is {}, and cannot be made [{}]: {}", in_quotes(name), to_string(type),
         join(*given.entries, ","), why);
  };
  if (!type.ranked) refuse(kNoShapeRules);
  for (std::size_t axis = 0; axis < type.dims.size(); ++axis) {
    const Dim& dim = type.dims[axis];
    const std::string& entry = (*given.entries)[axis];
    const Evaluated wanted = evaluate(entry);
    names_.symbols.insert(wanted.symbols.begin(), wanted.symbols.end());
    const std::int64_t number = wanted.size.number().value_or(-1);
    const Size stated = dim.is_static() ? dim.size : evaluate(dim.symbol).size;
    if (stated.is(wanted.size)) continue;
    if (dim.is_static()) refuse(concat("axis ", axis, " is fixed; export the model again"));
    if (evaluate(dim.symbol).symbols.empty()) refuse(kNoShapeRules);
    if (number < 0) refuse(concat("write a whole number or ", dim.symbol, " for axis ", axis));
    equations.push_back({name, dim.symbol, number});
  }
}

// Returns false if more symbols have to be bound first.
bool Substitution::settle(const Equation& equation) {
  const Size size = evaluate(equation.expression).size;
  if (size.number()) {
    if (size.is(equation.number)) return true;
    fail("the shape of {} makes {} {}, but the other sizes make it {}", in_quotes(equation.input),
         in_quotes(equation.expression), equation.number, size.constant());
  }
  const std::vector<std::string> symbols = symbols_in(size);
  if (symbols.size() != 1) return false;
  const Size factor = content_of(size - size.constant());
  if (!size.is(factor * table_.find(symbols[0]) + size.constant())) return false;
  const Size rest = Size(equation.number) - size.constant();
  if (!floor_mod(rest, factor).is(0) || rest.number().value_or(-1) < 0) {
    fail("the input {} has the size {}, which cannot be {}", in_quotes(equation.input),
         equation.expression, equation.number);
  }
  bindings_.emplace(symbols[0], floor_div(rest, factor).constant());
  return true;
}

void Substitution::solve(std::vector<Equation> equations) {
  while (!equations.empty()) {
    if (std::erase_if(equations, [&](const Equation& each) { return settle(each); }) > 0) continue;
    fail("the input {} has the size {}, which irlens cannot solve; give its symbols numbers",
         in_quotes(equations[0].input), equations[0].expression);
  }
}

// The file's expressions hold only inside these ranges, even where PyTorch lets 0 or 1 pass.
void Substitution::apply_ranges(Graph& graph) {
  const Map* ranges = find<Map>(graph.metadata, keys::kSymbols);
  if (ranges == nullptr) return;
  std::vector<Attribute> open;
  for (const Attribute& range : ranges->entries) {
    const Evaluated size = evaluate(range.name);
    const auto limits = list_items({&range, 1}, range.name);
    if (!size.has_bound_symbol || !size.size.number() || limits.size() != 2) {
      open.push_back(range);
      continue;
    }
    const auto* low = limits[0].as<std::int64_t>();
    const auto* high = limits[1].as<std::int64_t>();
    const std::int64_t number = size.size.constant();
    if ((low == nullptr || number >= *low) && (high == nullptr || number <= *high)) continue;
    fail("{} would be {}, but the program's range constraints allow it only{}{}", range.name,
         number, low != nullptr ? concat(" from ", *low) : "",
         high != nullptr ? concat(" up to ", *high) : "");
  }
  std::vector<Attribute> metadata;
  for (const Attribute& entry : graph.metadata) {
    if (entry.name != keys::kSymbols) {
      metadata.push_back(entry);
    } else if (!open.empty()) {
      metadata.push_back({entry.name, Map{builder_.copy(open)}});
    }
  }
  graph.metadata = builder_.copy(metadata);
}

// An expression that cannot be worked out stays as the file has it.
Dim Substitution::bound(const Dim& dim) {
  if (dim.kind != Dim::Kind::symbol) return dim;
  const auto [found, is_new] = dims_by_text_.try_emplace(dim.symbol, dim);
  if (!is_new) return found->second;
  const auto [size, symbols, has_bound_symbol] = evaluate(dim.symbol);
  names_.symbols.insert(symbols.begin(), symbols.end());
  if (!has_bound_symbol || !size.is_known()) return dim;
  if (size.number().value_or(0) < 0)
    fail("with those numbers, the size {} would be {}", dim.symbol, size.constant());
  return found->second =
             size.number() ? Dim::of(size.constant()) : Dim::named(builder_.copy(to_string(size)));
}

Type Substitution::bound(Type type) {
  if (!std::ranges::all_of(type.dims, &Dim::is_static)) {
    std::vector<Dim> dims(type.dims.begin(), type.dims.end());
    for (Dim& dim : dims) dim = bound(dim);
    type.dims = builder_.copy(dims);
  }
  std::vector<Type> children(type.children.begin(), type.children.end());
  for (Type& child : children) child = bound(child);
  type.children = builder_.copy(children);
  return type;
}

// The results are not marked as inferred: they are what the file states, for these numbers.
Model Substitution::run() && {
  for (const GraphId id : graph_ids(model_)) {
    Graph& graph = builder_[id];
    apply_ranges(graph);
    for (std::span<const Port>* ports : {&graph.inputs, &graph.outputs}) {
      std::vector<Port> updated(ports->begin(), ports->end());
      for (Port& port : updated) port.type = bound(port.type);
      *ports = builder_.copy(updated);
    }
  }
  for (const ValueId id : value_ids(model_)) {
    builder_[id].type = bound(model_[id].type);
    const Value& value = model_[id];
    names_.has_nameless_sizes = names_.has_nameless_sizes ||
                                (value.kind == Value::Kind::input &&
                                 std::ranges::any_of(value.type.dims, [&](const Dim& dim) {
                                   return !dim.is_static() && evaluate(dim.symbol).symbols.empty();
                                 }));
  }
  return std::move(builder_).finish_types();
}

}  // namespace

Model with_numbers_substituted(Model model, const LoadOptions& options, SizeNames& names) {
  return Substitution(std::move(model), options, names).run();
}

}  // namespace irlens::shapes
