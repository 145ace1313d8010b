#include "requests/diff.h"

#include <set>

#include "base/fail.h"
#include "base/strings.h"
#include "irlens/draw.h"

namespace irlens::requests {

Input Compared::merged(bool redact) const {
  return {std::make_shared<Model>(irlens::merged(diff, redact)),
          concat(a.title.empty() ? "before" : a.title, " → ", b.title.empty() ? "after" : b.title)};
}

Options DiffRequest::options() {
  const Options own = {
      Option("A", &loading_.file, "The earlier model, or a folder of numbered snapshots")
          .required(),
      {"B", &second_, "The later model"},
      Option("--weights", &settings_.weights, "List each weight that differs, with its error")
          .excludes("ignore_weights"),
      {"--ignore-weights", &settings_.ignore_weights, "Do not compare the values of weights"},
      {"--series NAME", &settings_.series, "Also show how this series changed, such as macs"},
      {"--nodes", &nodes, "List the nodes behind each change"},
      {"--json", &json, "Write JSON"},
      {"-o,--output OUT", &output_, "Also draw both as one graph: .html, .svg, .png or .dot"},
      Option("--redact", &redact_, "Leave source code and trained values out of that picture")
          .needs("output", "is for a picture"),
      {"--op PATTERN", &op_, "For a folder: the passes that introduced or removed it"},
      {"--profile FILE", &profiles_, "trtexec's times; once for each model"},
      {"--etrecord FILE", &etrecords_, "An ETRecord; once for each model"},
  };
  return own + loading_.common_options();
}

void DiffRequest::validate_further() {
  if (!second_) return;
  if (!op_.empty()) fail("{} goes with a folder of passes", spelled("op"));
  if (loading_.file == "-" && second_ == "-") fail("only one model can come from standard input");
  for (const auto* files : {&profiles_, &etrecords_}) {
    if (!files->empty() && files->size() != 2)
      fail("give {} twice, once for each model",
           spelled(files == &profiles_ ? "profile" : "etrecord"));
  }
}

std::array<LoadRequest, 2> DiffRequest::loads() const {
  std::array sides{loading_.without_sizes(), loading_.without_sizes()};
  sides[1].file = second_.value_or("");
  for (std::size_t side = 0; side < sides.size(); ++side) {
    sides[side].keeps_weights = !settings_.ignore_weights;
    sides[side].settings.infer_shapes = !settings_.series.empty() || output_;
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

PassReport DiffRequest::compare_passes() {
  const std::set<std::string> for_folders = {"a",    "weights", "ignore_weights",
                                             "json", "op",      "ignore_external_data"};
  for (const Option& option : options()) {
    if (option.is_set() && !for_folders.contains(option.keyword()))
      fail("{} goes with two models, and not with a folder", spelled(option));
  }
  return diff_passes(loading_.file,
                     {.diff = settings_,
                      .op = op_,
                      .json = json,
                      .ignore_external_data = loading_.settings.ignore_external_data});
}

}  // namespace irlens::requests
