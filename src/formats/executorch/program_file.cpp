#include "formats/executorch/program_file.h"

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"

namespace irlens::executorch {
namespace {

void check_version(std::string_view bytes, std::string_view known, std::string_view what) {
  if (has_magic(bytes, kFileIdentifierAt, known)) return;
  if (!has_magic(bytes, kFileIdentifierAt, known.substr(0, 2)))
    fail("this bundle holds no ExecuTorch program");
  const std::string_view version = bytes.substr(4, 4);
  fail("this ExecuTorch {} has version {}, {}", what, printable(version),
       version < known ? concat("from before the schema was frozen as ", known, "; export it again")
                       : concat("and irlens reads ", known, "; upgrade irlens"));
}

FileRange unbundled(const FileRange& file) {
  if (!has_magic(file.bytes, kFileIdentifierAt, "BP")) return file;
  check_version(file.bytes, "BP08", "bundle");
  const auto* bundle = verified_root<fb::BundledProgram>(file.bytes);
  if (bundle == nullptr) fail("this ExecuTorch bundle is cut off or damaged; copy it again");
  return file.around(bytes_of(bundle->program()));
}

}  // namespace

ProgramFile::ProgramFile(Builder& builder, const Input& input)
    : builder_(builder),
      whole_(FileRange::of(builder, input)),
      file_(unbundled(whole_)),
      flatbuffer_(file_),
      named_(builder, input) {
  open_program();
  named_.add(file_, segment_base_, program_->segments(), program_->named_data(), {});
  named_.open_given_files();
  const bool is_cut =
      std::ranges::any_of(items(program_->segments()), [&](const fb::DataSegment* s) {
        return segment_of(file_, segment_base_, s).bytes.size() < s->size();
      });
  if (is_cut)
    builder.warn_incomplete(
        "the file is cut off after its program, so weights or payloads are missing");
}

void ProgramFile::open_program() {
  // Byte offsets of the fields of the optional extended header.
  constexpr std::size_t kHeaderMagicAt = 8;
  constexpr std::size_t kProgramSizeAt = 16;
  constexpr std::size_t kSegmentBaseAt = 24;
  check_version(file_.bytes, "ET12", "program");
  if (has_magic(file_.bytes, kHeaderMagicAt, "eh00")) {
    flatbuffer_ = file_.part(0, number_at<std::uint64_t>(file_.bytes, kProgramSizeAt))
                      .value_or(file_.around({}));
    segment_base_ = number_at<std::uint64_t>(file_.bytes, kSegmentBaseAt);
  }
  program_ = verified_root<fb::Program>(flatbuffer_.bytes);
  if (program_ == nullptr) {
    fail(
        "this ExecuTorch program (ET12) is cut off, damaged, or from before October 2023, when its "
        "schema was frozen; copy or export it again");
  }
}

FileRange ProgramFile::segment(std::int64_t index) const {
  return segment_of(file_, segment_base_, item(program_->segments(), index));
}

FileRange ProgramFile::from_offset(const fb::SubsegmentOffsets* offsets,
                                   std::uint32_t index) const {
  if (offsets == nullptr || index >= items(offsets->offsets()).size()) return file_.around({});
  const FileRange all = segment(offsets->segment_index());
  return all.around(all.bytes.substr(
      std::min<std::uint64_t>(items(offsets->offsets())[index], all.bytes.size())));
}

bool ProgramFile::is_stored(const fb::Tensor& stored) {
  return stored.data_buffer_idx() > 0 ||
         (stored.extra_tensor_info() != nullptr &&
          stored.extra_tensor_info()->location() == fb::TensorDataLocation::EXTERNAL);
}

TensorId ProgramFile::tensor(const fb::Tensor& stored, const Type& type) {
  const fb::ExtraTensorInfo* extras = stored.extra_tensor_info();
  if (extras != nullptr && extras->location() == fb::TensorDataLocation::EXTERNAL) {
    return named_.tensor(bytes_of(extras->fully_qualified_name()), type, stored.dim_order());
  }
  FileRange range = from_offset(program_->constant_segment(), stored.data_buffer_idx());
  if (stored.allocation_info() != nullptr) {
    const auto state =
        static_cast<std::int64_t>(extras == nullptr ? 0 : extras->mutable_data_segments_idx());
    range = from_offset(item(program_->mutable_data_segments(), state), stored.data_buffer_idx());
  }
  if (const auto* early = item(program_->constant_buffer(), stored.data_buffer_idx());
      early != nullptr && range.bytes.empty()) {
    range = file_.around(bytes_of(early->storage()));
  }
  const auto [known, is_new] = tensors_.try_emplace(
      concat(range.offset, ' ', to_string(type), bytes_of(stored.dim_order())));
  if (is_new)
    known->second =
        builder_.add(Tensor{.type = type}, tensor_data(builder_, range, type, stored.dim_order()));
  return known->second;
}

FileRange ProgramFile::payload(const fb::BackendDelegate& delegate, std::string_view name) {
  const fb::BackendDelegateDataReference* reference = delegate.processed();
  FileRange range = file_.around({});
  if (reference != nullptr && reference->location() == fb::DataLocation::SEGMENT) {
    range = segment(reference->index());
  } else if (const auto* data = reference == nullptr
                                    ? nullptr
                                    : item(program_->backend_delegate_data(), reference->index())) {
    range = file_.around(bytes_of(data->data()));
  }
  parts_.claim(name, range);
  return range;
}

void ProgramFile::finish() {
  if (const Map rest = opaque_call_ == NodeId::none ? Map{} : named_.unclaimed();
      !rest.entries.empty())
    builder_.extend(builder_[opaque_call_].attributes, "named_data", rest);
  named_.report();
}

Map ProgramFile::parts() {
  for (const fb::Buffer* constant : items(program_->constant_buffer())) {
    parts_.claim("constants", file_.around(bytes_of(constant->storage())));
  }
  if (const fb::SubsegmentOffsets* constants = program_->constant_segment();
      constants != nullptr && !items(constants->offsets()).empty()) {
    parts_.claim("constants", segment(constants->segment_index()));
  }
  for (const fb::SubsegmentOffsets* state : items(program_->mutable_data_segments()))
    parts_.claim("initial state", segment(state->segment_index()));
  for (const fb::NamedData* named : items(program_->named_data()))
    parts_.claim("named data", segment(named->segment_index()));
  parts_.claim("program", flatbuffer_);
  for (std::uint32_t i = 0; i < items(program_->segments()).size(); ++i)
    parts_.claim("unused segments", segment(i));
  parts_.claim("padding", file_);
  parts_.claim("bundled tests", whole_);
  return parts_.sizes(builder_);
}

}  // namespace irlens::executorch
