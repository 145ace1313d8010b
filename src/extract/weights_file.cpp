#include "extract/weights_file.h"

#include "base/strings.h"
#include "formats/onnx/fields.h"
#include "model/dataflow.h"
#include "model/storage.h"

namespace irlens {
namespace {

void put_external_data(std::string& out, std::string_view key, std::string_view text) {
  std::string entry;
  put_field(entry, onnx::StringStringEntryProto::kKey, key);
  put_field(entry, onnx::StringStringEntryProto::kValue, text);
  put_field(out, onnx::TensorProto::kExternalData, entry);
}

}  // namespace

WeightsFile::WeightsFile(const Model& model, std::string_view name) : name_(name) {
  for (const TensorId id : IdRange<TensorId>(model.tensors().size())) {
    const Source* source = Storage::data(model, id).source;
    if (!model[id].location.empty() && source != nullptr)
      sources_.emplace(model[id].location, source);
  }
}

// Tensors that share their bytes go on sharing them.
std::uint64_t WeightsFile::offset_of(const Source& source, std::uint64_t offset,
                                     std::uint64_t size) {
  constexpr std::uint64_t kAlignment = 64;
  const auto [known, is_new] = offsets_.try_emplace({&source, offset, size});
  if (is_new) {
    content_.append(std::string((kAlignment - content_.size() % kAlignment) % kAlignment, '\0'));
    known->second = content_.size();
    content_.append(source, offset, size);
  }
  return known->second;
}

std::optional<Spliced> WeightsFile::take(OnnxCopier& copier, std::string_view tensor) {
  const TensorHeader header(tensor);
  if (!header.is_external) return std::nullopt;
  const auto found = sources_.find(header.location);
  const Source* source = found == sources_.end() ? nullptr : found->second;
  std::string location_fields;
  const bool is_empty = header.length == 0U;
  if (is_empty) {
    // It moves into the model, because onnx takes a length of 0 for the rest of the file.
    put_field(location_fields, onnx::TensorProto::kRawData, "");
  } else if (source != nullptr && header.offset && *header.offset <= source->size() &&
             header.length.value_or(0) <= source->size() - *header.offset) {
    const std::uint64_t size = header.length.value_or(source->size() - *header.offset);
    put_external_data(location_fields, "location", name_);
    put_external_data(location_fields, "offset", concat(offset_of(*source, *header.offset, size)));
    put_external_data(location_fields, "length", concat(size));
  } else {
    ++missing_count_;
    has_name_of_missing_file_ |= std::filesystem::path(header.location).lexically_normal() == name_;
    return std::nullopt;
  }
  Spliced out;
  copier.for_each_field(tensor, [&](const ProtoField& field) {
    if (field.number != onnx::TensorProto::kExternalData &&
        (field.number != onnx::TensorProto::kDataLocation || !is_empty))
      copier.copy(out, Proto::tensor, field);
  });
  out.append(location_fields);
  return out;
}

}  // namespace irlens
