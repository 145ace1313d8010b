#include "cli/commands.h"
#include "cli/model_arguments.h"
#include "cli/terminal.h"
#include "irlens/print.h"

namespace irlens::cli {
namespace {

struct Stats {
  ModelArguments source;
  bool json = false;

  void run(const Model& model, const Selection& selection) const {
    const PrintOptions options{
        .selection = selection, .weights = source.reads_weights, .colour = output_wants_colour()};
    print(json ? stats_json(model, options) : stats(model, options));
  }
};

}  // namespace

void declare_stats(Command program) {
  Command command =
      program.subcommand("stats", "Count nodes, weights and work by operator, type and module",
                         "irlens stats model.onnx --scope layers.0");
  const auto stats = std::make_shared<Stats>();
  command.flag("--json", stats->json, "Write JSON");
  command.flag("--weights", stats->source.reads_weights,
               "Add the range, mean and deviation of each weight");
  stats->source.declare(command);
  command.on_run([stats] { stats->source.with_model(std::bind_front(&Stats::run, stats)); });
}

}  // namespace irlens::cli
