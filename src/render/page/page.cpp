#include "render/page/page.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <memory>

#include "analysis/structure/shape_arithmetic.h"
#include "base/base64.h"
#include "base/json_writer.h"
#include "base/markup.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diagram/changes.h"
#include "model/failure_site.h"
#include "render/memory/chart.h"
#include "render/page/parts.h"
#include "share/shareable.h"

namespace irlens::render {
namespace {

// A SHA-256 digest as a source in a content security policy.
std::string csp_hash(std::string_view hexadecimal) {
  std::string digest(hexadecimal.size() / 2, 0);
  for (std::size_t i = 0; i < digest.size(); ++i) {
    unsigned byte = 0;
    std::from_chars(&hexadecimal[2 * i], &hexadecimal[2 * i] + 2, byte, 16);
    digest[i] = static_cast<char>(byte);
  }
  return concat("'sha256-", to_base64(digest), '\'');
}

void add_chunk(std::string& out, std::string_view name, const Chunk& chunk) {
  append(out, "<script type=\"text/plain\" id=\"", name, "\">", chunk.finish(), "</script>\n");
}

struct SceneEntry {
  std::string name;
  bool has_shapes = false;
};

std::vector<SceneEntry> add_scenes(std::string& out, const Model& model, const DrawOptions& options,
                                   PageColours& colours) {
  const std::vector<bool> shapes = shape_arithmetic(model);
  // One picture holds all of a selection.
  const std::vector<GraphId> graphs =
      options.selection.is_everything()
          ? std::vector(model.entry_graphs().begin(), model.entry_graphs().end())
          : std::vector{model.main_graph()};
  std::vector<SceneEntry> scenes;
  for (const GraphId graph : graphs) {
    const auto add_scene = [&](std::string_view variant, const std::vector<bool>& hidden) {
      const diagram::Diagram diagram = diagram::build_explorable(model, options, graph, hidden);
      add_chunk(out, concat(variant, '-', scenes.size()), pack_scene(model, diagram, colours));
      return !shapes.empty() && std::ranges::any_of(diagram.boxes, [&](const diagram::Box& box) {
        return box.node != NodeId::none && shapes[row(box.node)];
      });
    };
    const bool has_shapes = add_scene("scene", {});
    if (has_shapes) add_scene("shapeless", shapes);
    scenes.push_back({printable(model[graph].name), has_shapes});
  }
  return scenes;
}

void write_colours(JsonWriter& json, const PageColours& colours) {
  const auto write_fields = [&](const diagram::Colours& entry) {
    json.field("header", entry.header);
    json.field("border", entry.border);
    json.field("title", entry.title);
    json.field("isDashed", entry.is_dashed);
  };
  json.key("palette").records(colours.palette, write_fields);
  json.field("firstColouring", colours.menu.chosen);
  json.key("colourings").records(colours.menu.colourings, [&](const auto& colouring) {
    const diagram::Legend legend = colouring->legend();
    json.field("name", colouring->name());
    json.field("title", legend.title);
    json.key("legend").records(legend.entries, [&](const diagram::Legend::Entry& entry) {
      json.field("label", entry.label);
      write_fields(entry.colours);
    });
    json.key("notes").array(legend.notes, [&](const std::string& note) { json.value(note); });
  });
}

Chunk pack_manifest(const Model& model, const DrawOptions& options,
                    const std::vector<SceneEntry>& scenes, const PageColours& colours) {
  const std::optional<Subject> site = find_failure_site(model);
  const auto entries = model.entry_graphs();
  JsonWriter json;
  json.object([&] {
    json.field("nodes", model.nodes().size());
    json.field("isDiff", diagram::is_merged(model));
    json.field("whole", model_number(model));
    json.field("detailsPerChunk", kDetailsPerChunk);
    json.field("focus", site ? subject_number(model, *site) : model_number(model));
    json.field("mainScene", options.selection.is_everything()
                                ? std::ranges::find(entries, model.main_graph()) - entries.begin()
                                : 0);
    json.key("scenes").records(scenes, [&](const SceneEntry& scene) {
      json.field("name", scene.name);
      json.field("hasShapes", scene.has_shapes);
    });
    json.key("diagnostics").records(model.diagnostics(), [&](const Diagnostic& diagnostic) {
      json.field("message", printable(diagnostic.message));
      json.field("subject", static_cast<std::int32_t>(subject_number(model, diagnostic.node)));
    });
    write_colours(json, colours);
  });
  std::string text = json.finish();
  std::erase(text, '\n');
  Chunk chunk;
  chunk.begin_record();
  chunk.text(text);
  return chunk;
}

}  // namespace

std::string to_page(const Model& original, const DrawOptions& asked) {
  share::Filter filter(share::keep_for(asked.weights, asked.redact, share::Keep::few_numbers));
  const Model model = filter.model(original);
  DrawOptions options = asked;
  options.title = filter.with_short_paths(asked.title);
  const std::string chart =
      options.memory
          ? concat("<section id=\"chart\" aria-label=\"Memory\">",
                   memory_chart(original, model, filter, options.selection).svg, "</section>\n")
          : "";
  diagram::ColouringTable colourings(original, model, options, filter);
  const std::vector<Series> measured = colourings.shareable_measured();
  // The details take longer than the layout, so a second thread starts on them, and this one helps
  // when the layout is done.
  std::vector<std::string> details(model_number(model) / kDetailsPerChunk + 1);
  std::atomic<std::uint32_t> next = 0;
  const auto write_details = [&] {
    for (std::uint32_t i = next++; i < details.size(); i = next++)
      add_chunk(details[i], concat("details-", i),
                pack_details(model, original, options, measured, i * kDetailsPerChunk));
  };
  std::future<void> helper = std::async(std::launch::async, write_details);
  // If this thread throws, this stops the other one early.
  const std::shared_ptr<void> stopper(
      nullptr, [&](void*) { next = static_cast<std::uint32_t>(details.size()); });

  const std::string_view title =
      options.title.empty() ? model[model.main_graph()].name : options.title;
  std::string out = concat(
      "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; base-uri 'none'; "
      "form-action 'none'; script-src ",
      csp_hash(kViewerScriptDigest), "; style-src ", csp_hash(kViewerStyleDigest),
      "\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>",
      escaped_markup(printable(title.empty() ? "irlens" : title)), "</title>\n<style>",
      kViewerStyle, "</style>\n", kViewerBody, chart);
  PageColours colours{colourings.for_page()};
  const std::vector<SceneEntry> scenes = add_scenes(out, model, options, colours);
  add_chunk(out, "manifest", pack_manifest(model, options, scenes, colours));
  add_chunk(out, "flow", pack_flow(model));
  write_details();
  helper.get();
  append(out, join(details, ""), "<script type=\"module\">", kViewerScript, "</script>\n</html>\n");
  return out;
}

}  // namespace irlens::render
