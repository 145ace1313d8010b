#include "irlens/draw.h"

#include "base/fail.h"
#include "cli/commands.h"
#include "cli/model_arguments.h"

namespace irlens::cli {
namespace {

struct Draw {
  ModelArguments source;
  std::string output;
  std::string style;
  DrawOptions options;

  void run(const Model& model, const Selection& selection) {
    if (options.flat && options.depth) fail("--flat and --depth contradict each other; give one");
    source.refuse_to_overwrite(output);
    options.selection = selection;
    options.lazy_style = style == "lazy";
    draw_to_file(model, output, options);
    if (selection.is_everything() || options.lazy_style) source.note_other_graphs(model);
  }
};

}  // namespace

void declare_draw(Command program) {
  Command command = program.subcommand("draw", "Draw a model as SVG, PNG, DOT or JSON geometry",
                                       "irlens draw model.onnx -o model.svg");
  const auto draw = std::make_shared<Draw>();
  command.required("-o,--output", "OUT", draw->output, "Ends in .svg, .png, .dot or .json");
  command.number("--depth", draw->options.depth, "Open this many levels of modules and subgraphs");
  command.flag("--flat", draw->options.flat, "Draw every operator; fold nothing");
  command.flag("--all-edges", draw->options.all_edges, "Draw every edge as a line; no stubs");
  command.choice("--style", {"lazy"}, draw->style, "Write the DOT that PyTorch's lazy tensors do");
  draw->source.declare(command);
  command.on_run([draw] { draw->source.with_model(std::bind_front(&Draw::run, draw)); });
}

}  // namespace irlens::cli
