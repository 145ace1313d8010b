#pragma once

#include <string_view>
#include <vector>

#include "formats/support/file_range.h"
#include "formats/support/json.h"

namespace irlens::tosa {

bool recognises(std::string_view bytes);
/// The first versions wrote no identifier.
bool recognises_early(std::string_view bytes);
Builder read(const Input& input);

/// A file inside another. Its graphs are still without their parent.
std::vector<GraphId> read_payload(Builder& builder, const FileRange& range);

/// The JSON that flatc makes of a flatbuffer.
bool recognises_json(const Json& root);
Builder read_json(const Json& root);

/// The same without `--strict-json`, where keys have no quotes.
bool recognises_bare_keys(std::string_view text);
Builder read_bare_keys(std::string_view text);

}  // namespace irlens::tosa
