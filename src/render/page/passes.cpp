// A page with one model for each pass that changed something, and the nodes' counterparts in each.

#include <map>

#include "base/json_writer.h"
#include "base/progress.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diff/shareable_diff.h"
#include "diff/wording.h"
#include "irlens/error.h"
#include "model/dataflow.h"
#include "render/page/page.h"
#include "render/page/parts.h"
#include "share/shareable.h"

namespace irlens::render {
namespace {

// Past these, a page takes too long to write and to open.
constexpr std::size_t kMostPasses = 500;
constexpr std::size_t kMostNodes = 500'000;
constexpr std::size_t kMostPassLines = 8;

struct ShownPass {
  std::string name;
  std::string part;  // The module or the function.
  std::vector<std::string> lines;
  std::optional<std::size_t> against;  // The shown pass that it was compared with.
};

// A record for each direction: by node, its counterpart, and whether that is a guess.
Chunk pack_counterparts(const Diff& diff) {
  Chunk chunk;
  for (const bool forwards : {true, false}) {
    std::vector<std::pair<NodeId, bool>> found((forwards ? diff.a : diff.b)->nodes().size(),
                                               {NodeId::none, false});
    for (const GraphDiff& graph : diff.graphs) {
      for (const Pair& pair : graph.pairs) {
        for (const NodeId id : forwards ? pair.a : pair.b)
          found[row(id)] = {(forwards ? pair.b : pair.a).back(), pair.is_guess};
      }
    }
    chunk.begin_record();
    for (const auto& [id, is_guess] : found) {
      chunk.index(row(id));
      chunk.number(is_guess ? 1 : 0);
    }
  }
  return chunk;
}

// Lines of changes may quote values, so a redacted page has none, and others only what they may
// hold.
std::vector<std::string> lines_of_changes(const Diff& diff, const DrawOptions& options) {
  if (options.redact) return {};
  share::Filter filter(share::Keep::few_numbers);
  const Model first = filter.model(*diff.a);
  const ShareableDiff shared = shareable_diff(diff, first, filter);
  std::vector<std::string> lines = summary_lines(shared.diff, false);
  if (lines.size() > kMostPassLines) {
    lines[kMostPassLines - 1] = concat("and ", lines.size() - kMostPassLines + 1, " more");
    lines.resize(kMostPassLines);
  }
  return lines;
}

Chunk pack_passes(const std::vector<ShownPass>& passes, std::string_view note,
                  const DrawOptions& options) {
  share::Filter filter(share::keep_for(options.weights, options.redact, share::Keep::few_numbers));
  const auto shareable = [&](std::string_view text) {
    return printable(filter.with_short_paths(text));
  };
  JsonWriter json;
  json.object([&] {
    json.field("note", note);
    json.key("passes").records(passes, [&](const ShownPass& pass) {
      json.field("name", shareable(pass.name));
      json.field("part", shareable(pass.part));
      json.field("against", pass.against ? static_cast<std::int64_t>(*pass.against) : -1);
      json.key("lines").array(pass.lines,
                              [&](const std::string& line) { json.value(shareable(line)); });
    });
  });
  return chunk_of_json(json.finish());
}

}  // namespace

std::string to_page(Stages& stages, const DrawOptions& options) {
  std::string chunks;
  std::vector<ShownPass> passes;
  std::map<std::string, std::pair<std::size_t, std::shared_ptr<const Model>>> latest;  // By part.
  std::size_t nodes = 0;
  std::size_t damaged = 0;
  std::size_t index = 0;
  for (; index < stages.size() && passes.size() < kMostPasses && nodes < kMostNodes; ++index) {
    const Stage& stage = stages.about(index);
    if (stage.part && stage.part->is_unchanged && stage.failure.empty()) continue;
    std::shared_ptr<const Model> model;
    try {
      require_whole(*(model = stages[index]));
    } catch (const Error&) {
      ++damaged;
      continue;
    }
    ShownPass pass{stages.cause(index), stage.part ? stage.part->title : stage.group};
    if (const auto earlier = latest.find(pass.part); earlier != latest.end()) {
      const Diff found = diff(*earlier->second.second, *model);
      if (!found.has_changes() && stage.failure.empty()) continue;
      pass.against = earlier->second.first;
      pass.lines = lines_of_changes(found, options);
      add_chunk(chunks, concat(passes.size(), "/counterparts"), pack_counterparts(found));
    }
    if (!stage.failure.empty()) pass.lines.insert(pass.lines.begin(), "failed");
    chunks += chunks_of_model(*model, options, concat(passes.size(), '/'));
    nodes += model->nodes().size();
    latest[pass.part] = {passes.size(), std::move(model)};
    passes.push_back(std::move(pass));
  }
  if (passes.empty()) throw Error("no stage can be read");
  std::string note = "Passes that show no change are left out.";
  if (damaged > 0) append(note, ' ', counted(damaged, "stage"), " could not be read.");
  if (index < stages.size())
    append(note, " The page has no room for the last ", counted(stages.size() - index, "stage"),
           "; choose with --graph.");
  add_chunk(chunks, "passes", pack_passes(passes, note, options));
  return page_around(chunks, options.title, options);
}

}  // namespace irlens::render
