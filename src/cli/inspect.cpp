#include <algorithm>
#include <filesystem>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "cli/commands.h"
#include "cli/model_arguments.h"
#include "cli/polygraphy_log.h"
#include "compat/polygraphy/report.h"
#include "model/metadata_keys.h"

namespace irlens::cli {
namespace {

using Severity = PolygraphyLog::Severity;

constexpr std::string_view kLoader = "backend/onnx/loader.py";
constexpr std::string_view kInspector = "tools/inspect/subtool/model/model.py";

struct Inspect {
  ModelArguments source;
  PolygraphyLog log;
  std::vector<std::string> show;
  bool list_unbounded = false;
  std::string model_type;
  std::string tensor_info;
  bool to_half = false;
  bool visual = false;
  bool without_effect = false;

  bool shows(std::string_view aspect) const { return std::ranges::count(show, aspect) != 0; }
  void refuse_what_is_unsupported() const;
  void run(const Model& model, const Selection& selection);
};

void Inspect::refuse_what_is_unsupported() const {
  if (to_half)
    fail("--fp-to-fp16 is not supported, as irlens never changes a model; convert it first");
  if (visual) fail("--visual is not supported; use `irlens view FILE`");
}

void Inspect::run(const Model& model, const Selection& selection) {
  refuse_what_is_unsupported();
  const bool is_engine = polygraphy::is_engine(model);
  const std::string_view format =
      model.info().format == keys::kNetworkFormat ? "onnx" : model.info().format;
  if (!model_type.empty() && model_type != (is_engine ? "engine" : format)) {
    fail("--model-type {} does not fit this file, which is {}; leave it out", model_type,
         printable(model.info().format));
  }
  source.refuse_to_overwrite(model, log.file());
  const auto path = std::filesystem::absolute(source.file).lexically_normal();
  log.add(Severity::info, kLoader,
          concat("Loading model: ", source.file == "-" ? "-" : path.string()));
  if (!source.external_data_dir.empty()) {
    log.add(Severity::verbose, kLoader,
            concat("Loading external data from: ", source.external_data_dir));
  }
  log.add(
      Severity::info, kInspector,
      polygraphy::report(model, {selection, shows("layers"), shows("attrs"), shows("weights")}));
  if (list_unbounded)
    log.add(Severity::info, kInspector, polygraphy::unbounded_shapes_report(model));
  log.flush();
  source.hide_warnings = !log.is_enabled(Severity::warning, kLoader);
  if (!is_engine) source.note_other_graphs(model);
}

}  // namespace

void declare_inspect(Command program) {
  const std::string example = "irlens inspect model model.onnx --show layers attrs weights";
  Command command = program.subcommand("inspect", "Print a model as Polygraphy does", example)
                        .subcommand("model", "Replaces `polygraphy inspect model`", example);
  const auto inspect = std::make_shared<Inspect>();
  command.list("--show", {"layers", "attrs", "weights"}, inspect->show, "What to print");
  command.flag("--list-unbounded-dds", inspect->list_unbounded,
               "List the tensors that cause unbounded data-dependent shapes");
  inspect->source.declare(command);
  inspect->log.declare(command.group("Logging"));

  Command hidden = command.group("");
  hidden.option("--model-type", "", inspect->model_type, "");
  hidden.option("--combine-tensor-info", "", inspect->tensor_info, "");
  hidden.flag("--no-onnxruntime-shape-inference", inspect->without_effect, "");
  hidden.flag("--fp-to-fp16", inspect->to_half, "");
  hidden.flag("--visual", inspect->visual, "");
  command.on_run([inspect] {
    inspect->source.reads_weights = inspect->shows("weights");
    inspect->source.with_model(std::bind_front(&Inspect::run, inspect));
  });
}

}  // namespace irlens::cli
