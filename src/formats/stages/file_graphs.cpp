#include "formats/stages/file_graphs.h"

#include <optional>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"

namespace irlens {
namespace {

// What the stages of one file share.
class ParsedFile {
 public:
  explicit ParsedFile(Builder builder) : builder_(std::move(builder)) {}

  /// Only before the first `view_of`.
  const Model& tables() const { return builder_.model(); }

  Model view_of(GraphId graph, bool is_last_load) {
    if (!whole_ && is_last_load) return std::move(builder_).finish(graph);
    if (!whole_) whole_ = std::move(builder_).finish();
    return Builder(*whole_).finish(graph);
  }

 private:
  Builder builder_;
  std::optional<Model> whole_;
};

Stages stages_of(const std::shared_ptr<ParsedFile>& file) {
  std::vector<Stage> stages;
  for (const GraphId id : find_entry_graphs(file->tables())) {
    stages.push_back({std::string(file->tables()[id].name),
                      [file, id](bool is_last_load) { return file->view_of(id, is_last_load); }});
  }
  return Stages(std::move(stages));
}

[[noreturn]] void fail_for_unknown_graph(const Stages& stages, std::string_view choice) {
  constexpr std::size_t kNamesListed = 8;
  constexpr std::size_t kNameLimit = 60;
  std::vector<std::string> names;
  names.reserve(stages.size());
  for (std::size_t index = 0; index < stages.size(); ++index)
    names.push_back(in_quotes(shortened(stages.label(index), kNameLimit)));
  fail("there is no graph {}; the file has {}", in_quotes(choice), join_some(names, kNamesListed));
}

}  // namespace

Stages graphs_as_stages(Builder file) {
  return stages_of(std::make_shared<ParsedFile>(std::move(file)));
}

Model choose_graph(Builder file, std::string_view choice) {
  if (choice.empty()) return std::move(file).finish();
  const auto parsed = std::make_shared<ParsedFile>(std::move(file));
  Stages stages = stages_of(parsed);
  const std::vector<std::size_t> found = stages.find(choice);
  if (found.size() == 1) return std::move(stages).take(found[0]);
  if (!found.empty()) {
    fail("{} graphs are named {}; give the position that `irlens show` lists", found.size(),
         in_quotes(choice));
  }

  std::vector<GraphId> nested;
  for (const GraphId id : graph_ids(parsed->tables())) {
    const Graph& graph = parsed->tables()[id];
    if (graph.parent != NodeId::none && graph.name == choice) nested.push_back(id);
  }
  if (nested.empty()) fail_for_unknown_graph(stages, choice);
  if (nested.size() > 1) {
    fail("{} nested graphs are named {}; select the node that holds one with --node", nested.size(),
         in_quotes(choice));
  }
  return parsed->view_of(nested[0], /*is_last_load=*/true);
}

}  // namespace irlens
