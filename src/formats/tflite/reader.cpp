#include "formats/tflite/reader.h"

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/support/called_graphs.h"
#include "formats/support/flatbuffer.h"
#include "formats/tflite/operators.h"
#include "formats/tflite/subgraph_reader.h"
#include "formats/tflite/tensors.h"

namespace irlens::tflite {
namespace {

std::vector<CalledGraphs::Declared> list_subgraphs(Builder& builder, const fb::Model& root) {
  std::vector<CalledGraphs::Declared> listed;
  for (const fb::SubGraph* subgraph : items(root.subgraphs())) {
    const std::string_view name = bytes_of(subgraph->name());
    listed.push_back(
        {name.empty() ? builder.copy(concat("subgraph", listed.size())) : name, listed.empty()});
  }
  for (const fb::SignatureDef* signature : items(root.signature_defs())) {
    if (signature->subgraph_index() >= listed.size()) continue;
    CalledGraphs::Declared& subgraph = listed[signature->subgraph_index()];
    subgraph.is_entry = true;
    if (!bytes_of(signature->signature_key()).empty())
      subgraph.name = bytes_of(signature->signature_key());
  }
  for (const fb::SubGraph* subgraph : items(root.subgraphs())) {
    if (listed.size() == 1) break;
    for (const fb::Operator* call : items(subgraph->operators())) {
      for (const Options::Called& called : Options(builder, *call).called) {
        if (called.subgraph >= 0 && called.subgraph < std::ssize(listed))
          ++listed[called.subgraph].callers;
      }
    }
  }
  return listed;
}

// Version entries are text padded with zeros. Other entries are flatbuffers, shown by size.
Attributes read_metadata(Builder& builder, const fb::Model& root, const Tensors& tensors) {
  constexpr std::size_t kLongestText = 200;
  std::vector<Attribute> entries;
  for (const fb::Metadata* entry : items(root.metadata())) {
    const std::string_view name = builder.copy(bytes_of(entry->name()));
    const auto fault = builder.try_or_roll_back([&] {
      const std::string_view bytes = tensors.buffer(entry->buffer()).bytes;
      const std::string_view text =
          bytes.size() > kLongestText ? "" : bytes.substr(0, bytes.find_last_not_of('\0') + 1);
      const bool is_text =
          !text.empty() && std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
      entries.push_back({name, is_text ? AttributeValue(builder.copy(text))
                                       : Verbatim{builder.copy(counted(bytes.size(), "byte"))}});
    });
    if (fault)
      builder.warn(concat("the metadata ", in_quotes(name), " is not available: ", *fault));
  }
  return builder.copy(entries);
}

}  // namespace

bool recognises(std::string_view bytes) { return has_magic(bytes, kFileIdentifierAt, "TFL3"); }

Builder read(const Input& input) {
  const auto* root = verified_root<fb::Model>(input.bytes());
  if (root == nullptr)
    fail("this TFLite model is cut off or damaged; convert or download it again");
  if (items(root->subgraphs()).size() == 0) fail("this TFLite model has no subgraph");
  Builder builder;
  builder.limit_memory_for(input.bytes().size());
  Tensors tensors(builder, input, *root);
  CalledGraphs graphs(builder, list_subgraphs(builder, *root));
  ModelFile file{builder, *root, tensors, graphs};
  graphs.read_all(
      [&](std::size_t position, GraphDraft& draft) { read_subgraph(file, position, draft); });
  tensors.finish();
  builder.info() = {.format = "tflite",
                    .format_version = builder.copy(concat("schema ", root->version())),
                    .producer = builder.copy(bytes_of(root->description())),
                    .metadata = read_metadata(builder, *root, tensors)};
  return builder;
}

}  // namespace irlens::tflite
