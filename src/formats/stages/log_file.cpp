#include "formats/stages/log_file.h"

#include <algorithm>
#include <map>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/hlo/reader.h"
#include "formats/lazy/reader.h"
#include "formats/load.h"
#include "formats/mlir/pass_log.h"
#include "formats/mlir/reader.h"
#include "formats/stages/file_graphs.h"
#include "formats/support/gzip.h"
#include "formats/support/log_prefix.h"
#include "formats/support/scanner.h"
#include "formats/support/text_range.h"
#include "formats/torch_compile/reader.h"
#include "formats/without_weights.h"

namespace irlens::log_file {
namespace {

struct Printed {
  std::string name;
  TextRange range;
};

// The modules and blocks in a log. Each reaches to the next one of its writer.
class Splitter {
 public:
  explicit Splitter(std::shared_ptr<Source> text) : text_(std::move(text)) {
    for_each_line(*text_, [&](const PlacedLine& line) { read(line); });
    if (writers_.size() > 1) return;
    for (std::vector<Printed>* all : {&modules, &blocks}) {
      for (Printed& each : *all) each.range.writer.clear();
    }
  }

  std::vector<Printed> modules;
  std::vector<Printed> blocks;

 private:
  struct Writer {
    std::optional<std::size_t> module;
    std::optional<std::size_t> block;
    PlacedLine after_block{.number = 1};  // A lazy dump says who wrote a block before it.
  };

  Writer& writer_of(std::string_view line) {
    prefix_.read(line, LogPrefix::Numbers::count_lines);
    return writers_[prefix_.tags];
  }
  void read(const PlacedLine& line) {
    std::string_view rest = line.text;
    take_until(rest, "HloModule ");
    if (!rest.empty() && hlo::recognises(line.text)) {
      Writer& writer = writer_of(line.text);
      if (writer.module) modules[*writer.module].range.end = line.offset;
      writer.module = modules.size();
      modules.push_back({std::string(trimmed(take_until(rest, ","))),
                         {text_, line.offset, text_->size(), line.number, prefix_.tags}});
    } else if (line.text.ends_with("IR {") && lazy::recognises(line.text)) {
      Writer& writer = writer_of(line.text);
      if (writer.block) {
        TextRange& unfinished = blocks[*writer.block].range;
        unfinished.end = line.offset;
        writer.after_block = line;
      }
      writer.block = blocks.size();
      blocks.push_back({concat("graph", blocks.size()),
                        {text_, writer.after_block.offset, text_->size(), writer.after_block.number,
                         prefix_.tags}});
    } else if (!blocks.empty() && line.text.ends_with('}') &&
               line.text.find_first_of("{%") == std::string_view::npos) {
      prefix_.read(line.text, LogPrefix::Numbers::count_lines);
      const auto writer = writers_.size() == 1 ? writers_.begin() : writers_.find(prefix_.tags);
      if (writer == writers_.end() || !writer->second.block) return;
      blocks[writer->second.block.value_or(0)].range.end = line.end;
      writer->second.block.reset();
      writer->second.after_block = {.offset = line.end, .number = line.number + 1};
    }
  }

  std::shared_ptr<Source> text_;
  LogPrefix prefix_;
  std::map<std::string, Writer> writers_;
};

Stage printed_stage(std::string label, TextRange range, Builder (*read)(const Text&)) {
  return {std::move(label), [range = std::move(range), read](bool) {
            std::optional<Model> model;
            range.read([&](const Text& text) { model = read(text).finish(); });
            return std::move(model).value();
          }};
}

// Its plain text, or null.
std::shared_ptr<Source> mlir_log_in(const std::shared_ptr<Source>& source) {
  {
    Mapping mapping(*source, copy_without_weights);
    if (!is_text(mapping.bytes())) return nullptr;
    TextChunks chunks({mapping.bytes(), &mapping});
    for (std::string_view lines; !contains_marker(lines, "IR Dump ");) {
      lines = chunks.next();
      if (lines.empty()) return nullptr;
    }
  }
  std::shared_ptr<Source> text = mlir::plain_text_of(source);
  return mlir::is_pass_log(*text) ? text : nullptr;
}

std::optional<Stages> stages_in_text(const std::shared_ptr<Source>& source) {
  if (const auto text = mlir_log_in(source)) return mlir::stages_of_log(text);
  bool is_compile_log = false;
  {
    Mapping mapping(*source, copy_without_weights);
    if (!is_text(mapping.bytes())) return std::nullopt;
    for_each_chunk({mapping.bytes(), &mapping}, [&](std::string_view lines) {
      is_compile_log = is_compile_log || torch_compile::recognises(lines);
    });
  }
  const Splitter found(as_plain_text(source));
  std::vector<Stage> stages;
  if (found.blocks.size() > 1) {
    for (const Printed& block : found.blocks)
      stages.push_back(printed_stage(block.name, block.range, lazy::read));
    Stages steps(std::move(stages));
    steps.are_steps = true;
    return steps;
  }
  if (found.modules.size() > 1) {
    for (const Printed& module : found.modules)
      stages.push_back(
          printed_stage(concat(stages.size(), ' ', module.name), module.range, hlo::read));
    return Stages(std::move(stages));
  }
  if (is_compile_log) return torch_compile::stages_of(torch_compile::index_of(source));
  return std::nullopt;
}

}  // namespace

bool recognises(const std::filesystem::path& path) {
  std::error_code missing;
  return !std::filesystem::is_directory(path, missing);
}

bool is_log_of_mlir_passes(const std::filesystem::path& path) {
  std::error_code missing;
  return std::filesystem::is_regular_file(path, missing) &&
         mlir_log_in(without_gzip(Source::open(path))) != nullptr;
}

Stages open(const std::filesystem::path& path, const LoadOptions& options) {
  try {
    const std::shared_ptr<Source> source = without_gzip(Source::open(path));
    std::optional<Stages> stages = stages_in_text(source);
    if (!stages) {
      Builder file = read_source(source, path, options);
      const bool are_steps = file.info().format == "lazy-ir";
      stages = graphs_as_stages(std::move(file));
      stages->are_steps = are_steps;
    }
    if (stages->size() == 0)
      fail("it holds no graph; for torch.compile, add graph_code to TORCH_LOGS");
    if (stages->size() < 2 && stages->about(0).failure.empty())
      fail("it has only one graph; name a second model, or a folder of passes");
    return std::move(*stages);
  } catch (const Error& error) {
    fail("{}: {}", path.string(), error.what());
  }
}

}  // namespace irlens::log_file
