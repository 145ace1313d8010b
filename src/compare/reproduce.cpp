// Writes a culprit as a case of its own.

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "compare/evidence.h"
#include "dialects/format_traits.h"
#include "dumps/npy.h"
#include "extract/cut.h"
#include "model/element_type.h"
#include "model/names.h"
#include "os/output_file.h"

namespace irlens {
namespace {

namespace fs = std::filesystem;
using NpyFiles = std::vector<std::pair<std::string, std::string>>;

// The first run's numbers, in the layout and the type that the second model gives them.
std::string expected_npy(const comparing::ValuePair& pair) {
  const dumps::DumpedTensor& like = pair.tensor(1);
  if (pair.shapes_differ || like.count() == 0) return dumps::to_npy(pair.tensor(0));
  const comparing::RealTensor& real = pair.measurement.sides[1];
  const bool is_real = traits(like.element).encoding == Encoding::floating;
  // float16 could not hold what overflowed.
  const ElementType element =
      is_real && like.element != ElementType::float64 ? ElementType::float32 : like.element;
  const comparing::Range range = real.range();
  std::string file = dumps::npy_header(element, like.dims);
  for (double number : comparing::aligned_first(pair.measurement)) {
    if (const auto& by = real.quantization)
      number =
          std::nearbyint(std::clamp(number, range.low, range.high) / by->scale) + by->zero_point;
    constexpr double kLargestInteger = 9e18;
    append_low_bytes(file,
                     is_real ? encode_float(element, number)
                             : static_cast<std::uint64_t>(std::fabs(number) < kLargestInteger
                                                              ? static_cast<std::int64_t>(number)
                                                              : 0),
                     traits(element).bits / 8);
  }
  return file;
}

}  // namespace

Extracted reproduce(const RunComparison& comparison, const fs::path& folder) {
  if (comparison.culprits.empty()) fail("there is no culprit to reproduce");
  const Model& model = *comparison.b;
  const RunComparison::Evidence& evidence = *comparison.evidence;
  const dumps::Run& run = evidence.runs[1][evidence.run];
  Query query;
  for (const NodeId id : comparison.culprits[0].stretch)
    query.nodes.push_back(node_address(model, id));
  const Selection selection(model, query);
  const Cut cut = cut_out(model, selection);

  std::vector<std::string> warnings;
  NpyFiles inputs;
  NpyFiles expected;
  NpyFiles actual;
  for (const ValueId id : cut.inputs) {
    if (const dumps::DumpedTensor* tensor = run.of(id)) {
      inputs.emplace_back(model[id].name, dumps::to_npy(*tensor));
    } else {
      warnings.push_back(concat("B's dump lacks the input ", in_quotes(model[id].name)));
    }
  }
  for (const comparing::ValuePair& pair : evidence.pairs) {
    if (std::ranges::count(cut.outputs, pair.b) == 0) continue;
    expected.emplace_back(model[pair.b].name, expected_npy(pair));
    actual.emplace_back(model[pair.b].name, dumps::to_npy(pair.tensor(1)));
    if (pair.measurement.sides[1].clamp)
      warnings.push_back(concat("the expected ", in_quotes(model[pair.b].name),
                                " is clamped, which B leaves to the quantizing after it"));
  }

  const bool can_cut =
      traits_of(model).operators == OperatorSet::onnx && model.info().file_size > 0;
  if (!can_cut)
    warnings.emplace_back(
        "only ONNX files can be cut, so the culprit is a snapshot, which cannot be run");
  const fs::path piece = folder / (can_cut ? "culprit.onnx" : "culprit.json");
  const std::array files{std::pair(folder / "inputs.npz", &inputs),
                         std::pair(folder / "expected.npz", &expected),
                         std::pair(folder / "actual.npz", &actual)};
  std::error_code error;
  for (const auto& [path, arrays] : files) {
    if (std::ranges::any_of(evidence.files, [&](const dumps::DumpFiles& own) {
          return fs::equivalent(own.values, path, error);
        }))
      fail("{} is one of the dumps; choose another folder", path.string());
  }
  fs::create_directories(folder, error);
  if (error) fail("cannot make {}: {}", folder.string(), error.message());
  Extracted written = extract(model, piece, {.selection = selection, .weights = !can_cut});
  for (const auto& [path, arrays] : files) {
    write_file(path, dumps::to_npz(*arrays));
    written.files.push_back(path);
  }
  written.warnings.insert(written.warnings.end(), warnings.begin(), warnings.end());
  return written;
}

}  // namespace irlens
