#include "formats/executorch/named_data.h"

#include <array>

#include "base/strings.h"
#include "base/unicode.h"
#include "formats/support/graph_draft.h"

namespace irlens::executorch {

FileRange segment_of(const FileRange& file, std::uint64_t base, const fb::DataSegment* segment) {
  const std::uint64_t size = file.bytes.size();
  if (segment == nullptr || base > size || segment->offset() > size - base) return file.around({});
  return file.around(file.bytes.substr(base + segment->offset(), segment->size()));
}

void NamedData::add(const FileRange& file, std::uint64_t base, const Segments* segments,
                    const NamedList* named, std::string_view location) {
  for (const fb::NamedData* entry : items(named)) {
    const FileRange range = segment_of(file, base, item(segments, entry->segment_index()));
    entries_.try_emplace(bytes_of(entry->key()), Entry{range, entry->tensor_layout(), location});
  }
}

void NamedData::add_data_file(const FileRange& file, std::string_view location) {
  // Byte offsets in the header that follows the flatbuffer's identifier.
  constexpr std::size_t kHeaderMagicAt = 8;
  constexpr std::size_t kSegmentBaseAt = 32;
  constexpr std::size_t kSegmentDataSizeAt = 40;
  constexpr std::size_t kHeaderEnd = 48;
  const std::string_view bytes = file.bytes;
  if (!has_magic(bytes, kFileIdentifierAt, "FT01") || !has_magic(bytes, kHeaderMagicAt, "FH01")) {
    fail("it is not an ExecuTorch data file of version FT01");
  }
  const auto base = number_at<std::uint64_t>(bytes, kSegmentBaseAt);
  if (bytes.size() < kHeaderEnd ||
      !file.part(base, number_at<std::uint64_t>(bytes, kSegmentDataSizeAt))) {
    fail("this ExecuTorch data file is cut off; copy it again");
  }
  // The first version of the schema had a number where the segments now are, so it reads as having
  // none.
  const auto* root = verified_root<fb::FlatTensor>(bytes);
  if (root == nullptr || (root->segments() == nullptr && items(root->named_data()).size() > 0)) {
    fail(
        "this ExecuTorch data file has version FT01 as written in early 2025, before its schema "
        "was frozen, or else it is damaged; export it again");
  }
  add(file, base, root->segments(), root->named_data(), location);
}

void NamedData::open(const std::filesystem::path& path) {
  about_file("data file", path, [&] {
    const Companion& file = files_.emplace_back(path);
    add_data_file({builder_.add(file.source), 0, file.mapping.bytes()},
                  builder_.copy(path.filename().string()));
  });
}

void NamedData::open_given_files() {
  for (const auto& path : input_.options.ptd_files) open(path);
  has_looked_ = !input_.options.ptd_files.empty();
}

// Another program's file would have the same keys, so only these two names are tried.
void NamedData::look_beside_program() {
  if (std::exchange(has_looked_, true) || input_.options.ignore_external_data) return;
  const std::filesystem::path& given = input_.options.external_data_dir;
  if (given.empty() && (input_.path.empty() || input_.path == "-")) return;
  const auto folder = given.empty() ? input_.path.parent_path() : given;
  for (const auto& name :
       {input_.path.stem().string(), std::string("_default_external_constant")}) {
    std::error_code error;
    if (!std::filesystem::is_regular_file(folder / (name + ".ptd"), error)) continue;
    problem_ = builder_.try_or_roll_back([&] { open(folder / (name + ".ptd")); }).value_or("");
    return;
  }
}

TensorId NamedData::tensor(std::string_view key, const Type& type, const DimOrder* order) {
  const auto [known, is_new] = tensors_.try_emplace(concat(key, ' ', to_string(type)));
  if (!is_new) return known->second;
  claimed_.emplace(key);
  const bool is_ignored = input_.options.ignore_external_data;
  if (!entries_.contains(key)) look_beside_program();

  Tensor tensor{.type = type};
  TensorData data = is_ignored ? TensorData::absent(MissingCause::external_data_ignored)
                               : TensorData::absent("no data file holds it");
  if (const auto found = entries_.find(key); found != entries_.end()) {
    const auto& [range, layout, location] = found->second;
    tensor.location = location;
    const Type held =
        layout == nullptr ? type : static_type(builder_, layout->scalar_type(), layout->sizes());
    if (layout == nullptr && is_row_major(order)) {
      data = range.as_tensor_data(builder_);  // All of it, so that a wrong size shows on reading.
    } else if (held.element == type.element && held.element_count() == type.element_count()) {
      data = tensor_data(builder_, range, type, order);
    } else {
      data =
          TensorData::absent(builder_.copy(concat("the data file holds it as ", to_string(held))));
      builder_.warn(concat(in_quotes(key), " is ", to_string(type), ", but ", data.missing));
    }
  } else if (!is_ignored) {
    ++missing_count_;
  }
  return known->second = builder_.add(tensor, data);
}

TensorId NamedData::bytes(std::string_view key) {
  if (!entries_.contains(key)) look_beside_program();
  const auto found = entries_.find(key);
  if (found == entries_.end()) return tensor(key, {Type::Kind::tensor, ElementType::uint8});
  const fb::TensorLayout* layout = found->second.layout;
  if (layout != nullptr)
    return tensor(key, static_type(builder_, layout->scalar_type(), layout->sizes()),
                  layout->dim_order());
  return tensor(key, tensor_type(builder_, ElementType::uint8, {},
                                 std::array{found->second.range.bytes.size()}));
}

Map NamedData::unclaimed() {
  look_beside_program();
  std::vector<Attribute> found;
  for (const auto& [key, entry] : entries_) {
    if (!claimed_.contains(key)) found.push_back({builder_.copy(key), bytes(key)});
  }
  return {builder_.copy(found)};
}

void NamedData::report() {
  if (missing_count_ == 0) return;
  builder_.warn(
      concat("the values of ", counted(missing_count_, "tensor"), " are in a .ptd file that ",
             problem_.empty() ? "is missing; name it with --ptd" : "cannot be read: " + problem_));
}

}  // namespace irlens::executorch
