#include "irlens/load.h"

#include "base/fail.h"
#include "formats/input.h"
#include "formats/json.h"
#include "formats/onnx/reader.h"
#include "formats/snapshot/reader.h"
#include "formats/unsupported.h"

namespace irlens {
namespace {

struct JsonFormat {
  bool (*recognises)(const Json& root);
  Model (*read)(const Json& root);
};

struct Format {
  bool (*recognises)(std::string_view bytes);
  Model (*read)(const Input& input);
};

constexpr JsonFormat kJsonFormats[] = {
    {snapshot_format::recognises, snapshot_format::read},
};

Model read_json(const Input& input) {
  const JsonDocument document = parse_json(input.bytes());
  for (const JsonFormat& format : kJsonFormats) {
    if (format.recognises(document)) return format.read(document);
  }
  fail("this is JSON, but not a model; irlens reads the JSON that `irlens show --json` writes");
}

// ONNX has no magic number, so it comes last.
constexpr Format kFormats[] = {
    {starts_like_json, read_json},
    {onnx::recognises, onnx::read},
};

Model read_source(const std::shared_ptr<Source>& source, const std::filesystem::path& path,
                  const LoadOptions& options) {
  Mapping mapping(*source);
  for (const Format& format : kFormats) {
    if (format.recognises(mapping.bytes())) return format.read({source, mapping, path, options});
  }
  throw Error(why_unsupported(mapping.bytes()));
}

}  // namespace

Model load(const std::filesystem::path& path, const LoadOptions& options) {
  try {
    return read_source(Source::open(path), path, options);
  } catch (const Error& error) {
    fail("{}: {}", path == "-" ? "standard input" : path.string(), error.what());
  }
}

Model load_bytes(std::string bytes, const LoadOptions& options) {
  return read_source(std::make_shared<Source>(std::move(bytes)), {}, options);
}

}  // namespace irlens
