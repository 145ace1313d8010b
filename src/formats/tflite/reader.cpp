#include "formats/tflite/reader.h"

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/support/called_graphs.h"
#include "formats/support/flatbuffer.h"
#include "formats/tflite/operators.h"
#include "formats/tflite/program_reader.h"
#include "formats/tflite/tensors.h"

namespace irlens::tflite {
namespace {

std::vector<CalledGraphs::Listed> list_programs(Builder& builder, const fb::Root& root) {
  std::vector<CalledGraphs::Listed> listed;
  for (const fb::Program* program : items(root.programs())) {
    const std::string_view name = bytes_of(program->name());
    listed.push_back(
        {name.empty() ? builder.copy(concat("subgraph", listed.size())) : name, listed.empty()});
  }
  for (const fb::Signature* signature : items(root.signatures())) {
    if (signature->program() >= listed.size()) continue;
    CalledGraphs::Listed& program = listed[signature->program()];
    program.is_entry = true;
    if (!bytes_of(signature->key()).empty()) program.name = bytes_of(signature->key());
  }
  for (const fb::Program* program : items(root.programs())) {
    if (listed.size() == 1) break;
    for (const fb::Call* call : items(program->calls())) {
      for (const Options::Called& called : Options(builder, *call).called) {
        if (called.program >= 0 && called.program < std::ssize(listed))
          ++listed[called.program].callers;
      }
    }
  }
  return listed;
}

// Versions are text that is padded with zeros. The rest are flatbuffers of their own.
Attributes read_metadata(Builder& builder, const fb::Root& root, const Tensors& tensors) {
  constexpr std::size_t kLongestText = 200;
  std::vector<Attribute> entries;
  for (const fb::Named* entry : items(root.metadata())) {
    const std::string_view name = builder.copy(bytes_of(entry->name()));
    const auto fault = builder.try_or_roll_back([&] {
      const std::string_view bytes = tensors.buffer(entry->index()).bytes;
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

bool recognises(std::string_view bytes) { return has_magic(bytes, 4, "TFL3"); }

Builder read(const Input& input) {
  const auto* root = verified_root<fb::Root>(input.bytes());
  if (root == nullptr)
    fail("this TFLite model is cut off or damaged; convert or download it again");
  if (items(root->programs()).size() == 0) fail("this TFLite model has no subgraph");
  Builder builder;
  builder.limit_memory_for(input.bytes().size());
  Tensors tensors(builder, input, *root);
  CalledGraphs graphs(builder, list_programs(builder, *root));
  ProgramFile file{builder, *root, tensors, graphs};
  graphs.read_all([&](std::size_t place, GraphDraft& draft) { read_program(file, place, draft); });
  tensors.finish();
  builder.info() = {.format = "tflite",
                    .format_version = builder.copy(concat("schema ", root->version())),
                    .producer = builder.copy(bytes_of(root->description())),
                    .metadata = read_metadata(builder, *root, tensors)};
  return builder;
}

}  // namespace irlens::tflite
