#include "requests/compare.h"

#include <cmath>

#include "base/fail.h"
#include "base/parse_real.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "compare/evidence.h"
#include "irlens/draw.h"
#include "irlens/print.h"
#include "model/element_type.h"
#include "os/output_file.h"

namespace irlens::requests {

Input ComparedRuns::with_errors() const {
  Input marked = b;
  marked.model = std::make_shared<Model>(irlens::with_errors(comparison));
  return marked;
}

void ComparedRuns::refuse_to_overwrite(const std::filesystem::path& output) const {
  a.refuse_to_overwrite(output);
  b.refuse_to_overwrite(output);
  for (const dumps::DumpFiles& own : comparison.evidence->files)
    InputFiles{{}, {own.values, own.debug_buffer}}.refuse_to_overwrite(output);
}

Options CompareRequest::options() {
  const Options own = {
      Option("A", &loading_.file, "The model whose numbers are right").required(),
      Option("B", &second_, "The model to judge; it may be the same file").required(),
      {"--values FILE", &values, "The tensors that a run saved; once for each model"},
      {"--debug-buffer FILE", &debug_buffers_,
       "Once for each ETDump, if its buffer is not the .bin file beside it"},
      {"--rtol X", &rtol_, "Judge only the outputs, each element by this relative tolerance"},
      {"--atol X", &atol_, "The same with an absolute tolerance; the two add up"},
      Option("--precision TYPE", &precision_,
             "What a back end computed in, if the files do not show it")
          .one_of({"float32", "float16", "bfloat16", "int8", "int4"}),
      {"--nodes", &nodes, "List every compared value"},
      {"--json", &json, "Write JSON"},
      {"-o,--output OUT", &output_,
       "Also write B with its errors: a picture, an .html page or a .json snapshot"},
      {"--reproduce DIR", &reproduce_,
       "Write the culprit as a model, with its inputs and expected outputs"},
      {"--graph GRAPH", &loading_.settings.graph, "A method of both models"},
  };
  Options sizes = loading_.common_options();
  std::erase_if(sizes, [](const Option& option) {
    return option.heading != "Sizes" && option.heading != "External weights";
  });
  return own + sizes;
}

void CompareRequest::validate_further() {
  const auto tolerance = [&](const std::optional<std::string>& text,
                             std::string_view keyword) -> std::optional<double> {
    if (!text) return std::nullopt;
    const std::optional<double> number = parse_real(*text);
    if (!number || !std::isfinite(*number) || *number < 0)
      fail("{} takes a number that is not negative, and not {}", spelled(keyword),
           in_quotes(*text));
    return number;
  };
  settings_.rtol = tolerance(rtol_, "rtol");
  settings_.atol = tolerance(atol_, "atol");
  settings_.precision = element_type_named(precision_).value_or(ElementType::unknown);
  if (values.size() > 2) fail("give {} twice, once for each model", spelled("values"));
  if (loading_.file == "-" && second_ == "-") fail("only one model can come from standard input");
}

std::array<LoadRequest, 2> CompareRequest::loads() const {
  std::array sides{loading_.without_sizes(), loading_.without_sizes()};
  sides[1].file = second_;
  return sides;
}

ComparedRuns CompareRequest::compare(Input a, Input b) const {
  CompareOptions settings = settings_;
  settings.has_same_inputs = has_same_inputs;
  if (values.empty()) fail("there are no values to compare");
  settings.values = {values.front(), values.size() == 2 ? values[1] : ""};
  std::span buffers(debug_buffers_);
  for (const std::size_t side : {0U, 1U}) {
    if (buffers.empty() || !dumps::is_etdump_file(settings.values[side])) continue;
    settings.debug_buffers[side] = buffers[0];
    buffers = buffers.subspan(1);
  }
  if (!buffers.empty())
    fail("{} goes with an ETDump, once for each",
         caller().uses_keywords ? "debug_buffer=" : "--debug-buffer");
  loading_.bind_sizes(a, b);
  RunComparison found = compare_runs(*a.model, *b.model, settings);
  return {std::move(a), std::move(b), std::move(found)};
}

Extracted CompareRequest::write(const ComparedRuns& compared) const {
  if (output_) {
    compared.refuse_to_overwrite(*output_);
    const Input marked = compared.with_errors();
    if (lowercase(output_->extension().string()) == ".json") {
      write_file(*output_, snapshot(*marked.model));
    } else {
      draw_to_file(*marked.model, *output_, {.title = marked.title, .colour = "relative_error"});
    }
  }
  if (!reproduce_) return {};
  if (compared.comparison.culprits.empty()) return {{}, {"there is no culprit to reproduce"}};
  for (const char* name : {"culprit.onnx", "culprit.json"})
    compared.refuse_to_overwrite(*reproduce_ / name);
  return reproduce(compared.comparison, *reproduce_);
}

}  // namespace irlens::requests
