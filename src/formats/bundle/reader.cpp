#include "formats/bundle/reader.h"

#include <algorithm>

#include "base/fail.h"
#include "formats/bundle/schema.h"
#include "formats/snapshot/reader.h"
#include "formats/support/companion.h"
#include "formats/support/graph_draft.h"
#include "model/dataflow.h"
#include "model/failure_site.h"

namespace irlens::bundle_format {
namespace {

template <class Read>
auto read_part(const std::filesystem::path& folder, const char* name, Read read) {
  return about_file("its", name, [&] {
    std::error_code missing;
    // Opening a pipe would wait for ever.
    if (!std::filesystem::is_regular_file(folder / name, missing))
      fail("there is no such file; copy the whole folder");
    return read(JsonDocument(Companion(folder / name).mapping.bytes()).root());
  });
}

void check_version(const Json& manifest) {
  const std::uint64_t version = as_unsigned(required(manifest, kVersionKey), kVersionKey);
  if (version == 0 || version > kVersion) {
    fail("this bundle has format version {}, and this irlens reads up to {}; upgrade irlens",
         version, kVersion);
  }
}

// Marks the failure's subject. Earlier marks are removed, since the snapshot may itself have come
// from a bundle.
template <class Id>
void mark_site(Builder& builder, const Json& manifest, std::size_t rows) {
  const char* key = kSubjectKeys[Subject(Id()).index()];
  for (const Id id : IdRange<Id>(rows)) {
    Attributes& metadata = builder[id].metadata;
    if (!is_failure_site(metadata)) continue;
    std::vector<Attribute> kept(metadata.begin(), metadata.end());
    std::erase_if(kept, [](const Attribute& entry) { return entry.name == keys::kFailureSite; });
    metadata = builder.copy(kept);
  }
  const Json* site = member(manifest, key);
  if (site == nullptr) return;
  const std::uint64_t number = as_unsigned(*site, key);
  if (number >= rows) fail("it blames {} {}, which its snapshot does not have", key, number);
  builder.extend(builder[static_cast<Id>(number)].metadata, keys::kFailureSite, true);
}

void add_failure(Builder& builder, const Json& manifest) {
  const Model& model = builder.model();
  mark_site<NodeId>(builder, manifest, model.nodes().size());
  mark_site<ValueId>(builder, manifest, model.values().size());
  mark_site<GraphId>(builder, manifest, model.graphs().size());
  std::vector<Attribute> failure;
  for (const char* key : {"error", "traceback"})
    failure.push_back({key, builder.copy(as_string(required(manifest, key), key))});
  for (const char* key : {"attachments", "problems"}) {
    failure.push_back({key, list_of(builder, array_member(manifest, key), [&](const Json& item) {
                         return builder.copy(as_string(item, key));
                       })});
  }
  builder.extend(builder.info().metadata, keys::kFailure, Map{builder.copy(failure)});
}

}  // namespace

bool is_bundle(const std::filesystem::path& folder) {
  std::error_code missing;
  return std::filesystem::exists(folder / kManifest, missing);
}

bool is_manifest(const Json& root) { return member(root, kVersionKey) != nullptr; }

Builder read(const std::filesystem::path& folder) {
  read_part(folder, kManifest, check_version);
  Builder builder = read_part(folder, kSnapshot, snapshot_format::read);
  read_part(folder, kManifest, [&](const Json& manifest) { add_failure(builder, manifest); });
  return builder;
}

}  // namespace irlens::bundle_format
