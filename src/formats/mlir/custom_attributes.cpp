#include <algorithm>

#include "base/strings.h"
#include "formats/mlir/custom_forms.h"
#include "formats/mlir/tokens.h"
#include "formats/support/graph_draft.h"

namespace irlens::mlir {
namespace {

struct Renaming {
  std::string_view written;
  std::string_view name;
  std::string_view ops;
};

// StableHLO and MHLO.
constexpr Renaming kRenamings[] = {
    {"dims", "broadcast_dimensions", "broadcast_in_dim dynamic_broadcast_in_dim"},
    {"dims", "permutation", "transpose"},
    {"dims", "dimensions", "reverse"},
    {"dim", "iota_dimension", "dynamic_iota iota"},
    {"dim", "dimension", "concatenate get_dimension_size set_dimension_size"},
    {"sizes", "slice_sizes", "dynamic_slice"},
    {"sizes", "broadcast_sizes", "broadcast"},
    {"low", "edge_padding_low", "pad"},
    {"high", "edge_padding_high", "pad"},
    {"interior", "interior_padding", "pad"},
    {"precision", "precision_config", "dot dot_general"},
    {"type", "fft_type", "fft"},
    {"length", "fft_length", "fft"},
    {"algorithm", "rng_algorithm", "rng_bit_generator"},
    {"distribution", "rng_distribution", "rng"},
    {"stride", "window_strides", "convolution dynamic_conv"},
    {"pad", "padding", "convolution dynamic_conv"},
    {"lhs_dilate", "lhs_dilation", "convolution dynamic_conv"},
    {"rhs_dilate", "rhs_dilation", "convolution dynamic_conv"},
    {"reverse", "window_reversal", "convolution dynamic_conv"},
};

// The names of the words, numbers, strings and symbols that stand alone, in their order.
constexpr std::pair<std::string_view, std::string_view> kPositionalNames[] = {
    {"mhlo.compare stablehlo.compare", "comparison_direction compare_type"},
    {"arith.cmpf arith.cmpi llvm.fcmp llvm.icmp", "predicate"},
    {"mhlo.custom_call stablehlo.custom_call", "call_target_name"},
    {"stablehlo.composite torch.operator", "name"},
    {"func.call llvm.call tt.call util.call vm.call", "callee"},
    {"arith.constant torch.constant.bool torch.constant.device torch.constant.float "
     "torch.constant.int torch.constant.str",
     "value"},
    {"tt.get_num_programs tt.get_program_id", "axis"},
    {"linalg.index", "dim"},
    {"memref.get_global ml_program.global_load ml_program.global_load_const util.global.load "
     "util.global.address util.global.store",
     "global"},
};

class AttributeCollector {
 public:
  AttributeCollector(const Operation& operation, AttributeReader& reader, Aliases& aliases,
                     Builder& builder)
      : operation_(operation), reader_(reader), aliases_(aliases), builder_(builder) {
    std::string_view name = operation.name;
    if (const std::string_view dialect = take_until(name, ".");
        dialect == "stablehlo" || dialect == "mhlo")
      hlo_name_ = name;
  }

  AttributeList collect(const Header& header) &&;

 private:
  void add_named(std::string_view key, std::string_view value);
  void add_dictionary(std::string_view text);
  void add_convolution_axes(std::string_view text);
  void add_slice(std::string_view ranges);
  bool add_positional(std::string_view token, std::string_view& names, const Header& header);
  std::string syntax_of(std::string_view token, unsigned depth);

