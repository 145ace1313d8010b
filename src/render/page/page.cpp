#include "render/page/page.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <memory>

#include "analysis/cost/ranking.h"
#include "analysis/discovery/discover.h"
#include "base/base64.h"
#include "base/json_writer.h"
#include "base/markup.h"
#include "base/parallel.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diagram/build.h"
#include "diagram/changes.h"
#include "model/failure_site.h"
#include "model/value_errors.h"
#include "render/memory/chart.h"
#include "render/page/details.h"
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

struct SceneEntry {
  std::string name;
  bool has_plumbing = false;
};

std::vector<SceneEntry> add_scenes(std::string& out, std::string_view prefix, const Model& model,
                                   std::span<const GraphId> graphs, const DrawOptions& options,
                                   std::span<const Series> measured, PageColours& colours) {
  const diagram::MainView main_view(model, options, measured);
  const diagram::MainView whole_view(model);
  diagram::ExplorableDiagrams main(main_view, options);
  std::optional<diagram::ExplorableDiagrams> whole;
  if (main_view.hides_any()) whole.emplace(whole_view, options);
  std::vector<SceneEntry> scenes;
  for (const GraphId graph : graphs) {
    add_chunk(out, concat(prefix, "main-", scenes.size()),
              pack_scene(model, main.of(graph), colours));
    const diagram::Diagram all = whole ? whole->of(graph) : diagram::Diagram();
    const bool has_plumbing = std::ranges::any_of(
        all.boxes, [&](const diagram::Box& box) { return main_view.hides(box.node); });
    if (has_plumbing)
      add_chunk(out, concat(prefix, "whole-", scenes.size()), pack_scene(model, all, colours));
    scenes.push_back({printable(model[graph].name), has_plumbing});
  }
  return scenes;
}

void write_colours(JsonWriter& json, const Model& model, const PageColours& colours) {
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
    if (const Series* series = colouring->series()) {
      const Figure whole = total(model, *series);
      json.field("total", series->text(whole));
      // A share of a total that is partly unknown would be a guess.
      json.field("whole",
                 has_shares(*series) && !whole.is_partial && std::isfinite(whole.number.value_or(0))
                     ? whole.number.value_or(0)
                     : 0.0);
    }
    json.key("legend").records(legend.entries, [&](const diagram::Legend::Entry& entry) {
      json.field("label", entry.label);
      write_fields(entry.colours);
    });
    json.key("notes").array(legend.notes, [&](const std::string& note) { json.value(note); });
  });
}

Chunk pack_manifest(const Model& model, const DrawOptions& options,
                    const std::vector<SceneEntry>& scenes, const PageColours& colours,
                    std::size_t fallbacks) {
  const std::optional<Subject> site = find_failure_site(model);
  const auto entries = model.entry_graphs();
  JsonWriter json;
  json.object([&] {
    json.field("nodes", model.nodes().size());
    json.field("isDiff", diagram::is_merged(model));
    json.field("whole", model_number(model));
    json.field("fallbacks", fallbacks);
    json.field("detailsPerChunk", kDetailsPerChunk);
    json.field("focus", site ? subject_number(model, *site) : model_number(model));
    json.field("mainScene", options.selection.is_everything()
                                ? std::ranges::find(entries, model.main_graph()) - entries.begin()
                                : 0);
    json.key("scenes").records(scenes, [&](const SceneEntry& scene) {
      json.field("name", scene.name);
      json.field("hasPlumbing", scene.has_plumbing);
    });
    json.key("diagnostics").records(model.diagnostics(), [&](const Diagnostic& diagnostic) {
      json.field("message", printable(diagnostic.message));
      json.field("isCulprit", is_culprit(model, diagnostic));
      json.field("subject", static_cast<std::int32_t>(subject_number(model, diagnostic.node)));
    });
    write_colours(json, model, colours);
  });
  return chunk_of_json(json.finish());
}

share::Filter page_filter(const DrawOptions& options) {
  return share::Filter(share::keep_for(options.weights, options.redact, share::Keep::few_numbers));
}

}  // namespace

Chunk chunk_of_json(std::string text) {
  std::erase(text, '\n');
  Chunk chunk;
  chunk.begin_record();
  chunk.text(text);
  return chunk;
}

void add_chunk(std::string& out, std::string_view name, const Chunk& chunk) {
  append(out, "<script type=\"text/plain\" id=\"", name, "\">", chunk.finish(), "</script>\n");
}

std::string chunks_of_model(const Model& original, const DrawOptions& asked,
                            std::string_view prefix) {
  share::Filter filter = page_filter(asked);
  Model model = filter.model(original);
  DrawOptions options = asked;
  options.title = filter.with_short_paths(asked.title);
  std::string out =
      options.memory
          ? concat("<section id=\"chart\" aria-label=\"Memory\">",
                   memory_chart(original, model, filter, options.selection).svg, "</section>\n")
          : "";
  if (auto grouped = asked.flat ? std::nullopt : with_discovered_modules(model))
    model = std::move(*grouped);
  diagram::ColouringTable colourings(original, model, options, filter);
  const std::vector<Series> measured = colourings.shareable_measured();
  const DetailsPacker packer(model, original, options, measured);
  // The details take longer than the layout, so a second thread starts on them, and this one helps
  // when the layout is done.
  std::vector<std::string> details(model_number(model) / kDetailsPerChunk + 1);
  std::atomic<std::uint32_t> next = 0;
  const auto write_details = [&] {
    for (std::uint32_t i = next++; i < details.size(); i = next++)
      add_chunk(details[i], concat(prefix, "details-", i), packer.subjects(i * kDetailsPerChunk));
  };
  std::future<void> helper = in_background(write_details);
  // If this thread throws, this stops the other one early.
  const std::shared_ptr<void> stopper(
      nullptr, [&](void*) { next = static_cast<std::uint32_t>(details.size()); });

  // One picture holds all of a selection.
  const std::vector<GraphId> graphs =
      options.selection.is_everything()
          ? std::vector(model.entry_graphs().begin(), model.entry_graphs().end())
          : std::vector{model.main_graph()};
  PageColours colours{colourings.for_page()};
  const std::vector<SceneEntry> scenes =
      add_scenes(out, prefix, model, graphs, options, measured, colours);
  add_chunk(out, concat(prefix, "manifest"),
            pack_manifest(model, options, scenes, colours, packer.count_fallbacks()));
  add_chunk(out, concat(prefix, "flow"), pack_flow(model));
  add_chunk(out, concat(prefix, "ports"), packer.ports(graphs));
  add_chunk(out, concat(prefix, "modules"), packer.modules());
  write_details();
  helper.get();
  for (const std::string& chunk : details) out += chunk;
  return out;
}

std::string page_around(std::string_view body, std::string_view title, const DrawOptions& options) {
  return concat(
      "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; base-uri 'none'; "
      "form-action 'none'; script-src ",
      csp_hash(kViewerScriptDigest), "; style-src ", csp_hash(kViewerStyleDigest),
      "\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>",
      escaped_markup(
          printable(title.empty() ? "irlens" : page_filter(options).with_short_paths(title))),
      "</title>\n<style>", kViewerStyle, "</style>\n", kViewerBody, body,
      "<script type=\"module\">", kViewerScript, "</script>\n</html>\n");
}

std::string to_page(const Model& original, const DrawOptions& options) {
  return page_around(chunks_of_model(original, options, ""),
                     options.title.empty() ? original[original.main_graph()].name : options.title,
                     options);
}

}  // namespace irlens::render
