// The length of a JSON header, the header, and then the elements.

#include <algorithm>
#include <map>

#include "base/fail.h"
#include "base/unicode.h"
#include "dumps/containers.h"
#include "formats/support/file_range.h"
#include "formats/support/json.h"
#include "model/element_type.h"

namespace irlens::dumps {

NamedTensors read_safetensors(const std::shared_ptr<Source>& file) {
  using enum ElementType;
  constexpr std::uint64_t kHeaderAt = 8;
  const std::map<std::string_view, ElementType> elements{
      {"BOOL", boolean},      {"U8", uint8},
      {"I8", int8},           {"U16", uint16},
      {"I16", int16},         {"U32", uint32},
      {"I32", int32},         {"U64", uint64},
      {"I64", int64},         {"F16", float16},
      {"BF16", bfloat16},     {"F32", float32},
      {"F64", float64},       {"F8_E4M3", float8e4m3fn},
      {"F8_E5M2", float8e5m2}};
  const auto length = number_at<std::uint64_t>(file->read(0, kHeaderAt), 0);
  if (length > file->size() - kHeaderAt) fail("it is cut off, in its header");
  const JsonDocument header(file->read(kHeaderAt, length));
  NamedTensors tensors;
  for (const Json::Member& entry : as_object(header.root(), "the header")) {
    const std::string_view name = as_string(entry.name, "a name");
    if (name == "__metadata__") continue;
    try {
      DumpedTensor tensor{.open = [file] { return file; }};
      if (const auto known = elements.find(string_member(entry.value, "dtype"));
          known != elements.end())
        tensor.element = known->second;
      tensor.width = traits(tensor.element).bits / 8;
      std::vector<std::int64_t> dims;
      for (const Json& size : array_member(entry.value, "shape"))
        dims.push_back(as_integer(size, "a size"));
      tensor.set_dims(std::move(dims));
      const auto range = array_member(entry.value, "data_offsets");
      if (range.size() != 2 || (tensor.width > 0 && as_unsigned(range[1], "an offset") -
                                                            as_unsigned(range[0], "an offset") !=
                                                        tensor.count() * tensor.width))
        fail("its offsets do not fit its shape");
      tensor.offset =
          kHeaderAt + length + std::min(as_unsigned(range[0], "an offset"), file->size());
      tensor.require_within(file->size());
      tensors.emplace_back(name, std::move(tensor));
    } catch (const Error& error) {
      fail("{}: {}", in_quotes(name), error.what());
    }
  }
  return tensors;
}

}  // namespace irlens::dumps
