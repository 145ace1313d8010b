#include "formats/torch_export/raw_weights.h"

#include "base/arithmetic.h"
#include "base/strings.h"
#include "formats/torch_export/types.h"
#include "model/element_type.h"

namespace irlens::torch_export {
namespace {

std::uint64_t whole_number(const Json& json) {
  return as_unsigned(json.IsObject() ? *UnionMember(json).content : json, "strides");
}

bool is_row_major(const Type& type, std::span<const std::uint64_t> strides) {
  if (strides.size() != type.dims.size()) return false;
  std::uint64_t step = 1;
  for (std::size_t axis = strides.size(); axis-- > 0;) {
    if (type.dims[axis].size > 1 && strides[axis] != step) return false;
    step *= static_cast<std::uint64_t>(type.dims[axis].size);
  }
  return true;
}

}  // namespace

RawWeights::RawWeights(Builder& builder, ZipArchive& archive, const std::string& root,
                       std::string_view program)
    : builder_(builder), archive_(archive) {
  const std::string order = root + "byteorder";
  is_big_endian_ = archive.find(order) != nullptr && archive.read(order) == "big";
  for (const std::string_view kind : {"weights", "constants"}) {
    const std::string folder = concat(root, "data/", kind, '/');
    const std::string name = concat(folder, program, '_', kind, "_config.json");
    if (archive.find(name) == nullptr) continue;
    configs_.push_back(std::make_unique<JsonDocument>(archive.read(name)));
    for (const auto& entry : object_member(configs_.back()->root(), "config")) {
      listed_[as_string(entry.name, "")] = {folder, &entry.value};
      if (const Json* meta = member(entry.value, "tensor_meta")) {
        first_elements_.try_emplace(string_member(entry.value, "path_name"),
                                    element_type(as_integer(required(*meta, "dtype"), "dtype")));
      }
    }
  }
}

TensorData RawWeights::locate(const ZipArchive::Entry& entry, const Type& type,
                              const StridedView& view) {
  if (is_big_endian_) return TensorData::absent(MissingCause::big_endian);
  const auto start = checked_product(view.first, traits(type.element).bits / 8);
  const auto size = type.byte_size();
  if (!entry.is_deflated && start && size && is_row_major(type, view.strides)) {
    const auto part = entry.stored.part(*start, *size);
    if (part && entry.size >= kLargeWeightBytes && *size <= kSmallTensorBytes)
      return {.resident = builder_.copy(part->source->read(part->offset, *size))};
    if (part) return part->as_tensor_data(builder_);
    ++missing_count_;
    return TensorData::absent("the archive holds too few bytes for it");
  }
  return {.source = entry.stored.source,
          .offset = entry.stored.offset,
          .size = entry.stored.bytes.size(),
          .decode = entry.is_deflated ? ZipArchive::inflate_tensor : nullptr,
          .view = builder_.copy_one(StridedView{view.first, builder_.copy(view.strides)}).data()};
}

Weight RawWeights::find(std::string_view target, const Type& type) {
  const Listed* listed = listed_.find(target);
  const Json* pickled = listed == nullptr ? nullptr : member(*listed->json, "use_pickle");
  if (pickled != nullptr && pickled->IsTrue()) return pickled_weights(builder_)(target, type);
  std::string path =
      listed == nullptr ? "" : concat(listed->folder, string_member(*listed->json, "path_name"));
  const ZipArchive::Entry* entry = listed == nullptr ? nullptr : archive_.find(path);
  if (entry == nullptr) {
    ++missing_count_;
    return {builder_.add(Tensor{.type = type}, TensorData::absent("the archive does not hold it"))};
  }

  const Json& meta = required(*listed->json, "tensor_meta");
  const Type stored = TypeReader(builder_).tensor(meta);
  const std::uint64_t first = whole_number(required(meta, "storage_offset"));
  append(path, ' ', to_string(stored), ' ', first);
  std::vector<std::uint64_t> strides;
  for (const Json& stride : array_member(meta, "strides")) {
    append(path, ' ', strides.emplace_back(whole_number(stride)));
  }
  const auto [tied, is_new] = tied_.try_emplace(path);
  if (is_new)
    tied->second = builder_.add(Tensor{.type = stored}, locate(*entry, stored, {first, strides}));
  const std::string_view storage = string_member(*listed->json, "path_name");
  const ElementType loaded = first_elements_[storage];
  return {tied->second, &meta, storage, loaded == stored.element ? ElementType::unknown : loaded};
}

void RawWeights::report() {
  if (missing_count_ == 0) return;
  builder_.warn(concat("the archive lacks the values of ", counted(missing_count_, "weight")));
}

}  // namespace irlens::torch_export
