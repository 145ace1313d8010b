// The codes are those of BuiltinDialectBytecode.td in MLIR and of VhloBytecode.cpp in StableHLO.

#include "formats/mlir/bytecode_entries.h"

#include <algorithm>

#include "base/strings.h"
#include "dialects/table.h"
#include "formats/mlir/tokens.h"

namespace irlens::mlir {
namespace {

constexpr std::string_view kVhloProperties =
#include "formats/mlir/vhlo_properties.inc"
    ;

// In the order of their names. One that ends in `?` may be absent.
constexpr std::pair<std::string_view, std::string_view> kProperties[] = {
    {"builtin.module", "sym_name? sym_visibility?"},
    {"arith.constant", "value"},
    {"stablehlo.constant", "value"},
    {"tosa.const", "values"},
    {"torch.constant.int", "value"},
    {"torch.constant.float", "value"},
    {"torch.constant.bool", "value"},
    {"torch.constant.str", "value"},
    {"torch.vtensor.literal", "value"},
    {"torch.operator", "name"},
    {"func.call", "callee"},
    {"func.call", "callee no_inline?"},
    {"func.call", "arg_attrs? callee res_attrs?"},
    {"func.call", "arg_attrs? callee no_inline? res_attrs?"},
};

std::string word_at(std::string_view words, std::uint64_t place) {
  for (; place > 0 && !words.empty(); --place) take_until(words, " ");
  return words.empty() ? std::string(kUndecoded) : std::string(take_until(words, " "));
}

std::string symbol_of(std::string_view literal) {
  const std::string name = string_value(literal);
  return concat('@', peek_token(name) == name && is_word(name) ? name : literal);
}

std::string real_text(Stream& in) {
  return formatted("{:e}", std::bit_cast<double>(in.signed_number()));
}

}  // namespace

const std::string& Entries::text_of(bool is_type, std::uint64_t index) {
  constexpr std::size_t kLongestInline = 48;
  const Entry& entry = entry_at(is_type ? types : attributes, index);
  for (auto* texts : {&texts_, &whole_texts_})
    (*texts)[is_type ? 1 : 0].resize((is_type ? types : attributes).size());
  std::string& text = texts_[is_type ? 1 : 0][index];
  if (!text.empty()) return text;
  // A long chain of call sites is real, and one that never ends is damage.
  if (depth_ > 4 * kMaxNesting) return text = is_type ? "!irlens.undecoded" : kUndecoded;
  ++depth_;
  Stream in(entry.bytes, file_.data());
  std::string whole(entry.is_encoded ? "" : entry.bytes.substr(0, entry.bytes.find('\0')));
  if (entry.is_encoded && entry.dialect == "builtin")
    whole = is_type ? builtin_type(in) : builtin_attribute(in);
  if (entry.is_encoded && entry.dialect == "vhlo")
    whole = is_type ? vhlo_type(in) : vhlo_attribute(in);
  if (whole.empty())
    whole = is_type ? concat('!', entry.dialect, ".undecoded") : std::string(kUndecoded);
  --depth_;
  std::ranges::replace(whole, '\n', ' ');
  text = whole.size() <= kLongestInline && !whole.starts_with("loc(")
             ? whole
             : concat(is_type ? "!t" : "#a", index);
  if (text != whole) append(definitions, text, " = ", whole, '\n');
  whole_texts_[is_type ? 1 : 0][index] = std::move(whole);
  return text;
}

const std::string& Entries::attribute(std::uint64_t index) { return text_of(false, index); }
const std::string& Entries::type(std::uint64_t index) { return text_of(true, index); }

std::string Entries::dictionary_entries(std::uint64_t index) {
  attribute(index);
  const std::string& whole = whole_texts_[0][index];
  return whole.starts_with('{') ? std::string(contents_of(whole))
                                : concat("properties = ", kUndecoded);
}

std::string Entries::entries_in(Stream& in) {
  std::string text = "{";
  for (std::uint64_t count = in.count(); count > 0; --count) {
    text += attribute(in.number());
    append(text, " = ", attribute(in.number()), count > 1 ? ", " : "");
  }
  return text + '}';
}

std::string Entries::attribute_list(Stream& in) {
  std::string text = "[";
  for (std::uint64_t count = in.count(); count > 0; --count)
    append(text, attribute(in.number()), count > 1 ? ", " : "");
  return text + ']';
}

std::string Entries::type_list(Stream& in) {
  std::string text;
  for (std::uint64_t count = in.count(); count > 0; --count)
    append(text, type(in.number()), count > 1 ? ", " : "");
  return text;
}

std::string Entries::shape_in(Stream& in) {
  std::string text;
  for (std::uint64_t count = in.count(); count > 0; --count) {
    const std::int64_t size = in.signed_number();
    append(text, size < 0 ? "?" : concat(size), 'x');
  }
  return text + type(in.number());
}

std::string Entries::typed_number(Stream& in, bool is_real) {
  const std::string name = type(in.number());
  const std::string_view digits =
      std::string_view(name).substr(std::min(name.find_first_of("0123456789"), name.size()));
  const unsigned bits =
      name == "index"  ? 64
      : name == "tf32" ? 19
                       : parse_number<unsigned>(digits.substr(0, digits.find('E'))).value_or(0);
  if (bits == 0 || bits > 64) return "";
  std::uint64_t pattern = bits <= 8 ? in.byte() : static_cast<std::uint64_t>(in.signed_number());
  pattern = pattern << (64 - bits) >> (64 - bits);
  if (is_real) return formatted("0x{:X} : {}", pattern, name);
  if (bits == 1) return pattern != 0 ? "true" : "false";
  return name[0] == 'u' ? concat(pattern, " : ", name)
                        : concat(static_cast<std::int64_t>(pattern << (64 - bits)) >> (64 - bits),
                                 " : ", name);
}

// The elements stay in the file.
std::string Entries::elements_in(Stream& in) {
  const std::string shaped = type(in.number());
  const std::string_view bytes = in.blob();
  const std::string key = concat("irlens.", bytes.data() - file_.data());
  backing_.blobs[key] = {static_cast<std::uint64_t>(bytes.data() - file_.data()), bytes.size()};
  return concat("dense_resource<", key, "> : ", shaped);
}

std::string Entries::builtin_location(unsigned code, Stream& in) {
  enum Code : std::uint8_t {
    call_site = 10,
    file_line_column,
    fused,
    fused_with_metadata,
    named,
    unknown
  };
  if (code == unknown) return "loc(unknown)";
  if (code == fused || code == fused_with_metadata)
    return concat("loc(fused", attribute_list(in), ')');
  const std::uint64_t index = in.number();
  const std::string first = attribute(index);
  if (code == call_site)
    return concat("loc(callsite(", first, " at ", attribute(in.number()), "))");
  const std::string name = whole_texts_[0][index];
  if (code == named) return concat("loc(", name, '(', attribute(in.number()), "))");
  const std::uint64_t numbers = code == file_line_column ? 2 : in.number();
  const std::uint64_t line = numbers > 0 ? in.number() : 0;
  return concat("loc(", name, ':', line, ':', numbers > 1 ? in.number() : 0, ')');
}

std::string Entries::builtin_attribute(Stream& in) {
  enum Code : std::uint8_t {
    array,
    dictionary,
    string,
    typed_string,
    symbol,
    nested_symbol,
    of_type,
    unit,
    integer,
    real,
    resource = 16,
    dense_array,
    dense,
    distinct = 21,
    file_range
  };
  const auto name = [&] {
    const std::uint64_t index = in.number();
    attribute(index);
    return symbol_of(whole_texts_[0][index]);
  };
  switch (const std::uint64_t code = in.number()) {
    case array:
      return attribute_list(in);
    case dictionary:
      return entries_in(in);
    case string:
    case typed_string:
      return string_literal(entry_at(strings, in.number()));
    case symbol:
      return name();
    case nested_symbol: {
      std::string text = name();
      for (std::uint64_t count = in.count(); count > 0; --count)
        append(text, "::", attribute(in.number()));
      return text;
    }
    case of_type:
      return type(in.number());
    case unit:
      return "unit";
    case integer:
    case real:
      return typed_number(in, code == real);
    case resource: {
      const std::string shaped = type(in.number());
      return concat("dense_resource<", string_literal(entry_at(resources, in.number())),
                    "> : ", shaped);
    }
    case dense_array: {
      const std::string element = type(in.number());
      const std::uint64_t count = in.count();
      std::string_view bytes = in.blob();
      const std::size_t width = count == 0 ? 1 : bytes.size() / count;
      if (width == 0 || width > 8) return "";
      std::string text = concat("array<", element, ": ");
      for (; bytes.size() >= width; bytes.remove_prefix(width)) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, bytes.data(), width);
        const std::size_t spare = 64 - (8 * width);
        append(text,
               element[0] == 'f' ? formatted("0x{:X}", bits)
                                 : concat(static_cast<std::int64_t>(bits << spare) >> spare),
               ',');
      }
      return text + '>';
    }
    case dense:
      return elements_in(in);
    case distinct:
      return concat("distinct[0]<", attribute(in.number()), '>');
    default:
      return (code > real && code < resource) || code == file_range
                 ? builtin_location(static_cast<unsigned>(code), in)
                 : "";
  }
}

