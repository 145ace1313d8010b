#include "requests/inspect.h"

#include <filesystem>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "cli/model_command.h"
#include "cli/polygraphy_log.h"
#include "compat/polygraphy/report.h"

namespace irlens::cli {
namespace {

using Severity = PolygraphyLog::Severity;

// The files of Polygraphy that log these messages.
constexpr std::string_view kLoader = "backend/onnx/loader.py";
constexpr std::string_view kInspector = "tools/inspect/subtool/model/model.py";

class InspectCommand : public CommandFor<requests::InspectRequest> {
 public:
  requests::Options options() override {
    // Polygraphy has these too. They are accepted so that scripts get an answer or a reason.
    const requests::Options hidden = {
        {"--model-type", &model_type_, ""},
        {"--combine-tensor-info", &ignored_value_, ""},
        {"--no-onnxruntime-shape-inference", &ignored_switch_, ""},
        {"--fp-to-fp16", &fp_to_fp16_, ""},
        {"--visual", &visual_, ""},
    };
    return under_heading("Logging", log_.options()) + under_heading("", hidden);
  }

 private:
  void validate_further() override {
    if (fp_to_fp16_)
      fail("--fp-to-fp16 is not supported, as irlens never changes a model; convert it first");
    if (visual_) fail("--visual is not supported; use `irlens view FILE`");
  }

  void use(const requests::Input& input) override {
    const Model& model = *input.model;
    if (!model_type_.empty() && model_type_ != polygraphy::model_type(model)) {
      fail("--model-type {} does not fit this file, which is {}; leave it out", model_type_,
           printable(model.info().format));
    }
    input.refuse_to_overwrite(log_.file());
    const auto path = std::filesystem::absolute(load.file).lexically_normal();
    log_.add(Severity::info, kLoader,
             concat("Loading model: ", load.file == "-" ? "-" : path.string()));
    if (const auto& folder = load.settings.external_data_dir; !folder.empty())
      log_.add(Severity::verbose, kLoader, concat("Loading external data from: ", folder.string()));
    for (const std::string& message : request.run(input))
      log_.add(Severity::info, kInspector, message);
    log_.flush();
    hides_warnings = !log_.is_enabled(Severity::warning, kLoader);
    if (!polygraphy::is_engine(model)) note_other_graphs(model);
  }

  PolygraphyLog log_;
  std::string model_type_;
  bool fp_to_fp16_ = false;
  bool visual_ = false;
  std::string ignored_value_;
  bool ignored_switch_ = false;
};

}  // namespace

std::unique_ptr<Command> make_inspect() { return std::make_unique<InspectCommand>(); }

}  // namespace irlens::cli
