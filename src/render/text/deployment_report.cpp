#include "render/text/deployment_report.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "base/format.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "render/text/table.h"

namespace irlens::render {
namespace {

constexpr std::size_t kMostParts = 20;
constexpr std::size_t kCellLimit = 72;

std::string cell_text(std::string_view text) { return printable(shortened(text, kCellLimit)); }

void write_file_parts(std::string& out, const Model& model, std::vector<Deployment::FilePart> parts,
                      bool colour) {
  const std::uint64_t total = model.info().file_size;
  Table table({{}, kNumber, kNumber, kNumber});
  table.add_heading({"Part of the file", "Size", "Bytes", "Share"});
  const auto cells = [&](std::string name, std::uint64_t bytes) -> std::vector<std::string> {
    const double share =
        100 * static_cast<double>(bytes) / static_cast<double>(std::max<std::uint64_t>(total, 1));
    return {std::move(name), human_bytes(bytes), with_commas(bytes), formatted("{:.1f}%", share)};
  };
  std::ranges::stable_sort(parts, std::greater(), &Deployment::FilePart::bytes);
  std::uint64_t rest = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i < kMostParts) {
      table.add(cells(cell_text(parts[i].name), parts[i].bytes));
    } else {
      add_saturating(rest, parts[i].bytes);
    }
  }
  if (parts.size() > kMostParts)
    table.add(cells(counted(parts.size() - kMostParts, "smaller part"), rest));
  table.add_heading(cells("Total", total));
  table.write(out += '\n', "", colour);
}

}  // namespace

void write_deployment(std::string& out, const Model& model, const Deployment& deployment,
                      bool colour) {
  if (!deployment.is_compiled) return;
  write_file_parts(out, model, deployment.file_parts, colour);

  Table arenas({{}, kNumber, kNumber, kNumber});
  arenas.add_heading({"Planned memory", "Arena", "Size", "Bytes"});
  for (const Deployment::Arena& arena : deployment.arenas) {
    arenas.add({cell_text(arena.graph), concat(arena.number), human_bytes(arena.bytes),
                with_commas(arena.bytes)});
  }
  for (const auto& [method, scratch] : deployment.scratch) {
    arenas.add({cell_text(method), "scratch", scratch.bytes ? human_bytes(*scratch.bytes) : "?",
                scratch.bytes ? with_commas(*scratch.bytes) : "?"});
  }
  if (!deployment.arenas.empty() || !deployment.scratch.empty())
    arenas.write(out += '\n', "", colour);

  Table needs({{Ink::op}, {Ink::dim}});
  needs.add_heading({"The runtime must link"});
  for (const auto& [name, backend] : deployment.backends) needs.add({cell_text(name), "backend"});
  for (const std::string_view kernel : deployment.kernels) needs.add({printable(kernel), "kernel"});
  if (!deployment.backends.empty() || !deployment.kernels.empty())
    needs.write(out += '\n', "", colour);
}

void write_deployment(JsonWriter& json, const Model& model, const Deployment& deployment) {
  if (!deployment.is_compiled) return;
  json.field("file_size", model.info().file_size);
  json.key("file_parts").records(deployment.file_parts, [&](const Deployment::FilePart& part) {
    json.field("name", part.name);
    json.field("bytes", part.bytes);
  });
  json.key("planned_memory").records(deployment.arenas, [&](const Deployment::Arena& arena) {
    json.field("graph", arena.graph);
    json.field("arena", arena.number);
    json.field("bytes", arena.bytes);
  });
  json.key("scratch_memory").records(deployment.scratch, [&](const auto& entry) {
    json.field("graph", entry.first);
    json.field("bytes", entry.second.bytes);
  });
  json.key("kernels").array(deployment.kernels, [&](std::string_view name) { json.value(name); });
  json.key("backends").array(deployment.backends, [&](const auto& backend) {
    json.value(backend.first);
  });
}

}  // namespace irlens::render
