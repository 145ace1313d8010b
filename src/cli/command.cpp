#include "cli/command.h"

#include "base/strings.h"
#include "base/unicode.h"
#include "cli/frameworks.h"
#include "cli/model_command.h"
#include "cli/terminal.h"
#include "os/browser.h"
#include "os/output_file.h"
#include "requests/draw.h"
#include "requests/explain.h"
#include "requests/extract.h"
#include "requests/show.h"
#include "requests/stats.h"

namespace irlens::cli {
namespace {

using requests::Input;

template <class TextRequest>
class PrintingCommand : public CommandFor<TextRequest> {
  void use(const Input& input) override { print(this->request.run(input)); }
};

class DrawCommand : public CommandFor<requests::DrawRequest> {
  void use(const Input& input) override {
    const bool is_of_one_graph = request.run(input);
    if (is_of_one_graph) note_other_graphs(*input.model);
  }
};

class ViewCommand : public CommandFor<requests::ViewRequest> {
  void use(const Input& input) override {
    const std::filesystem::path page = request.run(input);
    print(concat(printable(page.string()), '\n'));
    if (!open_in_browser(page)) complain("found no browser; open that file in one");
  }
};

class ExtractCommand : public CommandFor<requests::ExtractRequest> {
  void use(const Input& input) override {
    const Extracted extracted = request.run(input);
    for (const std::filesystem::path& file : extracted.files) {
      // A stream's name is not printed, since it could end up in that stream after the file.
      if (!is_stream(file)) print(concat(printable(file.generic_string()), '\n'));
    }
    for (const std::string& warning : extracted.warnings) complain(concat("warning: ", warning));
  }
};

template <class Kind>
std::unique_ptr<Command> make() {
  return std::make_unique<Kind>();
}

}  // namespace

Command::Command() : Request({.wants_colour = output_wants_colour(), .convert = run_converter}) {}

std::vector<CommandEntry> all_commands() {
  const std::string inspect_example = "irlens inspect model model.onnx --show layers attrs weights";
  return {
      {"show", "Summarize a model, or list its nodes",
       "irlens show model.onnx --attrs --around conv1 --radius 2",
       make<PrintingCommand<requests::ShowRequest>>},
      {"stats", "Count nodes, weight bytes and MACs by operator, element type and module",
       "irlens stats model.onnx --scope layers.0", make<PrintingCommand<requests::StatsRequest>>},
      {"draw", "Draw a model as HTML, SVG, PNG, DOT or JSON geometry",
       "irlens draw model.onnx -o model.svg", make<DrawCommand>},
      {"view", "Explore a model in the browser", "irlens view model.onnx", make<ViewCommand>},
      {"explain", "Show the details of a node, the nodes of a source line, or a failure bundle",
       "irlens explain model.pt2 conv2d_3", make<PrintingCommand<requests::ExplainRequest>>},
      {"check", "Fail if delegation, operators, types or sizes differ, or the graph is broken",
       "irlens check model.pte --expect expected.toml", make_check},
      {"diff", "Show what changed between two models, or in each pass of a folder",
       "irlens diff before.onnx after.onnx -o diff.html", make_diff},
      {"compare", "Find the node at which the numbers of two runs part",
       "irlens compare model.pt2 model.pte --run", make_compare},
      {"extract", "Write selected nodes, delegate payloads or weights to files",
       "irlens extract model.onnx --scope layers.0 -o layer.onnx", make<ExtractCommand>},
      {"inspect",
       "Print a model as Polygraphy does",
       inspect_example,
       nullptr,
       {{"model", "Replaces `polygraphy inspect model`", inspect_example, make_inspect}}},
  };
}

}  // namespace irlens::cli