std::string Entries::vhlo_attribute(Stream& in) {
  enum Code : std::uint8_t {
    array = 1,
    boolean,
    direction,
    comparison,
    api_version,
    dictionary,
    fft_type,
    real,
    integer,
    alias,
    precision,
    rng_algorithm,
    distribution,
    string,
    tensor,
    transpose,
    of_type,
    bounds,
    accuracy_mode,
    accuracy
  };
  const auto integers = [&] {
    std::string text = "[";
    for (std::uint64_t count = in.count(); count > 0; --count) {
      const std::int64_t number = in.signed_number();
      append(text, number == INT64_MIN ? "?" : concat(number), count > 1 ? ", " : "");
    }
    return text + ']';
  };
  switch (const std::uint64_t code = in.number()) {
    case array:
      return attribute_list(in);
    case boolean:
      return word_at("false true", in.number());
    case direction:
      return word_at("EQ NE GE GT LE LT", in.number());
    case comparison:
      return word_at("NOTYPE FLOAT TOTALORDER SIGNED UNSIGNED", in.number());
    case api_version:
      return concat(in.number());
    case dictionary:
      return entries_in(in);
    case fft_type:
      return word_at("FFT IFFT RFFT IRFFT", in.number());
    case real:
    case integer:
      return typed_number(in, code == real);
    case alias: {
      const std::string output = integers();
      const std::int64_t operand = in.signed_number();
      return concat("#stablehlo.output_operand_alias<output_tuple_indices = ", output,
                    ", operand_index = ", operand, ", operand_tuple_indices = ", integers(), '>');
    }
    case precision:
      return word_at("DEFAULT HIGH HIGHEST", in.number());
    case rng_algorithm:
      return word_at("DEFAULT THREE_FRY PHILOX", in.number());
    case distribution:
      return word_at("INVALID UNIFORM NORMAL", in.number());
    case string:
      return string_literal(entry_at(strings, in.number()));
    case tensor:
      return elements_in(in);
    case transpose:
      return word_at("TRANSPOSE_INVALID NO_TRANSPOSE TRANSPOSE ADJOINT", in.number());
    case of_type:
      return type(in.number());
    case bounds:
      return concat("#stablehlo.bounds<", contents_of(integers()), '>');
    case accuracy_mode:
      return word_at("DEFAULT HIGHEST TOLERANCE", in.number());
    case accuracy: {
      const std::array tolerances{real_text(in), real_text(in)};
      const std::int64_t ulps = in.signed_number();
      const std::string mode = attribute(in.number());
      return mode == "DEFAULT"
                 ? mode
                 : concat("#stablehlo.result_accuracy<atol = ", tolerances[0],
                          ", rtol = ", tolerances[1], ", ulps = ", ulps, ", mode = ", mode, '>');
    }
    default:
      return "";
  }
}

