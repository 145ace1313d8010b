#include <algorithm>

#include "base/json_writer.h"
#include "base/strings.h"
#include "formats/scanner.h"
#include "formats/tensorrt/reader.h"

// The one-line form is the JSON with its quotes left out, so it is read by putting them back.
namespace irlens::tensorrt {
namespace {

// trtexec's log has `[date] [I] ` before each heading.
bool is_heading(std::string_view line, std::string_view heading) {
  line = trimmed(line);
  return line == heading || line.ends_with(concat("] ", heading));
}

// A name may hold anything, so it ends at the key that follows it.
std::string_view take_name(std::string_view& text,
                           std::initializer_list<std::string_view> next_keys) {
  std::size_t end = text.size();
  for (const std::string_view key : next_keys)
    end = std::min(end, text.substr(0, end + key.size()).find(key));
  const std::string_view name = text.substr(0, end);
  text.remove_prefix(std::min(text.size(), end + 2));
  return name;
}

void write_value(JsonWriter& json, std::string_view text, unsigned depth);

void write_fields(JsonWriter& json, std::string_view text, unsigned depth) {
  while (!(text = trimmed(text)).empty()) {
    std::string_view key = take_until(text, ":");
    if (consume(key, "\"")) key = take_until(key, "\"");
    consume(text, " ");
    if (key == "Name") {
      json.field(
          key, take_name(text, {", LayerType: ", ", Location: ", ", Dimensions: ", ", IOMode: "}));
    } else if (key == "Metadata") {
      json.field(key, std::exchange(text, {}));
    } else {
      json.key(key);
      write_value(json, take_item(text, ", "), depth + 1);
    }
  }
}

void write_value(JsonWriter& json, std::string_view text, unsigned depth) {
  constexpr unsigned kDeepest = 8;
  text = trimmed(text);
  const auto is_in = [&](char open, char close) {
    return text.size() > 1 && text.front() == open && text.back() == close;
  };
  std::string_view inner = text.size() > 1 ? text.substr(1, text.size() - 2) : "";
  if (const auto number = parse_number<std::int64_t>(text)) {
    json.value(*number);
  } else if (is_in('{', '}') && depth < kDeepest) {
    json.object([&] { write_fields(json, inner, depth); });
  } else if (is_in('[', ']') && depth < kDeepest) {
    std::vector<std::string_view> parts;
    while (!trimmed(inner).empty()) parts.push_back(take_item(inner, ","));
    json.array(parts, [&](std::string_view part) { write_value(json, part, depth + 1); });
  } else {
    json.value(is_in('"', '"') ? inner : text);
  }
}

// The lines under a heading, up to an empty one or the log's next entry.
std::span<const std::string_view> section(std::span<const std::string_view> lines,
                                          std::string_view heading) {
  const auto title =
      std::ranges::find_if(lines, [&](std::string_view line) { return is_heading(line, heading); });
  if (title == lines.end()) return {};
  return {title + 1, std::find_if(title + 1, lines.end(), [](std::string_view line) {
            return trimmed(line).empty() || is_heading(line, "Bindings:") ||
                   line.find("] [I] ") != std::string_view::npos;
          })};
}

}  // namespace

bool recognises_lines(std::string_view text) {
  if (text.find("Layers:") == std::string_view::npos) return false;
  const auto lines = lines_of(text);
  const auto layers = section(lines, "Layers:");
  return !layers.empty() && (layers[0].find(", LayerType: ") != std::string_view::npos ||
                             !section(lines, "Bindings:").empty());
}

Builder read_lines(std::string_view text) {
  const auto lines = lines_of(text);
  JsonWriter json;
  const auto write_line = [&](std::string_view line) {
    if (line.starts_with("Name: ")) {
      json.object([&] { write_fields(json, line, 0); });
    } else {
      json.value(trimmed(line));
    }
  };
  const auto bindings = section(lines, "Bindings:");
  const auto io_tensors = section(lines, "I/O Tensors:");
  json.object([&] {
    json.key("Layers").array(section(lines, "Layers:"), write_line);
    if (!bindings.empty()) json.key("Bindings").array(bindings, write_line);
    json.key("I/O Tensors").array(io_tensors, write_line);
  });
  Builder builder = read_json(JsonDocument(json.finish()).root());
  builder.info().format = "tensorrt-oneline";
  if (bindings.empty() && io_tensors.empty()) {
    builder.warn_incomplete("no bindings follow the layers, so the text may be cut off");
  }
  const auto engines = std::ranges::count_if(
      lines, [](std::string_view line) { return is_heading(line, "Layers:"); });
  if (engines > 1)
    builder.note(
        concat("the text lists layers ", engines, " times, and only the first list is shown"));
  return builder;
}

}  // namespace irlens::tensorrt
