// What `benchmark_model --enable_op_profiling` prints, or writes as CSV or protobuf. An operator is
// named `[its results]:its index`.

#include <algorithm>
#include <cmath>
#include <map>

#include "base/fail.h"
#include "base/parse_real.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/onnx/protobuf.h"
#include "formats/support/scanner.h"
#include "formats/support/text.h"
#include "model/dataflow.h"
#include "profiles/profilers.h"

namespace irlens {
namespace {

constexpr std::string_view kRunOrder = "= Run Order =";
constexpr std::string_view kRegularRuns = "Regular Benchmark Runs";

struct TfliteRow {
  std::string_view type;
  std::string_view name;
  double time = 0;  // In one run of the model.
};

// The headings are `[avg ms]` in the text, and `avg_ms` in CSV.
std::vector<std::string> tflite_headings(std::string_view line, std::string_view separator) {
  std::vector<std::string> headings;
  while (!line.empty()) {
    std::string& heading = headings.emplace_back(lowercase(take_until(line, separator)));
    std::erase_if(heading, [](char c) { return c < 'a' || c > 'z'; });
  }
  return headings;
}

std::vector<TfliteRow> tflite_text_rows(std::string_view text) {
  if (contains_marker(text, kRegularRuns)) take_until(text, kRegularRuns);
  std::vector<TfliteRow> rows;
  while (contains_marker(text, kRunOrder)) {
    take_until(text, kRunOrder);
    take_until(text, "\n");
    const std::string_view first = take_until(text, "\n");
    const std::string_view separator = first.find('\t') != std::string_view::npos ? "\t" : ",";
    const std::vector<std::string> headings = tflite_headings(first, separator);
    for (std::string_view line = take_until(text, "\n");
         line.find(separator) != std::string_view::npos; line = take_until(text, "\n")) {
      std::map<std::string_view, std::string_view> cells;
      for (const std::string& heading : headings)
        cells[heading] = trimmed(&heading == &headings.back() ? line : take_until(line, separator));
      const std::optional<double> mean = parse_real(cells["avgms"]);
      const std::optional<double> calls = parse_real(cells["timescalled"]);
      if (!mean || !calls || cells["name"].empty() || !std::isfinite(*mean * *calls) ||
          *mean * *calls < 0)
        fail("row {} of its operators is cut off or damaged", rows.size() + 1);
      rows.push_back({cells["nodetype"], cells["name"], *mean * *calls});
    }
  }
  return rows;
}

std::int64_t integer_field(std::string_view data, std::uint32_t field) {
  onnx::Message message(data);
  return message.next_key(onnx::varint(field)) ? message.get_int64() : 0;
}

// Empty unless the bytes are a BenchmarkProfilingData. The delegates' own lists are left out, since
// they lie inside the time of their nodes.
std::vector<TfliteRow> tflite_protobuf_rows(std::string_view bytes) {
  enum Field : std::uint8_t {
    runtime_profile = 3,
    subgraph_profiles = 1,
    per_op_profiles = 3,
    node_type = 1,
    inference_microseconds = 2,
    times_called = 4,
    name = 5,
    average = 3
  };
  std::vector<TfliteRow> rows;
  try {
    onnx::for_each_text_field(
        onnx::text_field(bytes, runtime_profile),
        [&](std::uint32_t list, std::string_view subgraph) {
          if (list != subgraph_profiles) return;
          onnx::for_each_text_field(subgraph, [&](std::uint32_t field, std::string_view op) {
            if (field != per_op_profiles) return;
            const auto mean = static_cast<double>(
                integer_field(onnx::text_field(op, inference_microseconds), average));
            rows.push_back(
                {onnx::text_field(op, node_type), onnx::text_field(op, name),
                 std::max(0.0,
                          mean * static_cast<double>(integer_field(op, times_called)) / 1000)});
          });
        });
  } catch (const onnx::Corrupt&) {
    return {};
  }
  if (std::ranges::any_of(
          rows, [](const TfliteRow& each) { return each.type.empty() || each.name.empty(); }))
    return {};
  return rows;
}

}  // namespace

bool is_tflite_profile(std::string_view bytes) {
  return contains_marker(bytes, kRunOrder) || !tflite_protobuf_rows(bytes).empty();
}

void read_tflite_profile(Profile& profile, const Model& model, std::string_view bytes,
                         const LoadOptions&) {
  std::vector<TfliteRow> rows =
      contains_marker(bytes, kRunOrder) ? tflite_text_rows(bytes) : tflite_protobuf_rows(bytes);
  // The CSV has a tab for each comma in a name.
  const auto plain = [](std::string_view results) {
    std::string text(results);
    std::erase_if(text, [](char c) { return c == ',' || c == '\t' || c == ' '; });
    return text;
  };
  std::map<std::string, NodeId> nodes;
  for (const NodeId id : node_ids(model)) {
    std::string name = "[";
    for (const ValueId result : model[id].outputs)
      name += result == ValueId::none ? "" : model[result].name;
    nodes.emplace(plain(concat(name, "]:", model[id].index)), id);
  }
  const auto is_delegate = [&](const TfliteRow& each) {
    return each.name.starts_with('[') && each.type.find("Delegate") != std::string_view::npos &&
           !nodes.contains(plain(each.name));
  };
  // A delegate's inner operators are part of its own row. XNNPACK has only those.
  if (std::ranges::any_of(rows, is_delegate))
    std::erase_if(rows, [](const TfliteRow& each) { return each.name.starts_with("Delegate/"); });
  std::size_t joined = 0;
  for (const TfliteRow& each : rows) {
    if (const auto found = nodes.find(plain(each.name)); found != nodes.end()) {
      profile.add(found->second, each.time);
      ++joined;
    } else if (each.name.starts_with('[') && !is_delegate(each)) {
      fail("it is of another model: this one has no operator {}", printable(each.name));
    } else if (each.name.starts_with('[') || each.name.starts_with("Delegate/")) {
      profile.unassigned[concat(each.type, ", in a delegate")] += each.time;
    }
  }
  if (joined == 0)
    fail(
        "it times no operator of this model; if a delegate ran them all, give benchmark_model "
        "--use_xnnpack=false");
  profile.subtract_nested(model);
  profile.method =
      "benchmark_model's mean of its regular runs. irlens is not tested with that program's own "
      "output";
}

}  // namespace irlens