std::string Entries::builtin_type(Stream& in) {
  enum Code : std::uint8_t {
    integer,
    index,
    function,
    complex = 9,
    memref,
    memref_in_space,
    none,
    tensor,
    encoded_tensor,
    tuple,
    unranked_memref,
    unranked_memref_in_space,
    unranked_tensor,
    vector,
    tf32 = 21,
    last_float = 32
  };
  const std::uint64_t code = in.number();
  const std::string suffix =
      code == memref_in_space || code == encoded_tensor || code == unranked_memref_in_space
          ? ", " + attribute(in.number())
          : "";
  switch (code) {
    case integer: {
      const std::uint64_t both = in.number();
      return concat(word_at("i si ui i", both & 3U), both >> 2U);
    }
    case index:
      return "index";
    case function: {
      const std::string inputs = type_list(in);
      return concat('(', inputs, ") -> (", type_list(in), ')');
    }
    case complex:
      return concat("complex<", type(in.number()), '>');
    case memref:
    case memref_in_space: {
      const std::string shape = shape_in(in);
      const std::uint64_t layout = in.number();
      const std::string name = attribute(layout);
      // The text leaves out a layout that maps each axis to itself.
      std::string_view results = contents_of(whole_texts_[0][layout]);
      const bool is_plain = take_until(results, " -> ") == results;
      return concat("memref<", shape, is_plain ? "" : ", " + name, suffix, '>');
    }
    case none:
      return "none";
    case tensor:
    case encoded_tensor:
      return concat("tensor<", shape_in(in), suffix, '>');
    case tuple:
      return concat("tuple<", type_list(in), '>');
    case unranked_memref:
    case unranked_memref_in_space:
      return concat("memref<*x", type(in.number()), suffix, '>');
    case unranked_tensor:
      return concat("tensor<*x", type(in.number()), '>');
    case vector:
      return concat("vector<", shape_in(in), '>');
    default:
      if (code < complex) return word_at("bf16 f16 f32 f64 f80 f128", code - function - 1);
      return code >= tf32 && code <= last_float
                 ? word_at(
                       "tf32 f8E5M2 f8E4M3 f8E4M3FN f8E5M2FNUZ f8E4M3FNUZ f8E4M3B11FNUZ f8E3M4 "
                       "f4E2M1FN f6E2M3FN f6E3M2FN f8E8M0FNU",
                       code - tf32)
                 : "";
  }
}

