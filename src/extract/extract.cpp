#include "irlens/extract.h"

#include <algorithm>
#include <functional>
#include <set>

#include "analysis/weights/selected_weights.h"
#include "base/fail.h"
#include "base/file_names.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "dumps/npy.h"
#include "extract/onnx_piece.h"
#include "extract/spliced.h"
#include "formats/support/file_range.h"
#include "irlens/print.h"
#include "model/dataflow.h"
#include "model/element_type.h"
#include "model/entry_graphs.h"
#include "model/metadata_keys.h"
#include "model/plain_array.h"
#include "model/storage.h"
#include "os/output_file.h"

namespace irlens {
namespace {

namespace fs = std::filesystem;

struct File {
  std::string name;
  // Throws Error before it writes anything if the content cannot be read.
  std::function<void(const Sink&)> produce;
};

void refuse_to_overwrite_input(const Model& model, const fs::path& path) {
  if (Storage::reads(model, path))
    fail("{} is read with the model; choose another output path", path.string());
}

void write_npy(const Model& model, TensorId id, const Sink& sink) {
  std::vector<std::int64_t> dims(model[id].type.dims.size());
  std::ranges::transform(model[id].type.dims, dims.begin(), &Dim::size);
  write_plain_array(
      model, id, [&](ElementType element) { sink(dumps::npy_header(element, dims)); }, sink);
}

std::vector<File> weight_files(const Model& model, const Selection& selection) {
  std::vector<File> files;
  for (const ValueId id : selected_weights(model, selection))
    files.push_back({concat(model[id].name, ".npy"),
                     std::bind_front(write_npy, std::cref(model), model[id].tensor)});
  if (files.empty()) fail("there is no weight to write");
  return files;
}

std::string_view extension_of(std::string_view payload) {
  const std::pair<std::string_view, std::string_view> kIdentifiers[] = {
      {"TOSA", ".tosa"}, {"XH00", ".xnnpack"}, {"XN0", ".xnnpack"}, {"VH00", ".vulkan"}};
  for (const auto& [identifier, extension] : kIdentifiers) {
    if (has_magic(payload, kFileIdentifierAt, identifier)) return extension;
  }
  return payload.starts_with("vela_bin") ? ".vela" : payload.starts_with("VGF1") ? ".vgf" : ".bin";
}

std::vector<File> payload_files(const Model& model, const Selection& selection) {
  const std::vector<bool> in_view = graphs_in_view(model);
  const Source* source = Storage::original(model);
  std::vector<File> files;
  for (const NodeId id : node_ids(model)) {
    const Node& node = model[id];
    const auto* offset = find<std::int64_t>(node.metadata, keys::kPayloadOffset);
    // It comes first, before any compile spec of the same name.
    const auto* size =
        node.attributes.empty() ? nullptr : node.attributes[0].value.as<std::int64_t>();
    if (source == nullptr || offset == nullptr || size == nullptr || node.placement == nullptr ||
        !selection.shows(id) || !in_view[row(node.graph)])
      continue;
    const std::string start = source->read(*offset, std::min<std::int64_t>(*size, 16));
    const auto first = static_cast<std::uint64_t>(*offset);
    const auto count = static_cast<std::uint64_t>(*size);
    files.push_back({concat(node.placement->partition, '_', node.op, extension_of(start)),
                     [=](const Sink& sink) {
                       if (count > source->size() - first)
                         fail("its data lies past the end of the file");
                       Spliced payload;
                       payload.append(*source, first, count);
                       payload.write(sink);
                     }});
  }
  if (files.empty())
    fail(
        "there is no delegate's payload to write; give --weights for .npy files, or a name that "
        "ends in .onnx or .json");
  return files;
}

Extracted write_into(const Model& model, const fs::path& folder, const std::vector<File>& files) {
  std::set<std::string> taken;
  std::vector<fs::path> paths;
  for (const File& file : files) {
    const fs::path& path = paths.emplace_back(folder / unused_file_name(file.name, taken));
    refuse_to_overwrite_input(model, path);
    if (std::error_code missing; fs::is_symlink(path, missing))
      fail("{} is a link, which may lead out of the folder", path.string());
  }
  std::error_code error;
  const bool is_new = fs::create_directories(folder, error);
  if (error) fail("cannot make {}: {}", folder.string(), error.message());
  Extracted extracted;
  for (std::size_t i = 0; i < files.size(); ++i) {
    // One weight that cannot be read does not stop the others. Any other failure does.
    bool is_waiting_for_content = false;
    try {
      write_file_in_pieces(paths[i], [&](const Sink& sink) {
        is_waiting_for_content = true;
        files[i].produce([&](std::string_view piece) {
          is_waiting_for_content = false;
          sink(piece);
        });
        is_waiting_for_content = false;
      });
      extracted.files.push_back(paths[i]);
    } catch (const Error& failure) {
      if (!is_waiting_for_content) throw;
      extracted.warnings.push_back(
          concat(printable(files[i].name), " is not written: ", failure.what()));
    }
  }
  if (!extracted.files.empty()) return extracted;
  if (is_new) fs::remove(folder, error);
  throw Error(extracted.warnings[0]);
}

}  // namespace

Extracted extract(const Model& model, const fs::path& output, const ExtractOptions& options) {
  if (output.empty()) fail("the output needs a name");
  refuse_to_overwrite_input(model, output);
  const std::string extension = lowercase(output.extension().string());
  if (extension == ".json") {
    write_file(output, snapshot(model, {.selection = options.selection,
                                        .weights = options.weights,
                                        .redact = options.redact}));
    return {{output}};
  }
  if (options.redact) fail("only a snapshot can be redacted; end the name in .json");
  if (extension == ".onnx") return write_onnx_piece(model, options.selection, output);
  if (std::error_code missing; !extension.empty() && !fs::is_directory(output, missing))
    fail(
        "cannot tell what to write to {}; end its name in .onnx or .json, or name a folder with / "
        "at its end",
        output.string());
  return write_into(model, output,
                    options.weights ? weight_files(model, options.selection)
                                    : payload_files(model, options.selection));
}

}  // namespace irlens
