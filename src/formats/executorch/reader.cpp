#include "formats/executorch/reader.h"

#include <optional>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/executorch/etrecord.h"
#include "formats/executorch/method_reader.h"
#include "formats/support/companion.h"
#include "formats/support/graph_draft.h"
#include "model/metadata_keys.h"

namespace irlens::executorch {
namespace {

// Two letters and a version, after the offset of a flatbuffer's root.
bool has_identifier(std::string_view bytes, std::string_view letters) {
  return bytes.size() >= 8 && has_magic(bytes, kFileIdentifierAt, letters) && bytes[3] == '\0' &&
         parse_number<unsigned>(bytes.substr(6, 2));
}

Builder read_with_record(const Input& input, const Source* record_file) {
  Builder builder;
  builder.limit_memory_for(input.bytes().size());
  ProgramFile file(builder, input);
  builder.info() = {file.is_bundled() ? "bpte" : "pte",
                    file.is_bundled() ? "BP08 around ET12" : "ET12"};
  std::optional<ETRecord> record;
  const auto with_record = [&](auto use) {
    if (record_file != nullptr) about_file("ETRecord", input.options.etrecord, use);
  };
  with_record([&] {
    std::vector<std::string_view> methods;
    for (const fb::ExecutionPlan* method : items(file.program().execution_plan()))
      methods.push_back(bytes_of(method->name()));
    record.emplace(builder, *record_file).require_methods(methods);
  });

  for (const fb::ExecutionPlan* method : items(file.program().execution_plan())) {
    const std::string_view name = bytes_of(method->name());
    const auto first = static_cast<NodeId>(builder.model().nodes().size());
    const auto graph = static_cast<GraphId>(builder.model().graphs().size());
    std::map<std::size_t, std::size_t> output_counts;
    with_record([&] { output_counts = record->output_counts(name); });
    std::vector<NodeId> instructions;
    try {
      instructions = read_method(builder, file, *method, output_counts);
    } catch (const Error& error) {
      fail("the method {} is damaged: {}; export the program again", in_quotes(name), error.what());
    }
    with_record([&] { record->annotate(graph, instructions, first); });
  }
  file.finish();
  builder.extend(builder.info().metadata, keys::kFileParts, file.parts());
  return builder;
}

}  // namespace

bool is_program(std::string_view bytes) {
  return has_identifier(bytes, "ET") || has_identifier(bytes, "BP");
}

Builder read_program(const Input& input) {
  const std::filesystem::path& path = input.options.etrecord;
  if (path.empty()) return read_with_record(input, nullptr);
  const auto record = about_file("ETRecord", path, [&] { return Source::open(path); });
  return read_with_record(input, record.get());
}

void require_own_record(const Model& program, const Model& record, std::string_view record_name) {
  const Source* program_file = Storage::original(program);
  const Source* record_file = Storage::original(record);
  if (!program.info().format.ends_with("pte") || record.info().format != "etrecord" ||
      program_file == nullptr || record_file == nullptr)
    return;
  if (Builder scratch; !ETRecord(scratch, *record_file).has_program()) return;
  Mapping mapping(*program_file);
  const auto lent =
      std::make_shared<Source>(program_file->size(), std::bind_front(&Source::read, program_file));
  read_with_record({lent, mapping, {}, {.ignore_external_data = true, .etrecord = record_name}},
                   record_file);
}

bool is_data_file(std::string_view bytes) { return has_identifier(bytes, "FT"); }

Builder read_data_file(const Input& input) {
  Builder builder;
  builder.limit_memory_for(input.bytes().size());
  NamedData data(builder, input);
  data.add_data_file(FileRange::of(builder, input), {});
  GraphDraft graph(builder, "");
  for (const auto& [key, entry] : data.entries()) {
    const TensorId tensor = data.bytes(key);
    graph.add_weight(key, builder.model()[tensor].type, tensor);
  }
  graph.finish();
  builder.info() = {"ptd", "FT01"};
  return builder;
}

}  // namespace irlens::executorch