std::string Entries::quantized_type(Stream& in, bool is_per_axis) {
  const bool is_signed = (in.number() & 1U) != 0;
  std::string stored = type(in.number());
  stored = concat(is_signed ? 'i' : 'u',
                  stored.substr(std::min(stored.find_first_of("0123456789"), stored.size())));
  const std::string expressed = type(in.number());
  std::string parameters = is_per_axis ? concat(':', in.number(), ", ") : ", " + real_text(in);
  if (!is_per_axis) append(parameters, ':', in.signed_number());
  const std::array limits{in.signed_number(), in.signed_number()};
  for (const bool are_scales : {true, false}) {
    for (std::uint64_t count = is_per_axis ? in.count() : 0; count > 0; --count)
      append(parameters, are_scales ? real_text(in) : concat(in.signed_number()), ' ');
  }
  return concat("!quant.uniform<", stored, '<', limits[0], ':', limits[1], ">:", expressed,
                parameters, '>');
}

std::string Entries::vhlo_type(Stream& in) {
  enum Code : std::uint8_t {
    complex = 1,
    function = 8,
    tensor = 20,
    encoded_tensor,
    tuple = 23,
    quantized,
    unranked_tensor,
    per_axis = 30,
    buffer = 41,
    future
  };
  constexpr std::string_view kPlain =
      "i1 - bf16 f16 f32 f64 f8E4M3FN f8E5M2 - index i4 i8 i16 i32 i64 ui4 ui8 ui16 ui32 ui64 - - "
      "!stablehlo.token - - - !shape.witness "
      "f8E4M3FNUZ f8E5M2FNUZ f8E4M3B11FNUZ - i2 ui2 none tf32 f8E4M3 f8E3M4 f4E2M1FN f6E2M3FN "
      "f6E3M2FN f8E8M0FNU";
  const std::uint64_t code = in.number();
  const std::string suffix = code == encoded_tensor ? ", " + attribute(in.number()) : "";
  switch (code) {
    case complex:
      return concat("complex<", type(in.number()), '>');
    case function: {
      const std::string inputs = type_list(in);
      return concat('(', inputs, ") -> (", type_list(in), ')');
    }
    case tensor:
    case encoded_tensor:
      return concat("tensor<", shape_in(in), suffix, '>');
    case tuple:
      return concat("tuple<", type_list(in), '>');
    case quantized:
    case per_axis:
      return quantized_type(in, code == per_axis);
    case unranked_tensor:
      return concat("tensor<*x", type(in.number()), '>');
    case buffer:
      return concat("memref<", shape_in(in), '>');
    default:
      return code < future ? word_at(kPlain, code) : "";
  }
}

