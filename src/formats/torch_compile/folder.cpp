#include <algorithm>
#include <set>

#include "base/strings.h"
#include "formats/support/gzip.h"
#include "formats/support/scanner.h"
#include "formats/torch_compile/log_index.h"

namespace irlens::torch_compile {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDebugStages[] = {"fx_graph_readable", "fx_graph_transformed"};

struct FolderFiles {
  explicit FolderFiles(const fs::path& folder) {
    // torch_compile_debug/run_DATE/torchinductor/model__0_inference_0.0/fx_graph_readable.py
    constexpr int kMaxDepth = 4;
    std::error_code error;
    for (fs::recursive_directory_iterator at(folder, error), end; !error && at != end;
         at.increment(error)) {
      const std::string name = at->path().filename().string();
      const bool may_lead_there = name.starts_with("torch") || name.starts_with("run") ||
                                  name.find("__") != std::string::npos;
      if (at.depth() >= kMaxDepth || !may_lead_there) at.disable_recursion_pending();
      if (name.starts_with("dedicated_log_torch_trace") && at.depth() == 0)
        traces.insert(at->path());
      if (name == "fx_graph_readable.py") graphs.insert(at->path().parent_path());
      if (name == "debug.log") messages.insert(at->path());
    }
  }

  // Shorter names come first, so that `model__2` is before `model__10`.
  struct InOrder {
    bool operator()(const fs::path& a, const fs::path& b) const {
      return std::tuple(a.parent_path(), a.native().size(), a) <
             std::tuple(b.parent_path(), b.native().size(), b);
    }
  };
  std::set<fs::path, InOrder> traces;
  std::set<fs::path, InOrder> graphs;
  std::set<fs::path, InOrder> messages;
};

TextRange whole_file(const fs::path& path) {
  const std::shared_ptr<Source> source = Source::refer_to(path);
  return {source, 0, source->size()};
}

// That log has Dynamo's messages without their prefixes.
void add_graph_breaks(LogIndex& index, std::string_view text) {
  constexpr std::string_view kStart = "\nGraph break";
  const std::string whole = concat('\n', text);
  for (std::size_t at = whole.find(kStart); at != std::string::npos;) {
    const std::size_t next = whole.find(kStart, at + 1);
    index.add_graph_break(std::string_view(whole).substr(at + 1, next - at - 1));
    at = next;
  }
}

}  // namespace

bool is_log_folder(const fs::path& folder) {
  std::error_code missing;
  if (!fs::is_directory(folder, missing)) return false;
  const FolderFiles files(folder);
  return !files.traces.empty() || !files.graphs.empty();
}

void index_folder(LogIndex& index, const fs::path& folder) {
  const FolderFiles files(folder);
  // Each process writes a file, and only a distributed one has a rank.
  for (std::size_t number = 0; const fs::path& path : files.traces) {
    const std::string name = path.filename().string();
    std::string_view rank = name;
    take_until(rank, "_rank_");
    rank = rank.substr(0, rank.find_first_not_of("0123456789"));
    index_trace(index, as_plain_text(without_gzip(Source::open(path))),
                rank.empty() ? concat("process", number) : concat("rank", rank));
    ++number;
  }
  if (!files.traces.empty()) return;
  for (const fs::path& path : files.graphs) {
    Compilation& own = index.compilation(path.parent_path().parent_path().filename().string(),
                                         path.filename().string());
    for (const std::string_view stage : kDebugStages) {
      if (const fs::path file = path / concat(stage, ".py"); fs::exists(file))
        index.add_stage(own, stage, whole_file(file));
    }
    if (const fs::path file = path / "inductor_provenance_tracking_node_mappings.json";
        fs::exists(file))
      whole_file(file).read([&](const Text& text) { index.add_kernels(own, text.bytes); });
  }
  for (const fs::path& path : files.messages)
    whole_file(path).read([&](const Text& text) { add_graph_breaks(index, text.bytes); });
  index.log.lists_all_graph_breaks = !index.log.graph_breaks.empty();
}

}  // namespace irlens::torch_compile
