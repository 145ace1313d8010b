#include "irlens/diff.h"

#include <array>

#include "base/fail.h"
#include "base/strings.h"
#include "cli/commands.h"
#include "cli/model_arguments.h"
#include "cli/terminal.h"
#include "diff/wording.h"
#include "irlens/draw.h"
#include "os/progress_line.h"

namespace irlens::cli {
namespace {

constexpr int kUnknown = 2;

struct DiffCommand {
  std::array<ModelArguments, 2> sources;
  std::optional<std::string> second;
  std::vector<std::string> profiles;
  std::vector<std::string> etrecords;
  std::string output;
  PassOptions options;
  bool nodes = false;
  bool redact = false;

  void compare(const Model& a, const Model& b) const {
    const Diff found = diff(a, b, options.diff);
    if (!output.empty()) {
      sources[0].refuse_to_overwrite(a, output);
      sources[1].refuse_to_overwrite(b, output);
      draw_to_file(
          merged(found, redact), output,
          {.title = concat(sources[0].title(), " → ", sources[1].title()), .redact = redact});
    }
    set_exit_code(found.has_changes() ? 1 : found.is_same() ? 0 : kUnknown);
    if (options.json) return print(diff_json(found));
    if (!found.has_changes() && !found.is_same()) throw Error(unknown_verdict(found));
    print(changes_text(found, nodes));
    if (!found.unknown.empty()) complain("more may differ, as " + join(found.unknown, "; and "));
  }

  void list_passes() {
    if (!output.empty() || nodes || !profiles.empty() || !etrecords.empty())
      fail("-o, --nodes, --profile and --etrecord go with two models, and not with a folder");
    show_progress();
    options.ignore_external_data = sources[0].ignore_external_data;
    const PassReport report = diff_passes(sources[0].file, options);
    set_exit_code(report.has_changes ? 1 : report.has_unknowns ? kUnknown : 0);
    print(report.text);
  }

  void run() {
    if (redact && output.empty()) fail("--redact is for a picture; add -o");
    if (!second) return list_passes();
    if (!options.op.empty()) fail("--op goes with a folder of passes");
    if (sources[0].file == "-" && second == "-")
      fail("only one model can come from standard input");
    sources[0].reads_weights = !options.diff.ignore_weights;
    sources[1] = sources[0];
    sources[1].file = *second;
    for (const auto* files : {&profiles, &etrecords}) {
      if (!files->empty() && files->size() != 2)
        fail("give --profile or --etrecord twice, once for each model");
      for (std::size_t side = 0; side < files->size(); ++side)
        (files == &profiles ? sources[side].profile : sources[side].etrecord) = (*files)[side];
    }
    const Model a = sources[0].load();
    const Model b = sources[1].load();
    compare(a, b);
    sources[0].report_warnings(a);
    sources[1].report_warnings(b);
  }
};

}  // namespace

void declare_diff(Command program) {
  Command command = program.subcommand(
      "diff", "Tell what changed between two models, or in each of a folder's passes",
      "irlens diff before.onnx after.onnx -o diff.html");
  const auto diff = std::make_shared<DiffCommand>();
  ModelArguments& first = diff->sources[0];
  command.required("A", "", first.file, "The earlier model, or a folder of numbered snapshots");
  command.optional("B", "", diff->second, "The later model");
  command.flag("--weights", diff->options.diff.weights,
               "List each weight that differs, with its error");
  command.flag("--ignore-weights", diff->options.diff.ignore_weights,
               "Do not compare the values of weights");
  command.flag("--nodes", diff->nodes, "List the nodes behind each change");
  command.flag("--json", diff->options.json, "Write JSON");
  command.option("-o,--output", "OUT", diff->output,
                 "Also draw both as one graph: .html, .svg, .png or .dot");
  command.flag("--redact", diff->redact,
               "Leave source code and trained values out of that picture");
  command.option("--op", "GLOB", diff->options.op,
                 "For a folder: the passes that introduced or removed it");
  command.repeated("--profile", "FILE", 1, diff->profiles, "trtexec's times; once for each model");
  command.repeated("--etrecord", "FILE", 1, diff->etrecords, "An ETRecord; once for each model");
  first.declare_graph(command);
  first.declare_reading(command);
  command.on_run([diff] { diff->run(); });
}

}  // namespace irlens::cli