// Each version and dialect has other properties around them. But the name is the last one that must
// be there, and only the visibility follows it.
std::string Entries::function_properties(std::string_view bytes) {
  std::vector<std::uint64_t> numbers;
  for (Stream in(bytes, file_.data()); !in.is_empty();) numbers.push_back(in.number());
  const auto is_string = [&](std::uint64_t index) {
    return index < attributes.size() && (attribute(index), whole_texts_[0][index].starts_with('"'));
  };
  for (std::size_t at = numbers.size(); at-- > 1;) {
    const bool is_visibility =
        numbers[at] == 0 ||
        (is_string(numbers[at] >> 1U) &&
         dialects::has_word("\"public\" \"private\" \"nested\"", attribute(numbers[at] >> 1U)));
    if (!is_visibility || !is_string(numbers[at - 1]) ||
        (numbers[at] == 0 && numbers[at - 1] == 0 && at > 1 && is_string(numbers[at - 2]) &&
         numbers[at - 2] != 0))
      continue;
    return concat("sym_name = ", attribute(numbers[at - 1]),
                  numbers[at] == 0 ? "" : ", sym_visibility = " + attribute(numbers[at] >> 1U));
  }
  return concat("properties = ", kUndecoded);
}

// A dialect's own code decides how its properties are stored. Those of VHLO are stable.
std::string Entries::properties(std::string_view op, std::string_view bytes, bool is_registered) {
  if (!is_registered) return dictionary_entries(Stream(bytes, file_.data()).number());
  std::vector<std::string_view> layouts =
      op.starts_with("vhlo.") ? dialects::lines_of(kVhloProperties, op.substr(op.find('.') + 1))
                              : std::vector<std::string_view>();
  for (const auto& [name, layout] : kProperties) {
    if (name == op) layouts.push_back(layout);
  }
  if (op.ends_with(".func")) return function_properties(bytes);
  std::vector<std::uint64_t> numbers;
  for (Stream in(bytes, file_.data()); !layouts.empty() && !in.is_empty();)
    numbers.push_back(in.number());
  for (std::string_view layout : layouts) {
    if (std::ranges::count(layout, ' ') + 1 != std::ssize(numbers)) continue;
    std::string text;
    for (const std::uint64_t number : numbers) {
      std::string_view name = take_until(layout, " ");
      const bool is_optional = name.ends_with('?');
      if (!is_optional || (number & 1U) != 0)
        append(text, take_until(name, "?"), " = ", attribute(number >> (is_optional ? 1U : 0U)),
               ", ");
    }
    return text;
  }
  return concat("properties = ", kUndecoded);
}

}  // namespace irlens::mlir
