#include "irlens/draw.h"

#include "base/fail.h"
#include "base/file_names.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "cli/commands.h"
#include "cli/model_arguments.h"
#include "cli/terminal.h"
#include "os/browser.h"
#include "os/new_files.h"

namespace irlens::cli {
namespace {

namespace fs = std::filesystem;

bool is_page(const fs::path& path) {
  return lowercase(path.extension().string()).starts_with(".htm");
}

fs::path temporary_page(const std::string& title) {
  return create_private_folder() / concat(harmless_file_name(title), ".html");
}

struct Draw {
  ModelArguments source;
  std::string output;
  std::string style;
  std::optional<std::string> data;
  DrawOptions options;

  void declare(Command command) {
    command.number("--depth", options.depth, "Open this many levels of modules and subgraphs");
    command.flag("--flat", options.flat, "Draw every operator; fold nothing");
    command.flag("--all-edges", options.all_edges, "Draw every edge as a line; no stubs");
    command.flag("--weights", options.weights,
                 "For a page: add each weight's statistics and first values");
    command.flag("--redact", options.redact, "Leave out source code and all trained values");
    command.optional("--data", "FILE", data,
                     "For a page: JSON with a number for each node to colour by");
    source.declare(command);
  }

  void run(void (Draw::*use)(const Model&, const Selection&)) {
    source.reads_weights = options.weights;
    options.title = source.title();
    source.with_model(std::bind_front(use, this));
  }

  void draw(const Model& model, const Selection& selection) {
    if (options.flat && options.depth) fail("--flat and --depth contradict each other; give one");
    source.refuse_to_overwrite(model, output);
    if (data) options.data = *data;
    options.selection = selection;
    options.lazy_style = style == "lazy";
    draw_to_file(model, output, options);
    if ((selection.is_everything() || options.lazy_style) && !is_page(output))
      source.note_other_graphs(model);
  }

  void view(const Model& model, const Selection& selection) {
    if (output.empty()) output = temporary_page(options.title).string();
    if (!is_page(output)) fail("{} is no page; end its name in .html", output);
    draw(model, selection);
    const fs::path page = fs::absolute(output);
    print(concat(printable(page.string()), '\n'));
    if (!open_in_browser(page)) complain("found no browser; open that file in one");
  }
};

}  // namespace

void declare_draw(Command program) {
  Command command =
      program.subcommand("draw", "Draw a model as a page, SVG, PNG, DOT or JSON geometry",
                         "irlens draw model.onnx -o model.svg");
  const auto draw = std::make_shared<Draw>();
  command.required("-o,--output", "OUT", draw->output, "Ends in .html, .svg, .png, .dot or .json");
  command.choice("--style", {"lazy"}, draw->style, "Write the DOT that PyTorch's lazy tensors do");
  draw->declare(command);
  command.on_run([draw] { draw->run(&Draw::draw); });
}

void declare_view(Command program) {
  Command command =
      program.subcommand("view", "Explore a model in the browser", "irlens view model.onnx");
  const auto draw = std::make_shared<Draw>();
  command.option("-o,--output", "OUT", draw->output,
                 "Keep the page here, and not in a temporary folder");
  draw->declare(command);
  command.on_run([draw] { draw->run(&Draw::view); });
}

}  // namespace irlens::cli
