#include "os/input_file.h"

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <utility>
#include <vector>

#include "base/fail.h"

namespace irlens {
namespace {

// A descriptor that is dropped here stays open until the reads that share it are done.
class OpenFiles {
 public:
  // Never destroyed, as a static Model may outlive any other static.
  static OpenFiles& of_process() {
    static auto* const files = new OpenFiles;
    return *files;
  }

  std::shared_ptr<const Descriptor> find(const InputFile* file) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(by_last_use_, file, &Held::first);
    if (found == by_last_use_.end()) return nullptr;
    std::rotate(found, found + 1, by_last_use_.end());
    return by_last_use_.back().second;
  }

  std::shared_ptr<const Descriptor> add(const InputFile* file, Descriptor opened) {
    const std::scoped_lock lock(mutex_);
    if (by_last_use_.size() == kMost) by_last_use_.erase(by_last_use_.begin());
    return by_last_use_.emplace_back(file, std::make_shared<Descriptor>(std::move(opened))).second;
  }

  void remove(const InputFile* file) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(by_last_use_, [&](const Held& held) { return held.first == file; });
  }

 private:
  using Held = std::pair<const InputFile*, std::shared_ptr<const Descriptor>>;
  static constexpr std::size_t kMost = 16;

  std::mutex mutex_;
  std::vector<Held> by_last_use_;
};

}  // namespace

InputFile::InputFile(const std::filesystem::path& path, const FileStatus& status, Descriptor opened)
    : name_(path), found_(status) {
  std::error_code nameless;
  path_ = real_path(path, nameless);
  if (nameless) path_ = path;
  wait_for_tick_after(status.changed);
  if (opened) OpenFiles::of_process().add(this, std::move(opened));
}

InputFile::~InputFile() { OpenFiles::of_process().remove(this); }

bool InputFile::is_at(const std::filesystem::path& path) const {
  std::error_code missing;
  return std::filesystem::equivalent(path_, path, missing);
}

void InputFile::fail_changed() const {
  fail("{} has changed since it was opened; load it again", name_.string());
}

std::shared_ptr<const Descriptor> InputFile::descriptor() const {
  if (auto held = OpenFiles::of_process().find(this)) return held;
  // A pipe that has taken its place must not block.
  Descriptor file = open_for_reading(path_, /*waits=*/false);
  if (!file && errno == ENOENT) fail("{} was moved or deleted since it was opened", name_.string());
  if (!file) fail("cannot open {}: {}", name_.string(), system_error_text());
  verify(file);
  return OpenFiles::of_process().add(this, std::move(file));
}

void InputFile::verify(const Descriptor& file) const {
  const std::optional<FileStatus> now = status_of(file);
  if (!now) fail("cannot read {}: {}", name_.string(), system_error_text());
  if (now->identity != found_.identity || now->size != found_.size ||
      now->modified != found_.modified)
    fail_changed();
  // `cp -p` sets the time of modification back, and nothing can do so with the time of change.
  // Deleting a file moves that too, but leaves its bytes to whoever has it open.
  const bool was_deleted = now->links == 0 && found_.links != 0;
  if (!was_deleted && now->changed != found_.changed)
    fail("{} has changed since it was opened, if only in name or permissions; load it again",
         name_.string());
}

void InputFile::read_into(std::uint64_t offset, std::span<char> bytes) const {
  const std::shared_ptr<const Descriptor> file = descriptor();
  for (std::size_t done = 0; done < bytes.size();) {
    const std::int64_t got = read_some_at(file->get(), bytes.subspan(done), offset + done);
    if (got < 0) fail("cannot read {}: {}", name_.string(), system_error_text());
    if (got == 0) fail_changed();
    done += static_cast<std::size_t>(got);
  }
  // Afterwards, so that a write during the read shows too.
  verify(*file);
}

void* InputFile::map() const {
  const std::shared_ptr<const Descriptor> file = descriptor();
  verify(*file);
  void* address = map_file(*file, found_.size);
  if (address == nullptr) fail("cannot map it into memory: {}", system_error_text());
  return address;
}

}  // namespace irlens
