#include "irlens/extract.h"

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "cli/commands.h"
#include "cli/frameworks.h"
#include "cli/model_arguments.h"
#include "cli/terminal.h"
#include "extract/onnx_piece.h"
#include "os/output_file.h"

namespace irlens::cli {
namespace {

struct Extract {
  ModelArguments source;
  std::string output;
  bool weights = false;
  bool redact = false;

  // Without a rank a piece still runs, and without a type there is none.
  Extracted write_with_inferred_types(const Model& model, const Selection& selection) const {
    std::optional<Model> inferred;
    std::string outcome = "onnx cannot infer it";
    try {
      inferred = with_inferred_ranks(onnx_for_inference(model));
    } catch (const Error& error) {
      outcome = concat("inferring it failed: ", error.what());
    }
    try {
      return write_onnx_piece(model, inferred ? *inferred : model, selection, output);
    } catch (const UntypedBoundary& untyped) {
      fail("{}, and {}", untyped.what(), outcome);
    }
  }

  void run(const Model& model, const Selection& selection) const {
    const bool is_onnx = lowercase(std::filesystem::path(output).extension().string()) == ".onnx";
    source.refuse_to_overwrite(model, output);
    if (is_onnx) source.refuse_to_overwrite(output + ".data");
    const Extracted extracted = is_onnx && !redact && cuts_unranked_value(model, selection)
                                    ? write_with_inferred_types(model, selection)
                                    : extract(model, output, {selection, weights, redact});
    for (const std::filesystem::path& file : extracted.files) {
      // The name could end up inside the stream, after the file's own bytes.
      if (!is_stream(file)) print(concat(printable(file.string()), '\n'));
    }
    for (const std::string& warning : extracted.warnings) complain(concat("warning: ", warning));
  }
};

}  // namespace

void declare_extract(Command program) {
  Command command =
      program.subcommand("extract", "Cut out a piece: ONNX, a snapshot, payloads or weights",
                         "irlens extract model.onnx --scope layers.0 -o layer.onnx");
  const auto extract = std::make_shared<Extract>();
  command.required("-o,--output", "OUT", extract->output,
                   "Ends in .onnx or .json; or a folder, for a .pte's payloads");
  command.flag("--weights", extract->weights,
               "Write weights: into a folder as .npy files, or into the snapshot");
  command.flag("--redact", extract->redact,
               "For a snapshot: leave out source code and all trained values");
  extract->source.declare(command);
  command.on_run([extract] {
    extract->source.reads_weights = extract->weights;
    extract->source.with_model(std::bind_front(&Extract::run, extract));
  });
}

}  // namespace irlens::cli
