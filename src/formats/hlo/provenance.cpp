#include "formats/hlo/provenance.h"

#include <algorithm>

#include "base/strings.h"
#include "formats/support/module_scopes.h"
#include "formats/support/scanner.h"
#include "model/metadata_keys.h"

namespace irlens::hlo {
namespace {

RawAttributes fields_of(std::string_view row) {
  return parse_fields(inside(row, '{', kQuote).value_or(""));
}

std::int64_t number_in(const RawAttributes& fields, std::string_view key) {
  return parse_number<std::uint32_t>(attribute_text(fields, key)).value_or(0);
}

}  // namespace

std::string_view Provenance::row_of(std::string_view table, std::int64_t number) const {
  const auto found = module_.rows.find({table, number});
  return found == module_.rows.end() ? "" : found->second;
}

Frame Provenance::frame_at(std::int64_t location) {
  const auto [entry, is_new] = frames_.try_emplace(location);
  if (!is_new) return entry->second;
  const RawAttributes fields = fields_of(row_of("FileLocations", location));
  const auto text = [&](std::string_view table, std::string_view key) {
    return builder_.copy(unquoted(row_of(table, number_in(fields, key))).value_or(""));
  };
  return entry->second = {text("FileNames", "file_name_id"),
                          static_cast<std::uint32_t>(number_in(fields, "line")),
                          text("FunctionNames", "function_name_id"),
                          {}};
}

TraceId Provenance::stack(std::int64_t innermost) {
  constexpr std::size_t kMaxFrames = 1000;
  const auto [entry, is_new] = stacks_.try_emplace(innermost, TraceId::none);
  if (!is_new) return entry->second;
  // XLA prints every parent_frame_id one too high, which shows in the first frame: it has no
  // parent, but says 1.
  const std::int64_t parent_bias =
      number_in(fields_of(row_of("StackFrames", 1)), "parent_frame_id");
  std::vector<Frame> frames;
  for (std::int64_t at = innermost; at > 0 && frames.size() < kMaxFrames;) {
    const RawAttributes fields = fields_of(row_of("StackFrames", at));
    const Frame frame = frame_at(number_in(fields, "file_location_id"));
    if (!frame.file.empty()) frames.push_back(frame);
    const std::int64_t parent = number_in(fields, "parent_frame_id") - parent_bias;
    at = parent < at ? parent : 0;
  }
  std::ranges::reverse(frames);
  if (!frames.empty()) entry->second = builder_.add(builder_.copy(frames));
  return entry->second;
}

TraceId Provenance::single_frame(std::string_view file, std::string_view line) {
  const auto [entry, is_new] = lines_.try_emplace({file, line}, TraceId::none);
  if (const auto path = is_new ? unquoted(file) : std::nullopt; path && !path->empty()) {
    entry->second = builder_.add(builder_.copy_one(
        Frame{builder_.copy(*path), parse_number<std::uint32_t>(line).value_or(0), {}, {}}));
  }
  return entry->second;
}

void Provenance::locate(Node& node, std::string_view metadata) {
  const RawAttributes fields = parse_fields(metadata);
  for (const auto& [key, value] : fields) {
    if (key.starts_with("source_") || key == "stack_frame_id") continue;
    const std::string_view text = builder_.copy(unquoted(value).value_or(std::string(value)));
    builder_.extend(node.metadata, builder_.copy(key), text);
    if (key == keys::kOpName) node.scope = scope_of_op_name(builder_, text);
  }
  node.trace = stack(number_in(fields, "stack_frame_id"));
  if (node.trace == TraceId::none)
    node.trace =
        single_frame(attribute_text(fields, "source_file"), attribute_text(fields, "source_line"));
}

}  // namespace irlens::hlo
