#include "base/source.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <utility>

#include "base/fail.h"

namespace irlens {
namespace {

std::int64_t modification_time(const struct stat& status) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(status.st_mtim.tv_sec) * 1000000000U +
                                   static_cast<std::uint64_t>(status.st_mtim.tv_nsec));
}

}  // namespace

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
  source->modified_ = modification_time(status);
  source->file_ = std::move(file);
  source->path_ = path;
  return source;
}

std::shared_ptr<Source> Source::refer_to(const std::filesystem::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) throw Error(system_error_text());
  if (!S_ISREG(status.st_mode)) fail("it is not a regular file");
  auto source = std::make_shared<Source>("");
  source->size_ = static_cast<std::uint64_t>(status.st_size);
  source->modified_ = modification_time(status);
  source->path_ = path;
  return source;
}

bool Source::is_at(const std::filesystem::path& path) const {
  std::error_code missing;
  return !path_.empty() && std::filesystem::equivalent(path_, path, missing);
}

std::string Source::read(std::uint64_t offset, std::uint64_t count) const {
  if (offset > size_ || count > size_ - offset) fail("its data lies past the end of the file");
  if (reader_) return reader_(offset, count);
  std::string bytes(count, '\0');
  read_into(offset, bytes);
  return bytes;
}

void Source::read_into(std::uint64_t offset, std::span<char> bytes) const {
  const std::uint64_t count = bytes.size();
  if (path_.empty()) {
    memory_.copy(bytes.data(), count, offset);
    return;
  }

  const Descriptor reopened(file_ ? -1 : ::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const int file = file_ ? file_.get() : reopened.get();
  struct stat status{};
  if (file < 0 || ::fstat(file, &status) != 0) {
    fail("cannot open {}: {}", path_.string(), system_error_text());
  }
  bool intact = std::cmp_equal(status.st_size, size_) && modification_time(status) == modified_;
  for (std::uint64_t done = 0; intact && done < count;) {
    const ssize_t got =
        ::pread(file, &bytes[done], count - done, static_cast<off_t>(offset + done));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) fail("cannot read {}: {}", path_.string(), system_error_text());
    intact = got > 0;
    done += static_cast<std::uint64_t>(got);
  }
  if (!intact) fail("{} has changed since it was opened; load it again", path_.string());
}

Mapping::Mapping(const Source& source) : bytes_(source.memory_) {
  if (!source.file_ || source.size_ == 0) return;
  void* address = ::mmap(nullptr, source.size_, PROT_READ, MAP_PRIVATE, source.file_.get(), 0);
  if (address == MAP_FAILED) fail("cannot map it into memory: {}", system_error_text());
  mapped_ = address;
  bytes_ = {static_cast<const char*>(address), source.size_};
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
