#include "os/output_file.h"

#include <list>

#include "base/fail.h"
#include "base/progress.h"
#include "os/deferred_signals.h"
#include "os/output_stream.h"
#include "os/staged_file.h"

namespace irlens {
namespace {

namespace fs = std::filesystem;

void replace_files(std::span<const OutputFile> files) {
  constexpr std::size_t kBytesPerUnitOfWork = 256;
  const DeferredSignals deferred;
  std::list<StagedFile> staged;
  for (const OutputFile& file : files) staged.emplace_back(file.path, link_target(file.path));
  auto stage = staged.begin();
  for (const OutputFile& file : files) {
    file.produce([&](std::string_view bytes) {
      checkpoint(bytes.size() / kBytesPerUnitOfWork);
      if (deferred.has_arrived()) fail("writing {} was interrupted", file.path.string());
      if (!write_all(stage->descriptor(), bytes)) fail_to_write(file.path, system_error_text());
    });
    ++stage;
  }
  for (StagedFile& file : staged) file.close();
  // One rename replaces one file. Of several, the old ones go first, so that no kill mixes them.
  for (auto file = staged.rbegin(); staged.size() > 1 && file != staged.rend(); ++file)
    file->set_old_aside();
  for (StagedFile& file : staged) file.place();
  for (StagedFile& file : staged) file.commit();
}

}  // namespace

bool is_stream(const fs::path& path) { return is_stream_at(link_target(path)); }

void write_file(const fs::path& path, std::string_view bytes) {
  write_file_in_pieces(path, [bytes](const Sink& sink) { sink(bytes); });
}

void write_file_in_pieces(const fs::path& path, const std::function<void(const Sink&)>& produce) {
  const OutputFile file{path, produce};
  const fs::path target = link_target(path);
  is_stream_at(target) ? append_to_stream(file, target) : replace_files({&file, 1});
}

void write_files_together(std::span<const OutputFile> files) {
  for (const OutputFile& file : files) {
    if (is_stream(file.path))
      fail_to_write(file.path, "it is a stream, and this output consists of several files");
  }
  replace_files(files);
}

}  // namespace irlens
