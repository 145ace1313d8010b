#include "formats/support/json_attribute.h"

#include "base/fail.h"
#include "formats/support/graph_draft.h"

namespace irlens {

AttributeValue json_attribute(Builder& builder, const Json& json, unsigned depth) {
  if (depth >= kMaxNesting) fail("a value nests more than {} deep", kMaxNesting);
  if (json.IsNull()) return {};
  if (json.IsBool()) return json.GetBool();
  if (json.IsInt64()) return std::int64_t{json.GetInt64()};
  if (json.IsUint64()) return Verbatim{builder.copy(std::to_string(json.GetUint64()))};
  if (json.IsNumber()) return json.GetDouble();
  if (json.IsString()) return builder.copy(as_string(json, ""));
  if (json.IsArray()) {
    return list_of(builder, as_array(json, ""),
                   [&](const Json& item) { return json_attribute(builder, item, depth + 1); });
  }
  std::vector<Attribute> entries;
  for (const auto& entry : as_object(json, "")) {
    entries.push_back(
        {builder.copy(as_string(entry.name, "")), json_attribute(builder, entry.value, depth + 1)});
  }
  return Map{builder.copy(entries)};
}

}  // namespace irlens
