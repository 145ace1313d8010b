#include "cli/model_arguments.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "base/progress.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "cli/frameworks.h"
#include "cli/terminal.h"
#include "formats/bundle/reader.h"
#include "formats/bundle/schema.h"
#include "irlens/diff.h"
#include "model/storage.h"
#include "os/progress_line.h"
#include "os/standard_streams.h"

namespace irlens::cli {
namespace {

constexpr std::size_t kMostWarnings = 10;

void report(const std::string& file, std::span<const Diagnostic> diagnostics) {
  for (const Diagnostic& diagnostic :
       diagnostics.first(std::min(diagnostics.size(), kMostWarnings))) {
    complain(concat(file, ": warning: ", diagnostic.message));
  }
  if (diagnostics.size() > kMostWarnings) {
    complain(concat(file, ": and ", with_commas(diagnostics.size() - kMostWarnings),
                    " more, which `irlens show --json` lists under \"diagnostics\""));
  }
}

// Bundles are never overwritten, so the first is the stalest.
void note_later_bundle(const std::string& folder) {
  using bundle_format::is_bundle;
  using bundle_format::numbered_folder;
  if (!is_bundle(folder)) return;
  unsigned last = 1;
  while (is_bundle(numbered_folder(folder, last + 1))) ++last;
  if (last > 1)
    complain(concat(folder, ": a later failure is in ", numbered_folder(folder, last).string()));
}

[[noreturn]] void fail_as_companion(const std::string& path) {
  fail("{} is read with the model; choose another output path", path);
}

std::string title_of(const std::string& path) {
  return path == "-" ? "model"
                     : (std::filesystem::absolute(path) / "")
                           .lexically_normal()
                           .parent_path()
                           .filename()
                           .string();
}

}  // namespace

void ModelArguments::declare(const Command& command) {
  declare_file(command);
  declare_selection(command);
  declare_loading(command);
}

void ModelArguments::declare_file(Command command) {
  command.required("FILE", "", file,
                   "A model, a snapshot, a failure bundle, or - for standard input");
  declare_graph(command);
}

void ModelArguments::declare_graph(const Command& command) {
  command.group("Selection")
      .option("--graph", "GRAPH", graph_,
              "One of the file's methods, profiles or steps, by name or number");
}

void ModelArguments::declare_selection(const Command& command) {
  Command select = command.group("Selection");
  select.repeated("--node", "NODE", 1, query_.nodes,
                  "A node by name, result or index; a glob; or a range such as 10..20");
  select.repeated("--around", "NODE", 1, query_.around, "A node with its neighbours");
  select.number("--radius", radius_, "How many steps --around reaches (default 1)");
  select.repeated("--between", "NODE NODE", 2, between_, "Every path from one node to another");
  select.repeated("--op", "GLOB", 1, query_.ops, "Only these operators");
  select.repeated("--scope", "MODULE", 1, query_.scopes, "Only this module, such as layers.0");
}

void ModelArguments::declare_loading(const Command& command) {
  Command beside = command.group("Files that go with the model");
  beside.option("--etrecord", "FILE", etrecord,
                "For a .pte: adds source lines and what delegates absorbed");
  beside.option("--profile", "FILE", profile,
                "For TensorRT layers: adds the times from trtexec --exportProfile");
  beside.repeated(
      "--from", "FILE", 1, earlier_,
      "An earlier stage, which lends modules and source lines; repeat for still earlier ones");
  declare_reading(command);
}

void ModelArguments::declare_reading(const Command& command) {
  Command data = command.group("External weights");
  data.option("--external-data-dir,--load-external-data,--ext", "DIR", external_data_dir,
              "Where they are, if not beside the model");
  data.repeated("--ptd", "FILE", 1, ptd_files_,
                "An ExecuTorch data file that is not named after the .pte");
  data.flag("--ignore-external-data", ignore_external_data, "Do not look for them");

  Command convert = command.group("For ONNX, through the Python package");
  convert.flag("--shape-inference,--do-shape-inference", infer_shapes,
               "Add the shapes that onnx infers");
  convert.choice("--display-as,--convert-to", {"trt"}, display_as_,
                 "Take the network that TensorRT parses it to");
}

Query ModelArguments::query() const {
  Query query = query_;
  if (radius_ && query.around.empty())
    fail("--radius needs a node to start from; add --around NODE");
  query.radius = radius_.value_or(query.radius);
  if (between_.size() % 2 != 0) fail("--between takes two nodes");
  for (std::size_t i = 0; i < between_.size(); i += 2)
    query.between.emplace_back(between_[i], between_[i + 1]);
  return query;
}

void ModelArguments::refuse_to_overwrite(const std::string& path) const {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing)) return;
  if (std::filesystem::equivalent(file == "-" ? "/dev/stdin" : file, path, missing)) {
    fail("{} is the model itself; choose another output path", path);
  }
  std::vector<std::string> companions = ptd_files_;
  companions.insert(companions.end(), {etrecord, profile});
  companions.insert(companions.end(), earlier_.begin(), earlier_.end());
  for (const char* part : {bundle_format::kManifest, bundle_format::kSnapshot})
    companions.push_back(concat(file, '/', part));
  for (const std::string& companion : companions) {
    if (std::filesystem::equivalent(companion, path, missing)) fail_as_companion(path);
  }
}

