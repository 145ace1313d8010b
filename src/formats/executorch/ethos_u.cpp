#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/executorch/payload.h"
#include "formats/support/graph_draft.h"

namespace irlens::executorch {
namespace {

constexpr std::size_t kNameBytes = 16;
constexpr std::size_t kHeaderBytes = 32;
constexpr std::size_t kAlignment = 16;

// A count, and for each port its sizes (six, or four in early files) and three more numbers.
List read_ports(Builder& builder, std::string_view data) {
  const std::size_t count = number_at<std::uint32_t>(data, 0);
  if (count == 0) return {};
  const std::size_t width = (data.size() / 4 - 1) / count;
  if (width < 4) fail("its list of inputs or outputs is cut off");
  std::vector<AttributeValue> ports;
  for (std::size_t port = 0; port < count; ++port) {
    std::vector<std::int64_t> numbers(width);
    for (std::size_t i = 0; i < width; ++i)
      numbers[i] = number_at<std::int32_t>(data, 4 * (1 + port * width + i));
    ports.emplace_back(Map{builder.copy(std::vector<Attribute>{
        {"shape", integer_list(builder, std::span(numbers).first(width - 3))},
        {"element_bytes", numbers[width - 3]},
        {"offset", numbers[width - 2]},
        {"region", numbers[width - 1]}})});
  }
  return {builder.copy(ports)};
}

}  // namespace

// Vela's stream is a sequence of named sections.
Payload read_ethos_u(const PayloadSource& source) {
  Builder& builder = source.builder;
  Payload payload;
  std::vector<Attribute> details;
  for (std::string_view rest = source.range.bytes; !rest.starts_with("vela_end_stream");) {
    const std::size_t size = number_at<std::uint32_t>(rest, kNameBytes);
    if (rest.size() < kHeaderBytes + size) fail("its Vela stream is cut off");
    const std::string_view name = rest.substr(0, std::min(rest.find('\0'), kNameBytes));
    const std::string_view data = rest.substr(kHeaderBytes, size);
    const bool is_named_data = rest[kNameBytes + 4] == 1;
    rest.remove_prefix(
        std::min(rest.size(), kHeaderBytes + (size + kAlignment - 1) / kAlignment * kAlignment));

    const std::string_view label = builder.copy(concat(name, "_bytes"));
    if (is_named_data) {
      const auto& entries = source.named_data.entries();
      details.push_back({builder.copy(name), source.named_data.bytes(data)});
      const auto found = entries.find(data);
      payload.attributes.push_back({label, found == entries.end()
                                               ? AttributeValue()
                                               : std::ssize(found->second.range.bytes)});
    } else if (name == "inputs" || name == "outputs") {
      const List list = read_ports(builder, data);
      (name == "inputs" ? payload.inputs : payload.outputs) = list.items.size();
      details.push_back({builder.copy(name), list});
    } else if (name.ends_with("_size")) {
      payload.attributes.push_back(
          {builder.copy(name), std::int64_t{number_at<std::uint32_t>(data, 0)}});
    } else if (name != "vela_bin_stream") {
      payload.attributes.push_back({label, std::ssize(data)});
    }
  }
  payload.attributes.insert(payload.attributes.end(), details.begin(), details.end());
  return payload;
}

}  // namespace irlens::executorch
