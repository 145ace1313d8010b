#include "cli/model_command.h"

#include <algorithm>
#include <span>

#include "base/fail.h"
#include "base/progress.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "cli/terminal.h"
#include "formats/bundle/reader.h"
#include "formats/bundle/schema.h"
#include "os/progress_line.h"
#include "os/standard_streams.h"

namespace irlens::cli {
namespace {

constexpr std::size_t kMaxWarnings = 10;

// A new bundle never replaces an old one, so the folder without a number holds the oldest failure.
void note_later_bundle(const std::filesystem::path& folder) {
  using bundle_format::is_bundle;
  using bundle_format::numbered_folder;
  if (!is_bundle(folder)) return;
  unsigned last = 1;
  while (is_bundle(numbered_folder(folder, last + 1))) ++last;
  if (last > 1) {
    complain(concat(folder.string(), ": a later failure is in ",
                    numbered_folder(folder, last).string()));
  }
}

}  // namespace

requests::Input load_with_progress(requests::LoadRequest& load) {
  // The line would get in the way of someone who pastes a model into the terminal.
  if (load.file != "-" || !is_terminal(StandardStream::input)) show_progress();
  return load.run();
}

void report_warnings(const requests::LoadRequest& load, const Model& model) {
  const std::span<const Diagnostic> all = model.diagnostics();
  for (const Diagnostic& diagnostic : all.first(std::min(all.size(), kMaxWarnings)))
    complain(concat(load.file_name(), ": warning: ", diagnostic.message));
  if (all.size() > kMaxWarnings) {
    complain(concat(load.file_name(), ": and ", with_commas(all.size() - kMaxWarnings),
                    " more, which `irlens show --json` lists under \"diagnostics\""));
  }
  note_later_bundle(load.file);
}

void ModelCommand::run() {
  validate();
  for (Request* part : parts()) part->validate();
  load.keeps_weights = main_request().reads_weights();
  load.settings.infer_shapes = main_request().uses_inferred_types();
  const requests::Input input = load_with_progress(load);
  announce("working");
  try {
    use(input);
  } catch (const Error& error) {
    fail("{}: {}", load.file_name(), error.what());
  }
  if (!hides_warnings) report_warnings(load, *input.model);
}

void ModelCommand::note_other_graphs(const Model& model) const {
  const std::size_t count = model.entry_graphs().size();
  if (count == 1 || hides_warnings) return;
  complain(concat(load.file_name(), ": this is ", in_quotes(model[model.main_graph()].name),
                  ", one of ", counted(count, "graph"), "; pick another with --graph"));
}

}  // namespace irlens::cli