void ModelArguments::refuse_to_overwrite(const Model& model, const std::string& path) const {
  refuse_to_overwrite(path);
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing)) return;
  if (Storage::reads(model, path)) fail_as_companion(path);
  // By name as well, for those that --ignore-external-data kept the model from finding.
  const std::filesystem::path folder = external_data_dir.empty()
                                           ? std::filesystem::path(file).parent_path()
                                           : std::filesystem::path(external_data_dir);
  std::set<std::string_view> locations{""};
  for (const Tensor& tensor : model.tensors()) {
    if (locations.insert(tensor.location).second &&
        std::filesystem::equivalent(folder / tensor.location, path, missing))
      fail_as_companion(path);
  }
}

void ModelArguments::note_other_graphs(const Model& model) const {
  const std::size_t count = model.entry_graphs().size();
  if (count == 1 || hide_warnings) return;
  complain(concat(file_name(), ": this is ", in_quotes(model[model.main_graph()].name), ", one of ",
                  counted(count, "graph"), "; pick another with --graph"));
}

std::string ModelArguments::title() const { return title_of(file); }

Model ModelArguments::load() const {
  if (file != "-" || !is_terminal(StandardStream::input)) show_progress();
  announce("reading");
  Model model = load_with_frameworks(file,
                                     {.external_data_dir = external_data_dir,
                                      .ignore_external_data = ignore_external_data,
                                      .graph = graph_,
                                      .ptd_files = {ptd_files_.begin(), ptd_files_.end()},
                                      .etrecord = etrecord,
                                      .profile = profile},
                                     {infer_shapes, !display_as_.empty(), reads_weights});
  if (earlier_.empty()) return model;
  const auto load_stage = [](const std::string& path) {
    return irlens::load(path, {.ignore_external_data = true});
  };
  Model stage = load_stage(earlier_.back());
  for (std::size_t i = earlier_.size() - 1; i > 0; --i)
    stage = traced(load_stage(earlier_[i - 1]), stage, title_of(earlier_[i]));
  return traced(model, stage, title_of(earlier_[0]));
}

void ModelArguments::report_warnings(const Model& model) const {
  if (hide_warnings) return;
  report(file_name(), model.diagnostics());
  note_later_bundle(file);
}

void ModelArguments::with_model(
    const std::function<void(const Model&, const Selection&)>& use) const {
  const Query chosen = query();
  const Model model = load();
  announce("working");
  try {
    use(model, Selection(model, chosen));
  } catch (const Error& error) {
    fail("{}: {}", file_name(), error.what());
  }
  report_warnings(model);
}

}  // namespace irlens::cli
