#include "os/source.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cstdlib>
#include <utility>

#include "base/fail.h"
#include "os/input_file.h"

namespace irlens {

std::shared_ptr<Source> Source::open(const std::filesystem::path& path) {
  if (path == "-") return std::make_shared<Source>(read_all(STDIN_FILENO));
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) {
    fail("cannot open it: {}; check the path", system_error_text());
  }
  if (S_ISDIR(status.st_mode)) fail("this is a directory; name a model file inside it");
  if (!S_ISREG(status.st_mode)) return std::make_shared<Source>(read_all(file.get()));

  auto source = std::make_shared<Source>("");
  source->size_ = static_cast<std::uint64_t>(status.st_size);
  source->file_ = std::make_shared<InputFile>(path, status, std::move(file));
  return source;
}

std::shared_ptr<Source> Source::refer_to(const std::filesystem::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) throw Error(system_error_text());
  if (!S_ISREG(status.st_mode)) fail("it is not a regular file");
  auto source = std::make_shared<Source>("");
  source->size_ = static_cast<std::uint64_t>(status.st_size);
  source->file_ = std::make_shared<InputFile>(path, status, Descriptor());
  return source;
}

std::shared_ptr<Source> Source::spool(const std::function<std::string_view()>& next) {
  std::string name = (std::filesystem::temp_directory_path() / "irlens-XXXXXX").string();
  Descriptor file(::mkostemp(name.data(), O_CLOEXEC));
  if (!file) fail("cannot make a temporary file: {}", system_error_text());
  ::unlink(name.c_str());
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
    const ssize_t count =
        ::pread(spooled_->get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count <= 0) fail("cannot read a temporary file: {}", system_error_text());
    bytes = bytes.subspan(static_cast<std::size_t>(count));
    offset += static_cast<std::uint64_t>(count);
  }
}

Mapping::Mapping(const Source& source) : bytes_(source.memory_) {
  if ((!source.file_ && !source.spooled_) || source.size_ == 0) return;
  mapped_ = source.file_
                ? source.file_->map()
                : ::mmap(nullptr, source.size_, PROT_READ, MAP_PRIVATE, source.spooled_->get(), 0);
  if (mapped_ == MAP_FAILED) fail("cannot read a temporary file: {}", system_error_text());
  bytes_ = {static_cast<const char*>(mapped_), source.size_};
}

Mapping::~Mapping() {
  if (mapped_ != nullptr) ::munmap(mapped_, bytes_.size());
}

void Mapping::passed_over(std::size_t count) {
  constexpr std::size_t kInterval = 16 << 20;
  passed_ += count;
  if (passed_ < kInterval || mapped_ == nullptr) return;
  passed_ = 0;
  ::madvise(mapped_, bytes_.size(), MADV_DONTNEED);
}

}  // namespace irlens
