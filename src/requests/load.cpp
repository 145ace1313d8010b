#include "requests/load.h"

#include <algorithm>

#include "base/fail.h"
#include "base/progress.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "dialects/format_traits.h"
#include "formats/bundle/schema.h"
#include "formats/load.h"
#include "formats/stages/file_graphs.h"
#include "formats/stages/sources.h"
#include "match/traced.h"
#include "model/builder.h"
#include "model/compilations.h"
#include "profiles/load.h"
#include "shapes/infer_shapes.h"

namespace irlens::requests {
namespace {

namespace fs = std::filesystem;

// The last part of the path, also where it is a folder that is written as `.` or `failure/`.
std::string title_of(const fs::path& path) {
  if (path.empty()) return {};
  if (path == "-") return "model";
  return (fs::absolute(path) / "").lexically_normal().parent_path().filename().string();
}

}  // namespace

Options LoadRequest::options() {
  const Options model = {
      Option("FILE", &file, "A model, a snapshot, a failure bundle, or - for standard input")
          .required()};
  const Options companions = {
      {"--etrecord FILE", &settings.etrecord,
       "For a .pte: adds source lines and the operators that were delegated"},
      {"--profile FILE", &settings.profile, "Adds the times of a run, from its runtime's profiler"},
      {"--from FILE", &earlier_stages_,
       "An earlier stage, to take modules and source lines from; repeat for still earlier ones"},
  };
  const Options selection = {
      {"--graph GRAPH", &settings.graph,
       "One of the file's methods, profiles, steps or stages, by name or number"},
  };
  return model + under_heading("Selection", selection) + common_options() +
         under_heading("Files that go with the model", companions);
}

Options LoadRequest::common_options() {
  const Options sizes = {
      {"--dim NAME=N", &dims_, "Give a symbolic size a number, as in batch=2"},
      {"--input-shape NAME:[N,...]", &input_shapes_,
       "Set an input's whole shape, as in 'x:[1,3,224,224]'"},
  };
  const Options external_weights = {
      {"--external-data-dir,--load-external-data,--ext DIR", &settings.external_data_dir,
       "The folder of the weight files, if not the model's"},
      {"--ptd FILE", &settings.ptd_files,
       "An ExecuTorch data file that is not named after the .pte"},
      {"--ignore-external-data", &settings.ignore_external_data,
       "Do not open external weight files"},
  };
  const Options conversions = {
      {"--shape-inference,--do-shape-inference", &shape_inference_,
       "Treat the shapes that onnx infers as stated, as Polygraphy does"},
      Option("--display-as,--convert-to", &display_as_,
             "Use the network that TensorRT's parser builds")
          .one_of({"trt"}),
  };
  const Options profiles = {
      Option("--profile-unit UNIT", &settings.profile_unit, "What an ETDump counts in")
          .one_of({"ns", "us", "ms", "cycles"})};
  return under_heading("Sizes", sizes) + under_heading("Files that go with the model", profiles) +
         under_heading("External weights", external_weights) +
         under_heading("For ONNX, through the Python package", conversions);
}

InputFiles LoadRequest::files() const {
  InputFiles found;
  const auto add_companion = [&](const fs::path& path) {
    if (!path.empty()) found.companions.push_back(fs::absolute(path));
  };
  if (!file.empty()) {
    found.models = {file == "-" ? file : fs::absolute(file)};
    add_companion(file / bundle_format::kManifest);
    add_companion(file / bundle_format::kSnapshot);
  }
  add_companion(settings.etrecord);
  add_companion(settings.profile);
  for (const fs::path& path : settings.ptd_files) add_companion(path);
  for (const fs::path& path : earlier_stages_) add_companion(path);
  return found;
}

// A name may hold the separator itself, as TensorFlow's `x:0` does.
void LoadRequest::read_sizes() {
  const auto set_once = [&](auto& all, std::string_view keyword, std::string_view name,
                            const auto& value) {
    if (all.emplace(name, value).first->second != value)
      fail("{} gives {} twice", spelled(keyword), in_quotes(name));
  };
  for (const std::string_view text : dims_) {
    const std::size_t split = text.rfind('=');
    const auto number = parse_number<std::int64_t>(trimmed(text.substr(split + 1))).value_or(-1);
    if (split == std::string_view::npos || number < 0)
      fail("{} takes a name and a whole number, as in batch=2, and not {}", spelled("dim"),
           in_quotes(text));
    set_once(settings.dims, "dim", trimmed(text.substr(0, split)), number);
  }
  for (const std::string_view text : input_shapes_) {
    const std::size_t split = text.rfind(':');
    std::string_view list = trimmed(text.substr(split + 1));
    if (split == std::string_view::npos || !list.starts_with('[') || !list.ends_with(']'))
      fail("{} takes a name and a shape, as in 'x:[1,3,224,224]', and not {}",
           spelled("input_shape"), in_quotes(text));
    std::vector<std::string> entries;
    for (list = trimmed(list.substr(1, list.size() - 2)); !list.empty();)
      entries.emplace_back(trimmed(take_until(list, ",")));
    set_once(settings.input_shapes, "input_shape", trimmed(text.substr(0, split)), entries);
  }
}

Input LoadRequest::run() {
  read_sizes();
  announce("reading");
  Input input{read(), title_of(file), files()};
  input.has_etrecord = !settings.etrecord.empty();
  if (std::error_code missing;
      !content && file != "-" &&
      ((fs::is_directory(file, missing) && is_folder_of_stages(file)) ||
       (compile_log_of(*input.model) &&
        (fs::is_regular_file(file, missing) || fs::is_directory(file, missing))))) {
    input.passes = file;
    input.chosen_graph = settings.graph;
  }
  if (!content && file != "-" && earlier_stages_.empty() && settings.profile.empty() &&
      dims_.empty() && input_shapes_.empty()) {
    input.plain_source = file;
    input.chosen_graph = settings.graph;
  }
  if (!settings.external_data_dir.empty()) {
    input.weights_folder = fs::absolute(settings.external_data_dir);
  } else if (!file.empty()) {
    input.weights_folder = fs::absolute(file).parent_path();
  }
  if (!earlier_stages_.empty())
    *input.model = traced_through(std::move(*input.model), earlier_stages());
  return input;
}

Input LoadRequest::run_on(Input input) {
  for (const Option& option : options()) {
    const bool is_for_reading = option.takes_paths() || option.keyword() == "shape_inference" ||
                                option.keyword() == "display_as";
    if (is_for_reading && option.is_set())
      fail("{} goes with a file or its bytes, and not with this object", spelled(option));
  }
  read_sizes();
  if (!settings.graph.empty()) input = input.with_graph(settings.graph);
  if (!dims_.empty() || !input_shapes_.empty())
    input.model =
        std::make_shared<Model>(with_shapes(*input.model, settings, /*is_restored=*/true));
  return input;
}

void LoadRequest::bind_sizes(Input& a, Input& b) const {
  if (dims_.empty() && input_shapes_.empty()) return;
  LoadRequest parsed = *this;
  parsed.read_sizes();
  auto [first, second] = with_bound_sizes(*a.model, *b.model, parsed.settings);
  a.model = std::make_shared<Model>(std::move(first));
  b.model = std::make_shared<Model>(std::move(second));
}

LoadRequest LoadRequest::without_sizes() const {
  LoadRequest plain = *this;
  plain.dims_.clear();
  plain.input_shapes_.clear();
  return plain;
}

Input LoadRequest::run_on_live(std::shared_ptr<Model> model) {
  Input input{.model = std::move(model), .files = files()};
  // The adapter has read the profile, and a live object has no external weights to look for.
  settings.profile.clear();
  settings.external_data_dir.clear();
  return run_on(std::move(input));
}

// The user gives the nearest stage first, and Stages starts with the earliest.
Stages LoadRequest::earlier_stages() const {
  std::vector<Stage> stages;
  stages.reserve(earlier_stages_.size());
  for (const fs::path& path : earlier_stages_)
    stages.push_back(
        file_stage(title_of(path), path, {.ignore_external_data = true, .infer_shapes = false}));
  std::ranges::reverse(stages);
  return Stages(std::move(stages));
}

std::shared_ptr<Model> LoadRequest::read() {
  try {
    if (shape_inference_ || !display_as_.empty()) return convert_onnx();
    return std::make_shared<Model>(content ? load_bytes(*content, settings) : load(file, settings));
  } catch (const PlanError& plan) {
    try {
      return convert({});
    } catch (const Error& error) {
      fail("{}. To open it directly: {}", plan.what(), error.what());
    }
  }
}

std::shared_ptr<Model> LoadRequest::convert_onnx() {
  const LoadOptions bare{.ignore_external_data = true, .infer_shapes = false};
  const bool is_onnx =
      traits_of(content ? load_bytes(*content, bare) : load(file, bare)).supports_shape_inference;
  const bool as_network = !display_as_.empty();
  try {
    if (!is_onnx) fail("it is for ONNX files, and this is none");
    return convert({.shape_inference = shape_inference_, .as_network = as_network});
  } catch (const Error& error) {
    fail("{}{}: {}", content ? "" : file.string() + ": ",
         spelled(as_network ? "display_as" : "shape_inference"), error.what());
  }
}

std::shared_ptr<Model> LoadRequest::convert(Conversion conversion) const {
  if (content) {
    conversion.content = *content;
  } else if (std::error_code missing; file == "-" || !fs::is_regular_file(file, missing)) {
    fail("{} cannot read from a pipe; name a file", conversion.framework());
  }
  conversion.file = file;
  conversion.weights = keeps_weights && (conversion.shape_inference || conversion.as_network);
  conversion.external_data_dir = settings.external_data_dir;
  conversion.profile = settings.profile;
  Converted converted = caller().convert(conversion);
  if (auto* bytes = std::get_if<std::string>(&converted)) {
    return std::make_shared<Model>(content ? load_bytes(std::move(*bytes), settings)
                                           : load_in_place_of(file, std::move(*bytes), settings));
  }
  return std::make_shared<Model>(with_shapes(
      choose_graph(Builder(*std::get<std::shared_ptr<Model>>(converted)), settings.graph),
      settings));
}

}  // namespace irlens::requests
