#pragma once

#include <rapidjson/document.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace irlens {

using Json = rapidjson::Value;
using JsonDocument = rapidjson::Document;

/// Whether the bytes start a JSON object, in any Unicode encoding.
bool starts_like_json(std::string_view bytes);
JsonDocument parse_json(std::string_view bytes);

/// Null if there is no such member, or if `object` is not an object.
const Json* member(const Json& object, const char* key);

// These throw Error, naming `what` or the key, if something is missing or of the wrong kind.
const Json& required(const Json& object, const char* key);
std::string_view as_string(const Json& json, std::string_view what);
std::uint64_t as_unsigned(const Json& json, std::string_view what);
std::span<const Json> as_array(const Json& json, std::string_view what);
/// Empty if there is no such member.
std::span<const Json> array_member(const Json& object, const char* key);

}  // namespace irlens
