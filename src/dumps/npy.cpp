#include "dumps/npy.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/support/file_range.h"
#include "model/element_type.h"

namespace irlens::dumps {
namespace {

// What follows `'key':` in the header, which is a Python literal.
std::string_view npy_field(std::string_view header, std::string_view key) {
  const std::size_t at = header.find(concat('\'', key, '\''));
  if (at == std::string_view::npos) fail("its header is damaged");
  header.remove_prefix(at);
  take_until(header, ":");
  return trimmed(header);
}

// `<f4`. NumPy writes the types that it lacks, such as bfloat16, as plain bytes: `<V2`.
void set_npy_element(DumpedTensor& tensor, std::vector<std::int64_t>& dims, std::string_view code) {
  if (code.size() < 2) fail("its header is damaged");
  if (code[1] == 'O') fail("it holds pickled objects, which irlens never opens");
  unsigned width = parse_number<unsigned>(code.substr(2)).value_or(0);
  char kind = code[1];
  if (kind == 'c') {
    kind = 'f';
    width /= 2;
    dims.push_back(2);
  }
  if (std::string_view("biufV").find(kind) == std::string_view::npos ||
      (width != 1 && width != 2 && width != 4 && width != 8))
    return;
  tensor.width = width;
  tensor.is_big_endian = code[0] == '>';
  const std::string name = kind == 'b' ? "bool"
                                       : concat(kind == 'f'   ? "float"
                                                : kind == 'i' ? "int"
                                                              : "uint",
                                                width * 8);
  if (kind != 'V' && (kind != 'b' || width == 1))
    tensor.element = element_type_named(name).value_or(ElementType::unknown);
}

}  // namespace

DumpedTensor parse_npy(std::string_view start, std::uint64_t size) {
  constexpr std::size_t kLengthAt = 8;
  if (!kNpyMagic.starts_with(start.substr(0, kNpyMagic.size()))) fail("it is no .npy file");
  const bool is_short = number_at<std::uint8_t>(start, kNpyMagic.size()) == 1;
  const std::size_t first = kLengthAt + (is_short ? 2 : 4);
  const std::size_t length = is_short ? number_at<std::uint16_t>(start, kLengthAt)
                                      : number_at<std::uint32_t>(start, kLengthAt);
  if (first + length > size) fail("it is cut off, in its header");
  if (first + length > start.size()) fail("its header is too long");
  const std::string_view header = start.substr(first, length);

  std::vector<std::int64_t> dims;
  std::string_view shape = npy_field(header, "shape");
  take_until(shape, "(");
  for (shape = trimmed(take_until(shape, ")")); !shape.empty(); shape = trimmed(shape))
    dims.push_back(parse_number<std::int64_t>(trimmed(take_until(shape, ","))).value_or(-1));
  const std::size_t rank = dims.size();
  DumpedTensor tensor{.offset = first + length};
  if (std::string_view code = npy_field(header, "descr"); code.starts_with('\''))
    set_npy_element(tensor, dims, take_until(code = code.substr(1), "'"));
  tensor.set_dims(std::move(dims));
  if (npy_field(header, "fortran_order").starts_with("True") && rank > 0) {
    std::int64_t stride = tensor.strides[rank - 1];
    for (std::size_t i = 0; i < rank; ++i)
      tensor.strides[i] = std::exchange(stride, stride * tensor.dims[i]);
  }
  tensor.require_within(size);
  return tensor;
}

DumpedTensor read_npy(const std::shared_ptr<const Source>& file) {
  DumpedTensor tensor = parse_npy(
      file->read(0, std::min<std::uint64_t>(file->size(), kLongestNpyHeader)), file->size());
  tensor.open = [file] { return file; };
  return tensor;
}

std::string npy_header(ElementType element, std::span<const std::int64_t> dims) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kPreamble = 12;
  constexpr char kDtypeKinds[] = " biufc";  // Indexed by Encoding.
  const ElementTraits& own = traits(element);
  std::string header = concat("{'descr': '<", kDtypeKinds[row(own.encoding)], own.bits / 8,
                              "', 'fortran_order': False, 'shape': (");
  for (const std::int64_t size : dims) append(header, size, ", ");
  header += ")}";
  header.append(kAlignment - 1 - ((kPreamble + header.size()) % kAlignment), ' ') += '\n';
  std::string file = concat(kNpyMagic, '\2', '\0');
  append_low_bytes(file, header.size(), 4);
  return file + header;
}

std::string to_npy(const DumpedTensor& tensor) {
  if (tensor.element == ElementType::unknown)
    fail("its elements are no numbers of a type that irlens knows");
  const std::string bytes = read_whole(tensor);
  if (traits(tensor.element).encoding != Encoding::floating || tensor.width > 2 ||
      tensor.element == ElementType::float16)
    return npy_header(tensor.element, tensor.dims) + bytes;
  std::string file = npy_header(ElementType::float32, tensor.dims);
  for (std::size_t at = 0; at < bytes.size(); at += tensor.width) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes[at], tensor.width);
    append_low_bytes(file, encode_float(ElementType::float32, decode_float(tensor.element, bits)),
                     4);
  }
  return file;
}

}  // namespace irlens::dumps
