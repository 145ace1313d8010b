#include "irlens/extract.h"

#include <algorithm>
#include <functional>
#include <set>

#include "analysis/selected_weights.h"
#include "base/fail.h"
#include "base/file_names.h"
#include "base/output_file.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "extract/onnx_piece.h"
#include "irlens/print.h"
#include "model/dataflow.h"
#include "model/element_type.h"
#include "model/entry_graphs.h"
#include "model/metadata_keys.h"
#include "model/plain_array.h"
#include "model/storage.h"

namespace irlens {
namespace {

namespace fs = std::filesystem;

struct File {
  std::string name;
  std::function<std::string()> bytes;
};

void refuse_inputs(const Model& model, const fs::path& path) {
  if (Storage::reads(model, path))
    fail("{} is read with the model; choose another output path", path.string());
}

std::string npy_of(const Model& model, TensorId id) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kPreamble = 12;
  constexpr char kLetters[] = " biufc";  // Indexed by Encoding.
  const PlainArray array = plain_array(model, id);
  const ElementTraits& element = traits(array.element);
  std::string header = concat("{'descr': '<", kLetters[row(element.encoding)], element.bits / 8,
                              "', 'fortran_order': False, 'shape': (");
  for (const Dim& dim : model[id].type.dims) append(header, dim.size, ", ");
  header += ")}";
  header.append(kAlignment - 1 - (kPreamble + header.size()) % kAlignment, ' ') += '\n';
  std::string file("\x93NUMPY\x02\x00", 8);
  append_low_bytes(file, header.size(), 4);
  append(file, header, array.bytes);
  return file;
}

std::vector<File> weight_files(const Model& model, const Selection& selection) {
  std::vector<File> files;
  for (const ValueId id : selected_weights(model, selection))
    files.push_back(
        {concat(model[id].name, ".npy"), [&model, id] { return npy_of(model, model[id].tensor); }});
  if (files.empty()) fail("there is no weight to write");
  return files;
}

std::string_view extension_of(std::string_view payload) {
  const std::pair<std::string_view, std::string_view> kMarks[] = {
      {"TOSA", ".tosa"}, {"XH00", ".xnnpack"}, {"XN0", ".xnnpack"}, {"VH00", ".vulkan"}};
  for (const auto& [mark, extension] : kMarks) {
    if (payload.size() > 4 && payload.substr(4).starts_with(mark)) return extension;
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
    files.push_back({concat(node.placement->partition, '_', node.op, extension_of(start)),
                     [=] { return source->read(*offset, *size); }});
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
    refuse_inputs(model, path);
    if (std::error_code missing; fs::is_symlink(path, missing))
      fail("{} is a link, which may lead out of the folder", path.string());
  }
  Extracted extracted;
  for (std::size_t i = 0; i < files.size(); ++i) {
    std::string bytes;
    try {
      bytes = files[i].bytes();
    } catch (const Error& error) {
      extracted.warnings.push_back(
          concat(printable(files[i].name), " is not written: ", error.what()));
      continue;
    }
    if (std::error_code error; !fs::create_directories(folder, error) && error)
      fail("cannot make {}: {}", folder.string(), error.message());
    write_file(extracted.files.emplace_back(paths[i]), bytes);
  }
  if (extracted.files.empty()) throw Error(extracted.warnings[0]);
  return extracted;
}

}  // namespace

Extracted extract(const Model& model, const fs::path& output, const ExtractOptions& options) {
  if (output.empty()) fail("the output needs a name");
  refuse_inputs(model, output);
  const std::string extension = lowercase(output.extension().string());
  if (extension == ".json") {
    write_file(output,
               snapshot(model, {.selection = options.selection, .weights = options.weights}));
    return {{output}};
  }
  if (extension == ".onnx") {
    const fs::path beside = fs::path(output) += ".data";
    OnnxPiece piece = onnx_piece(model, options.selection, beside.filename().string());
    Extracted extracted{{output}, std::move(piece.warnings)};
    if (!piece.weights.empty()) {
      refuse_inputs(model, beside);
      write_file(extracted.files.emplace_back(beside), piece.weights);
    }
    write_file(output, piece.model);
    return extracted;
  }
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
