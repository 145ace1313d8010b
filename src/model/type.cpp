#include "irlens/type.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "model/element_type.h"

namespace irlens {
namespace {

void append_dim(std::string& out, const Dim& dim) {
  if (dim.kind == Dim::Kind::number) {
    append(out, dim.size);
  } else if (dim.kind == Dim::Kind::unknown) {
    out += '?';
  } else if (dim.symbol.find_first_not_of("-0123456789?*") == std::string_view::npos) {
    out += in_quotes(dim.symbol);  // It would pass for a number, an unknown size or a scalar.
  } else {
    append_printable(out, dim.symbol);
  }
}

void append_type(std::string& out, const Type& type, bool brief) {
  const auto append_element = [&] {
    if (brief && type.element != ElementType::unknown) {
      out += traits(type.element).short_name;
    } else {
      out += element_name(type);
    }
  };
  const auto append_tensor = [&] {
    append_element();
    out += type.ranked ? "[" : "[*";
    append_joined(out, type.dims, ",", [&](const Dim& dim) { append_dim(out, dim); });
    out += ']';
  };
  switch (type.kind) {
    case Type::Kind::unknown:
      out += '?';
      return;
    case Type::Kind::tensor:
      append_tensor();
      return;
    case Type::Kind::sparse:
      out += "sparse<";
      append_tensor();
      break;
    case Type::Kind::sequence:
      out += "sequence<";
      break;
    case Type::Kind::map:
      out += "map<";
      append_element();
      out += ',';
      break;
    case Type::Kind::optional:
      out += "optional<";
      break;
    case Type::Kind::opaque:
      out += "opaque<";
      append_printable(out, type.spelling);
      break;
  }
  append_joined(out, type.children, ",", [&](const Type& t) { append_type(out, t, brief); });
  out += '>';
}

}  // namespace

std::optional<std::uint64_t> Type::element_count() const {
  if (!ranked || !std::ranges::all_of(dims, &Dim::is_static)) return std::nullopt;
  if (std::ranges::any_of(dims, [](const Dim& dim) { return dim.size == 0; })) return 0;
  std::optional<std::uint64_t> count = 1;
  for (const Dim& dim : dims) count = checked_product(count, dim.size);
  return count;
}

std::optional<std::uint64_t> Type::byte_size() const {
  const unsigned bits = traits(element).bits;
  const auto total = checked_product(element_count(), bits);
  if (bits == 0 || !total) return std::nullopt;
  return *total / 8 + (*total % 8 != 0 ? 1 : 0);
}

std::string element_name(const Type& type) {
  if (type.element != ElementType::unknown || type.spelling.empty()) {
    return std::string(to_string(type.element));
  }
  // MLIR marks the types of its dialects so. A tensor's encoding may follow.
  const std::size_t encoding = type.spelling.find(">, #");
  const std::size_t end = encoding == std::string_view::npos ? encoding : encoding + 1;
  return type.spelling[0] == '!' ? printable(type.spelling.substr(0, end))
                                 : concat("unknown(", printable(type.spelling), ')');
}

std::string to_string(const Type& type) {
  std::string out;
  append_type(out, type, false);
  return out;
}

std::string short_type_name(const Type& type) {
  std::string out;
  append_type(out, type, true);
  return out;
}

}  // namespace irlens
