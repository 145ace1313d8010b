// What `polygraphy run` writes with --save-outputs or --save-inputs: JSON, in which each array is a
// .npy file in Base64.

#include <algorithm>

#include "base/base64.h"
#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "dumps/containers.h"
#include "dumps/npy.h"
#include "formats/support/json.h"

namespace irlens::dumps {
namespace {

// The JSON with `OFFSET,LENGTH` in place of the text of each array, so that it fits in memory.
std::string without_arrays(const Source& file) {
  constexpr std::uint64_t kPiece = 1U << 18U;
  std::string text;
  std::uint64_t array_start = 0;
  const auto awaits_array = [&] {
    std::string_view before = trimmed(
        std::string_view(text).substr(text.size() - std::min<std::size_t>(text.size(), 32)));
    if (!before.ends_with(':')) return false;
    before = trimmed(before.substr(0, before.size() - 1));
    return before.ends_with("\"array\"") || before.ends_with("\"tensor\"");
  };
  for (std::uint64_t offset = 0; offset < file.size(); offset += kPiece) {
    const std::string piece = file.read(offset, std::min(kPiece, file.size() - offset));
    for (std::size_t at = 0; at < piece.size();) {
      const std::size_t quote = piece.find('"', at);
      if (array_start == 0) text.append(piece, at, quote - at);
      if (quote == std::string::npos) break;
      at = quote + 1;
      if (array_start != 0) append(text, array_start, ',', offset + quote - array_start);
      array_start = array_start == 0 && awaits_array() ? offset + at : 0;
      text += '"';
    }
  }
  if (const std::string_view whole = trimmed(text);
      array_start != 0 || (!whole.ends_with('}') && !whole.ends_with(']')))
    fail("it is cut off");
  return text;
}

std::shared_ptr<Source> decoded(const std::shared_ptr<Source>& file, std::string_view place) {
  const std::uint64_t first = parse_number<std::uint64_t>(take_until(place, ",")).value_or(0);
  const std::uint64_t length = parse_number<std::uint64_t>(place).value_or(0);
  if (length == 0 || length % 4 != 0) fail("it is not in Base64");
  const auto padding =
      static_cast<std::uint64_t>(std::ranges::count(file->read(first + length - 2, 2), '='));
  return std::make_shared<Source>(
      (length / 4 * 3) - padding, [=](std::uint64_t offset, std::uint64_t count) {
        const std::uint64_t start = offset / 3 * 4;
        const std::optional<std::string> bytes =
            from_base64(file->read(first + start, ((offset + count + 2) / 3 * 4) - start));
        if (!bytes || bytes->size() < (offset % 3) + count)
          fail("the Base64 of an array is damaged");
        return bytes->substr(offset % 3, count);
      });
}

NamedTensors arrays_in(const std::shared_ptr<Source>& file, const Json& arrays) {
  NamedTensors tensors;
  for (const Json::Member& entry : as_object(arrays, "a run")) {
    const std::string_view name = as_string(entry.name, "a name");
    const Json* lazy = member(entry.value, "values");
    const Json& array = lazy != nullptr ? *lazy : entry.value;
    try {
      if (member(array, "tensor") != nullptr)
        fail("it is a pickled torch tensor, which irlens never opens; save NumPy arrays");
      tensors.emplace_back(
          name, read_npy(decoded(file, as_string(required(array, "array"), "an array"))));
    } catch (const Error& error) {
      fail("{}: {}", in_quotes(name), error.what());
    }
  }
  return tensors;
}

}  // namespace

std::vector<NamedRuns> read_polygraphy_results(const std::shared_ptr<Source>& file) {
  const JsonDocument document(without_arrays(*file));
  std::vector<NamedRuns> runners;
  if (document.root().IsArray()) {
    NamedRuns& runs = runners.emplace_back();
    for (const Json& inputs : as_array(document.root(), "the inputs"))
      runs.push_back(arrays_in(file, inputs));
  }
  for (const Json& runner : array_member(document.root(), "lst")) {
    const auto parts = as_array(runner, "a runner");
    if (parts.size() != 2) fail("a runner's entry is damaged");
    NamedRuns& runs = runners.emplace_back();
    for (const Json& iteration : as_array(parts[1], "its iterations"))
      runs.push_back(arrays_in(file, required(iteration, "outputs")));
  }
  if (runners.empty() || std::ranges::any_of(runners, &NamedRuns::empty))
    fail("this JSON has no results of `polygraphy run --save-outputs`");
  return runners;
}

}  // namespace irlens::dumps