  const Operation& operation_;
  AttributeReader& reader_;
  Aliases& aliases_;
  Builder& builder_;
  std::string_view hlo_name_;
  AttributeList found_;
};

// `[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]`
void AttributeCollector::add_convolution_axes(std::string_view text) {
  if (peek_token(text) == "raw") return add_dictionary(text.substr(text.find("raw") + 3));
  constexpr std::string_view kNames[][3] = {
      {"input_batch_dimension", "input_feature_dimension", "input_spatial_dimensions"},
      {"kernel_input_feature_dimension", "kernel_output_feature_dimension",
       "kernel_spatial_dimensions"},
      {"output_batch_dimension", "output_feature_dimension", "output_spatial_dimensions"}};
  for (const auto& [first, second, spatial] : kNames) {
    take_until(text, "[");
    const std::vector<std::string_view> labels = comma_separated(take_until(text, "]"));
    const auto place = [&](std::string_view label) {
      return static_cast<std::int64_t>(std::ranges::find(labels, label) - labels.begin());
    };
    const bool is_kernel = first.starts_with("kernel");
    std::vector<std::int64_t> axes;
    while (axes.size() < 10 && place(concat(axes.size())) < std::ssize(labels))
      axes.push_back(place(concat(axes.size())));
    found_.insert(found_.end(), {{first, place(is_kernel ? "i" : "b")},
                                 {second, place(is_kernel ? "o" : "f")},
                                 {spatial, integer_list(builder_, axes)}});
  }
}

// `0:2, 0:32:2`
void AttributeCollector::add_slice(std::string_view ranges) {
  std::array<std::vector<std::int64_t>, 3> columns;
  for (std::string_view range : comma_separated(ranges)) {
    for (auto& column : columns)
      column.push_back(parse_number<std::int64_t>(trimmed(take_until(range, ":"))).value_or(1));
  }
  found_.insert(found_.end(), {{"start_indices", integer_list(builder_, columns[0])},
                               {"limit_indices", integer_list(builder_, columns[1])},
                               {"strides", integer_list(builder_, columns[2])}});
}

void AttributeCollector::add_named(std::string_view key, std::string_view value) {
  if (hlo_name_.empty())
    return reader_.add_entry(found_,
                             key.starts_with("torch.onnx.") && key != "torch.onnx.value"
                                 ? key.substr(key.rfind('.') + 1)
                                 : key,
                             value);
  const std::string_view own = aliases_.resolved(value);
  if (key == "dim_numbers" || head_of(own).ends_with(".conv"))
    return add_convolution_axes(key == "dim_numbers" ? own : contents_of(own));
  if (key == "window" && !contents_of(value).starts_with("window"))
    return add_dictionary(contents_of(value));
  if (key == "batching_dims" || key == "contracting_dims") {
    const std::vector<std::string_view> sides = tokens_of(value);
    for (const auto& [side, list] : {std::pair("lhs_", sides.front()), {"rhs_", sides.back()}})
      reader_.add_entry(found_, concat(side, key.substr(0, key.find('_')), "_dimensions"), list);
    return;
  }
  const auto* renaming = std::ranges::find_if(kRenamings, [&](const Renaming& row) {
    return row.written == key && is_one_of(hlo_name_, row.ops);
  });
  reader_.add_entry(found_, renaming == std::end(kRenamings) ? key : renaming->name, value);
  // The generic form has its pairs in one tensor.
  if (const List* pairs = found_.empty() || found_.back().name != "padding"
                              ? nullptr
                              : found_.back().value.as<List>()) {
    std::vector<AttributeValue> flat;
    for (const AttributeValue& item : pairs->items)
      std::ranges::copy(item.as<List>() != nullptr ? item.as<List>()->items : std::span(&item, 1),
                        std::back_inserter(flat));
    found_.back().value = List{builder_.copy(flat)};
  }
}

void AttributeCollector::add_dictionary(std::string_view text) {
  for (std::string_view entry : comma_separated(text)) {
    const std::string_view key = take_token(entry);
    std::string_view value = entry;
    const bool has_value = take_token(value) == "=";
    // Only the generic form has this, which says which operands are in which group.
    if (key == "operandSegmentSizes" || key == "operand_segment_sizes" ||
        key == "linalg.memoized_indexing_maps")
      continue;
    if (key == "window" && !peek_token(value).starts_with('{')) {
      reader_.add_entry(found_, key, trimmed(value));
    } else {
      add_named(string_value(key), trimmed(has_value ? value : entry));
    }
  }
}

bool AttributeCollector::add_positional(std::string_view token, std::string_view& names,
                                        const Header& header) {
  // `torch.vtensor.literal(dense<1> : tensor<i64>)`
  const std::string_view inner = token[0] == '(' ? contents_of(token) : token;
  if (const std::string_view head = head_of(peek_token(aliases_.resolved(inner)));
      head == "dense" || head == "dense_resource" || head == "sparse" || head == "opaque") {
    const bool has_type_next = token[0] != '(' && token[0] != '#' && header.types.size() > 1 &&
                               header.types[0].data() > token.data();
    const char* end = operation_.tail.data() + operation_.tail.size();
    std::string_view rest = token.data() >= operation_.tail.data()
                                ? std::string_view(token.data() + token.size(), end)
                                : "";
    const bool is_typed = has_type_next && take_token(rest) == ":";
    reader_.add_entry(found_, "value", is_typed ? spanning(token, take_token(rest)) : inner);
    return true;
  }
  if (token[0] == '[' && (hlo_name_ == "slice" || hlo_name_ == "get_tuple_element")) {
    hlo_name_ == "slice" ? add_slice(contents_of(token))
                         : reader_.add_entry(found_, "index", contents_of(token));
    return true;
  }
  if (names.empty() || token == "," || token == "immutable" ||
      std::string_view("%([").find(token[0]) != std::string_view::npos)
    return false;
  const std::string_view name = take_until(names, " ");
  const bool is_typed = name == "value" && header.types.size() == 2;
  if (name == "call_target_name") {
    found_.push_back({name, builder_.copy(string_value(token))});
  } else {
    reader_.add_entry(
        found_, name,
        is_typed && header.dictionaries.empty() && token.data() < header.types[1].data()
            ? spanning(token, header.types[1])
            : token);
  }
  return true;
}

// Without the types of the values that it names, which those have themselves.
std::string AttributeCollector::syntax_of(std::string_view token, unsigned depth) {
  if ((token[0] != '(' && token[0] != '[') || token.find('%') == std::string_view::npos ||
      depth > kMaxNesting)
    return token[0] == '^' ? "^" : aliases_.expanded(token);
  std::string text(1, token[0]);
  bool is_in_types = false;
  for (const std::string_view item : comma_separated(contents_of(token))) {
    if (is_in_types && is_type(peek_token(item))) continue;
    if (text.size() > 1) text += ", ";
    const std::vector<std::string_view> parts = tokens_of(item);
    is_in_types = false;
    for (std::size_t i = 0; i < parts.size() && !is_in_types; ++i) {
      is_in_types = parts[i] == ":" && i > 0 && parts[i - 1][0] == '%' && i + 1 < parts.size() &&
                    is_type(parts[i + 1]);
      if (!is_in_types) append(text, i > 0 ? " " : "", syntax_of(parts[i], depth + 1));
    }
  }
  return text + token.back();
}

AttributeList AttributeCollector::collect(const Header& header) && {
  std::string_view names;
  if (std::ranges::any_of(header.rest,
                          [](std::string_view token) { return token[0] != '%' && token != ","; })) {
    for (const auto& [ops, known] : kPositionalNames)
      names = is_one_of(operation_.name, ops) ? known : names;
  }
  std::string syntax;
  for (const std::string_view token :
       operation_.is_generic ? std::span<const std::string_view>() : header.rest) {
    if (token[0] == '%' || token == ",") {
      append(syntax, syntax.empty() || token == "," ? "" : " ", token[0]);
    } else if (!add_positional(token, names, header)) {
      append(syntax, syntax.empty() ? "" : " ", syntax_of(token, 0));
    }
  }
  for (const auto& [key, value] : header.named) add_named(key, value);
  for (const std::string_view dictionary : header.dictionaries) add_dictionary(dictionary);
  // These words only introduce operands and regions.
  const bool is_plain = is_one_of(hlo_name_, "reduce while") ||
                        is_one_of(operation_.name, "linalg.generic scf.for scf.if scf.while") ||
                        (operation_.name.starts_with("linalg.") && syntax.starts_with("ins (") &&
                         syntax.find_first_not_of("%,() inouts") == std::string::npos);
  if (!is_plain && syntax.find_first_not_of("%,() ") != std::string::npos)
    found_.push_back({"syntax", Verbatim{reader_.interned(syntax)}});
  return std::move(found_);
}

}  // namespace

AttributeList attributes_of(const Operation& operation, const Header& header,
                            AttributeReader& reader, Aliases& aliases, Builder& builder) {
  return AttributeCollector(operation, reader, aliases, builder).collect(header);
}

}  // namespace irlens::mlir
