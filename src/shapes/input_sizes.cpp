#include "shapes/input_sizes.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/fail.h"
#include "base/strings.h"
#include "base/suggest.h"
#include "base/unicode.h"
#include "dialects/format_traits.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"

namespace irlens::shapes {
namespace {

// Exporters write these for any size, so two of them need not be equal.
bool is_anonymous(const Dim& dim) {
  if (dim.kind != Dim::Kind::symbol) return !dim.is_static();
  return dim.symbol.empty() || dim.symbol == "?" || dim.symbol == "None" || dim.symbol == "-1";
}

std::string anonymous_name(const Value& input, std::size_t axis) {
  std::string name(input.name);
  std::ranges::replace_if(name, [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
  return concat(name.empty() || is_digit(name[0]) ? "input_" : "", name, "_dim", axis);
}

void require_one_of(std::string_view name, const std::set<std::string, std::less<>>& known,
                    std::string_view owner_has, std::string_view what) {
  constexpr std::size_t kListed = 12;
  if (known.contains(name)) return;
  const std::vector<std::string_view> names(known.begin(), known.end());
  std::string advice = did_you_mean(name, names);
  if (advice.empty()) {
    std::vector<std::string> quoted(names.size());
    std::ranges::transform(names, quoted.begin(),
                           [](std::string_view each) { return in_quotes(each); });
    advice = names.empty() ? concat("there are no ", what, 's')
                           : concat("the ", what, "s are ", join_some(quoted, kListed));
  }
  fail("{} {} {}; {}", owner_has, what, in_quotes(name), advice);
}

// Callers of a TFLite signature know an input by a shorter name than its tensor has.
std::string_view signature_name(const Value& input) {
  const auto* role = find<std::string_view>(input.metadata, keys::kRole);
  constexpr std::string_view kPrefix = "signature ";
  return role != nullptr && role->starts_with(kPrefix) ? role->substr(kPrefix.size()) : input.name;
}

}  // namespace

bool is_invented_name(std::string_view name) {
  // Those of onnx.shape_inference, and of PyTorch's TorchScript exporter, as in `Addoutput_dim_1`.
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  return stem.size() < name.size() &&
         (stem == "unk__" || (stem.ends_with("_dim_") && is_capital(stem[0])));
}

void SizeNames::add_inputs(const Model& model) {
  for (const GraphId entry : model.entry_graphs()) {
    for (const Port& port : ports_of(model, entry, true)) {
      inputs.emplace(model[port.value].name);
      inputs.emplace(signature_name(model[port.value]));
    }
  }
}

void SizeNames::require_all(const LoadOptions& options, std::string_view owner_has) const {
  for (const auto& [name, entries] : options.input_shapes)
    require_one_of(name, inputs, owner_has, "input");
  for (const auto& [name, number] : options.dims) {
    if (symbols.empty() && has_nameless_sizes)
      fail("{} symbolic size {}; {}", owner_has, in_quotes(name), kNoShapeRules);
    require_one_of(name, symbols, owner_has, "symbolic size");
  }
}

std::vector<GivenShape> given_shapes(const Model& model, const LoadOptions& options) {
  std::vector<GivenShape> all;
  for (const GraphId entry : model.entry_graphs()) {
    for (const Port& port : ports_of(model, entry, true)) {
      const Value& input = model[port.value];
      auto given = options.input_shapes.find(std::string(input.name));
      if (given == options.input_shapes.end())
        given = options.input_shapes.find(std::string(signature_name(input)));
      if (given == options.input_shapes.end()) continue;
      const auto& [name, entries] = *given;
      const Type& type = type_of(model, port);
      if (type.ranked && type.dims.size() != entries.size()) {
        fail("the input {} is {}, so its shape needs {}, not {}", in_quotes(name), to_string(type),
             counted(type.dims.size(), "size"), entries.size());
      }
      all.push_back({port, &entries});
    }
  }
  return all;
}

InputSizes::InputSizes(const Model& model, const LoadOptions& options, SymbolTable& table)
    : model_(model),
      options_(options),
      table_(table),
      has_expressions_(!traits_of(model).symbols_are_plain_names),
      bindings_(options.dims.begin(), options.dims.end()) {
  for (const GraphId entry : model.entry_graphs()) {
    for (const Port& port : ports_of(model, entry, true)) {
      for (const Dim& dim : type_of(model, port).dims) {
        if (dim.kind == Dim::Kind::symbol) input_texts_.insert(dim.symbol);
      }
    }
  }
  for (const GivenShape& given : given_shapes(model, options)) set_shape(given);
}

void InputSizes::set_shape(const GivenShape& given) {
  given_shapes_[given.input.value] = given.entries;
  const Value& input = model_[given.input.value];
  const Type& type = type_of(model_, given.input);
  for (std::size_t axis = 0; axis < type.dims.size(); ++axis) {
    const Dim& dim = type.dims[axis];
    const std::string& entry = (*given.entries)[axis];
    const std::optional<std::int64_t> number = parse_number<std::int64_t>(entry);
    if (dim.is_static()) {
      overrides_file_ = overrides_file_ || number != dim.size;
    } else if (number) {
      bind_implied(input.name,
                   is_anonymous(dim) ? anonymous_name(input, axis) : std::string(dim.symbol),
                   *number);
    } else if (!is_anonymous(dim) && dim.symbol != entry) {
      overrides_file_ = true;
    }
  }
}

// The other inputs that have this symbol get the same size.
void InputSizes::bind_implied(std::string_view input, std::string_view symbol,
                              std::int64_t number) {
  const auto [bound, is_new] = bindings_.emplace(symbol, number);
  if (bound->second == number) return;
  if (options_.dims.contains(bound->first)) {
    fail("the shape of {} makes {} {}, but it is also given as {}", in_quotes(input),
         in_quotes(symbol), number, bound->second);
  }
  // ONNX does not enforce that sizes of one name are equal.
  overrides_file_ = true;
}

Size InputSizes::named(std::string_view name, SymbolKind kind) {
  names_.emplace(name);
  const auto bound = bindings_.find(name);
  return bound != bindings_.end() ? bound->second : table_.symbol(name, kind);
}

// In ONNX a name is free text. It is taken for an expression only if it is clearly one.
Size InputSizes::input_size(std::string_view text) {
  if (!bindings_.contains(text) &&
      (has_expressions_ || text.find_first_of("+*/") != std::string_view::npos ||
       text.find(" - ") != std::string_view::npos)) {
    const Size parsed = parse_size(
        text, [&](std::string_view name) { return named(name, SymbolKind::input_size); });
    if (parsed.is_known() || has_expressions_) return parsed;
  }
  return named(text, SymbolKind::input_size);
}

std::optional<Sizes> InputSizes::of(const Port& input) {
  const Type& type = type_of(model_, input);
  Sizes sizes;
  for (const Dim& dim : type.dims) {
    if (is_anonymous(dim)) {
      sizes.push_back(
          named(anonymous_name(model_[input.value], sizes.size()), SymbolKind::input_size));
    } else {
      sizes.push_back(dim.is_static() ? dim.size : input_size(dim.symbol));
    }
  }
  const auto given = given_shapes_.find(input.value);
  if (given == given_shapes_.end())
    return type.ranked ? std::optional(std::move(sizes)) : std::nullopt;
  sizes.clear();
  for (const std::string& entry : *given->second) {
    sizes.push_back(parse_size(
        entry, [&](std::string_view name) { return named(name, SymbolKind::input_size); }));
    if (!sizes.back().is_known() || sizes.back().number().value_or(0) < 0) {
      fail("{} in the shape of {} is no size; write a whole number or a name", in_quotes(entry),
           in_quotes(model_[input.value].name));
    }
  }
  return sizes;
}

Size InputSizes::inner_size(std::string_view text) {
  if (input_texts_.contains(text)) return input_size(text);
  if (is_anonymous(Dim::named(text)) || is_invented_name(text)) return {};
  const auto symbol = [&](std::string_view name) { return named(name, SymbolKind::data_size); };
  const Size parsed = parse_size(text, symbol);
  return parsed.is_known() || has_expressions_ ? parsed : symbol(text);
}

}  // namespace irlens::shapes
