#include "irlens/explain.h"

#include "base/fail.h"
#include "cli/commands.h"
#include "cli/model_arguments.h"
#include "cli/terminal.h"

namespace irlens::cli {
namespace {

struct Explain {
  ModelArguments source;
  std::optional<std::string> node;
  std::optional<std::string> line;
  bool json = false;

  void run(const Model& model, const Selection& /*selection*/) const {
    const ExplainOptions options{json, output_wants_colour()};
    if (node && line) fail("give a node or --line, not both");
    if (node) {
      print(explain(model, find_subject(model, *node), options));
    } else {
      print(line ? explain_line(model, *line, options) : explain_failure(model, options));
    }
  }
};

}  // namespace

void declare_explain(Command program) {
  Command command =
      program.subcommand("explain", "Tell all about a node, a line of source, or a failure bundle",
                         "irlens explain model.pt2 conv2d_3");
  const auto explain = std::make_shared<Explain>();
  explain->source.declare_file(command);
  command.optional("NODE", "", explain->node,
                   "A node by name, result or index; an input; a weight");
  command.optional("--line", "FILE:N", explain->line,
                   "List the nodes that this line of source made");
  command.flag("--json", explain->json, "Write JSON");
  explain->source.declare_loading(command);
  command.on_run(
      [explain] { explain->source.with_model(std::bind_front(&Explain::run, explain)); });
}

}  // namespace irlens::cli
