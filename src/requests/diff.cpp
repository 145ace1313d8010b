#include "requests/diff.h"

#include <set>

#include "base/fail.h"
#include "base/markdown.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diff/wording.h"
#include "formats/load.h"
#include "formats/stages/sources.h"
#include "irlens/draw.h"
#include "os/output_file.h"
#include "render/page/page.h"
#include "requests/draw.h"

namespace irlens::requests {

namespace {

std::string_view verdict(bool has_changes, bool has_unknowns) {
  return has_changes ? "**Changed:**" : has_unknowns ? "**Unknown:**" : "**The same:**";
}

std::string passes_markdown(const PassReport& report, std::string_view name) {
  return markdown_report(concat(verdict(report.has_changes, report.has_unknowns), " the passes of ",
                                markdown_code(name)),
                         report.text);
}

}  // namespace

std::string Compared::markdown(bool nodes) const {
  std::string text = diff.has_changes() || diff.is_same()
                         ? changes_text(diff, nodes)
                         : concat(printable(unknown_verdict(diff)), '\n');
  if (diff.has_changes() && !diff.unknown.empty())
    append(text, "more may differ, as ", printable(join(diff.unknown, "; and ")), '\n');
  return markdown_report(concat(verdict(diff.has_changes(), !diff.is_same()), ' ',
                                markdown_code(a.title.empty() ? "before" : a.title), " → ",
                                markdown_code(b.title.empty() ? "after" : b.title)),
                         text);
}

Input Compared::merged(bool redact) const {
  return {std::make_shared<Model>(irlens::merged(diff, redact)),
          concat(a.title.empty() ? "before" : a.title, " → ", b.title.empty() ? "after" : b.title)};
}

Options DiffRequest::options() {
  const Options own = {
      Option("A", &loading_.file, "The earlier model, or a folder or log of passes").required(),
      {"B", &second_, "The later model"},
      Option("--weights", &settings_.weights, "List each weight that differs, with its error")
          .excludes("ignore_weights"),
      {"--ignore-weights", &settings_.ignore_weights, "Do not compare the values of weights"},
      {"--series NAME", &settings_.series, "Also show how this series changed, such as macs"},
      {"--nodes", &nodes, "List the nodes behind each change"},
      {"--json", &json, "Write JSON"},
      Option("--markdown", &markdown, "Write Markdown, for a pull request or a job summary")
          .excludes("json"),
      {"-o,--output OUT", &output_, "Also draw both as one graph: .html, .svg, .png or .dot"},
      Option("--redact", &redact_, "Leave source code and trained values out of that picture")
          .needs("output", "is for a picture"),
      {"--op PATTERN", &op_, "For passes: those that introduced or removed it"},
      {"--profile FILE", &profiles_, "The times of a run; once for each model"},
      {"--etrecord FILE", &etrecords_, "An ETRecord; once for each ExecuTorch program"},
      {"--graph GRAPH", &graphs_,
       "A graph of both models, or twice for one of each; for passes, a module or compilation"},
  };
  return own + loading_.common_options();
}

void DiffRequest::validate_further() {
  if (graphs_.size() > 2) fail("give {} at most twice", spelled("graph"));
  if (!has_two_models()) return;
  if (!op_.empty()) fail("{} goes with a folder of passes", spelled("op"));
  if (loading_.file == "-" && second_.value_or("-") == "-")
    fail("only one model can come from standard input");
  if (graphs_.empty() && is_folder_of_stages(loading_.file) &&
      is_folder_of_stages(second_.value_or("")))
    fail("two folders of passes are compared one stage at a time; name a module or a stage with {}",
         spelled("graph"));
  if (!profiles_.empty() && profiles_.size() != 2)
    fail("give {} twice, once for each model", spelled("profile"));
  if (etrecords_.size() == 1 &&
      is_executorch_program(loading_.file) != is_executorch_program(second_.value_or("")))
    etrecords_.emplace(is_executorch_program(loading_.file) ? etrecords_.end()
                                                            : etrecords_.begin());
  if (!etrecords_.empty() && etrecords_.size() != 2)
    fail("give {} twice, once for each model", spelled("etrecord"));
}

std::array<LoadRequest, 2> DiffRequest::loads() const {
  std::array sides{loading_.without_sizes(), loading_.without_sizes()};
  sides[1].file = second_.value_or(loading_.file);
  for (std::size_t side = 0; side < sides.size(); ++side) {
    sides[side].keeps_weights = !settings_.ignore_weights;
    sides[side].settings.infer_shapes = !settings_.series.empty() || output_ || !profiles_.empty();
    if (!graphs_.empty()) sides[side].settings.graph = side == 0 ? graphs_.front() : graphs_.back();
    if (!profiles_.empty()) sides[side].settings.profile = profiles_[side];
    if (!etrecords_.empty()) sides[side].settings.etrecord = etrecords_[side];
  }
  return sides;
}

Compared DiffRequest::compare(Input a, Input b) const {
  loading_.bind_sizes(a, b);
  Diff found = diff(*a.model, *b.model, settings_);
  return {std::move(a), std::move(b), std::move(found)};
}

void DiffRequest::draw(const Compared& compared) const {
  if (!output_) return;
  compared.a.refuse_to_overwrite(*output_);
  compared.b.refuse_to_overwrite(*output_);
  const Input both = compared.merged(redact_);
  draw_to_file(*both.model, *output_, {.title = both.title, .redact = redact_});
}

void DiffRequest::draw_passes(const std::filesystem::path& page) const {
  if (!is_page(page))
    fail("passes are drawn as a page, and {} does not end in .html", page.string());
  loading_.files().refuse_to_overwrite(page);
  Stages stages =
      open_stages(loading_.file, {.ignore_external_data = loading_.settings.ignore_external_data});
  // The report then says what is wrong with the name.
  if (!graphs_.empty() && !stages.keep_group(graphs_[0])) return;
  write_file(page, render::to_page(
                       stages, {.title = loading_.file.filename().string(), .redact = redact_}));
}

PassReport DiffRequest::compare_passes() {
  const std::set<std::string> for_folders = {
      "a",      "weights", "ignore_weights", "json", "op", "nodes", "graph", "ignore_external_data",
      "output", "redact",  "markdown"};
  for (const Option& option : options()) {
    if (option.is_set() && !for_folders.contains(option.keyword()))
      fail("{} goes with two models, and not with a folder", spelled(option));
  }
  if (output_) draw_passes(*output_);
  PassReport report =
      diff_passes(loading_.file, {.diff = settings_,
                                  .op = op_,
                                  .json = json,
                                  .ignore_external_data = loading_.settings.ignore_external_data,
                                  .nodes = nodes,
                                  .graph = graphs_.empty() ? "" : graphs_[0]});
  if (markdown) report.text = passes_markdown(report, loading_.file.string());
  return report;
}

}  // namespace irlens::requests
