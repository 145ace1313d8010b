#include "os/source.h"

#include <utility>

#include "base/fail.h"
#include "os/input_file.h"

namespace irlens {

std::shared_ptr<Source> Source::open(const std::filesystem::path& path) {
  if (path == "-") return std::make_shared<Source>(read_all(kStandardInput));
  Descriptor file = open_for_reading(path);
  const std::optional<FileStatus> status = file ? status_of(file) : std::nullopt;
  if (!status) fail("cannot open it: {}; check the path", system_error_text());
  if (status->kind == FileStatus::Kind::directory)
    fail("this is a directory; name a model file inside it");
  if (status->kind == FileStatus::Kind::other)
    return std::make_shared<Source>(read_all(file.get()));

  auto source = std::make_shared<Source>("");
  source->size_ = status->size;
  source->file_ = std::make_shared<InputFile>(path, *status, std::move(file));
  return source;
}

std::shared_ptr<Source> Source::refer_to(const std::filesystem::path& path) {
  const std::optional<FileStatus> status = status_of(path);
  if (!status) throw Error(system_error_text());
  if (status->kind != FileStatus::Kind::regular) fail("it is not a regular file");
  auto source = std::make_shared<Source>("");
  source->size_ = status->size;
  source->file_ = std::make_shared<InputFile>(path, *status, Descriptor());
  return source;
}

std::shared_ptr<Source> Source::spool(const std::function<std::string_view()>& next) {
  Descriptor file = create_scratch_file();
  if (!file) fail("cannot make a temporary file: {}", system_error_text());
  auto source = std::make_shared<Source>("");
  for (std::string_view piece; !(piece = next()).empty(); source->size_ += piece.size()) {
    if (!write_all(file.get(), piece))
      fail("cannot write a temporary file: {}", system_error_text());
  }
  source->spooled_ = std::make_shared<Descriptor>(std::move(file));
  return source;
}

bool Source::is_at(const std::filesystem::path& path) const { return file_ && file_->is_at(path); }

std::string Source::read(std::uint64_t offset, std::uint64_t count) const {
  if (offset > size_ || count > size_ - offset) fail("its data lies past the end of the file");
  if (reader_) return reader_(offset, count);
  std::string bytes(count, '\0');
  read_into(offset, bytes);
  return bytes;
}

void Source::read_into(std::uint64_t offset, std::span<char> bytes) const {
  if (file_) return file_->read_into(offset, bytes);
  if (!spooled_) {
    memory_.copy(bytes.data(), bytes.size(), offset);
    return;
  }
  while (!bytes.empty()) {
    const std::int64_t count = read_some_at(spooled_->get(), bytes, offset);
    if (count <= 0) fail("cannot read a temporary file: {}", system_error_text());
    bytes = bytes.subspan(static_cast<std::size_t>(count));
    offset += static_cast<std::uint64_t>(count);
  }
}

Mapping::Mapping(const Source& source, [[maybe_unused]] CopyNeeded* copy_needed)
    : bytes_(source.memory_) {
  if ((!source.file_ && !source.spooled_) || source.size_ == 0) return;
#ifdef __EMSCRIPTEN__
  // A browser cannot map a file. What is not written to here takes addresses, but no memory.
  copy_.reset(new char[source.size_]);
  const std::span<char> copy(copy_.get(), source.size_);
  copy_needed != nullptr ? copy_needed(source, copy) : source.read_into(0, copy);
  bytes_ = {copy.data(), copy.size()};
#else
  mapped_ = source.file_ ? source.file_->map() : map_file(*source.spooled_, source.size_);
  if (mapped_ == nullptr) fail("cannot read a temporary file: {}", system_error_text());
  bytes_ = {static_cast<const char*>(mapped_), source.size_};
#endif
}

Mapping::~Mapping() {
  if (mapped_ != nullptr) unmap_file(mapped_, bytes_.size());
}

void Mapping::passed_over(std::size_t count) {
  constexpr std::size_t kInterval = 16 << 20;
  passed_ += count;
  if (passed_ < kInterval || mapped_ == nullptr) return;
  passed_ = 0;
  release_mapped_pages(mapped_, bytes_.size());
}

}  // namespace irlens
