#include "requests/draw.h"

#include "base/fail.h"
#include "base/file_names.h"
#include "base/strings.h"
#include "dialects/format_traits.h"
#include "formats/stages/sources.h"
#include "os/new_files.h"
#include "os/output_file.h"
#include "render/page/page.h"

namespace irlens::requests {
namespace {

namespace fs = std::filesystem;

bool holds_passes(const fs::path& path, const Model& model) {
  return is_folder_of_stages(path) ||
         (traits_of(model).operators == OperatorSet::mlir && names_stage_of_log(path, "0"));
}

}  // namespace

bool is_page(const fs::path& path) {
  return lowercase(path.extension().string()).starts_with(".htm");
}

Options PictureRequest::own_options() {
  return {
      {"--depth N", &settings_.depth, "Open this many levels of modules and subgraphs"},
      Option("--flat", &settings_.flat, "Draw every operator; fold nothing").excludes("depth"),
      {"--all-edges", &settings_.all_edges, "Draw every edge as a full line, however long"},
      {"--memory", &settings_.memory, "Draw tensors' lifetimes and the peak of memory"},
      Option("--weights", &settings_.weights,
             "For HTML: add each weight's statistics and first values")
          .excludes("redact"),
      {"--redact", &settings_.redact, "Leave out source code and all trained values"},
      {"--data FILE", &settings_.data, "JSON with a number for each node to colour by"},
      {"--colour,--color NAME", &settings_.colour,
       "Colour by macs, weight_bytes, time, a name from --data, operator, element_type or "
       "placement"},
  };
}

DrawOptions PictureRequest::settings_for(const Input& input) const {
  DrawOptions settings = settings_;
  settings.selection = select(*input.model);
  settings.title = input.title;
  return settings;
}

void PictureRequest::write(const Input& input, const fs::path& output,
                           const DrawOptions& settings) {
  input.refuse_to_overwrite(output);
  if (settings.data) InputFiles{.companions = {*settings.data}}.refuse_to_overwrite(output);
  const bool shows_all = settings.selection.is_everything() && !settings.data && !settings.memory;
  if (const fs::path& path = input.plain_source;
      is_page(output) && shows_all && !path.empty() && holds_passes(path, *input.model)) {
    Stages stages = open_stages(path);
    if (input.chosen_graph.empty() || stages.keep_group(input.chosen_graph))
      return write_file(output, render::to_page(stages, settings));
  }
  draw_to_file(*input.model, output, settings);
}

Options DrawRequest::own_options() {
  const Options own = {
      Option("-o,--output OUT", &output_, "Ends in .html, .svg, .png, .dot or .json").required(),
      Option("--style", &style_, "Write the DOT that PyTorch's lazy tensors do").one_of({"lazy"}),
  };
  return own + PictureRequest::own_options();
}

DrawOptions DrawRequest::styled_settings_for(const Input& input) const {
  DrawOptions settings = settings_for(input);
  settings.lazy_style = style_ == "lazy";
  return settings;
}

bool DrawRequest::run(const Input& input) const {
  const DrawOptions settings = styled_settings_for(input);
  write(input, output_, settings);
  return (settings.selection.is_everything() || settings.lazy_style) && !is_page(output_) &&
         !settings.memory;
}

std::string DrawRequest::contents(const Input& input, DrawFormat format) const {
  return draw(*input.model, format, styled_settings_for(input));
}

Options ViewRequest::own_options() {
  const Options own = {
      {"-o,--output OUT", &output_, "Keep the page here, and not in a temporary folder"},
  };
  return own + PictureRequest::own_options();
}

void ViewRequest::validate_further() {
  PictureRequest::validate_further();
  if (!output_.empty() && !is_page(output_))
    fail("{} is no page; end its name in .html", output_.string());
}

fs::path ViewRequest::run(const Input& input) const {
  const DrawOptions settings = settings_for(input);
  const std::string name = harmless_file_name(input.title.empty() ? "model" : input.title);
  const fs::path page = output_.empty() ? create_private_folder() / (name + ".html") : output_;
  write(input, page, settings);
  return fs::absolute(page);
}

}  // namespace irlens::requests
