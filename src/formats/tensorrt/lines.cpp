#include <algorithm>

#include "base/fail.h"
#include "base/json_writer.h"
#include "base/strings.h"
#include "formats/support/log.h"
#include "formats/support/scanner.h"
#include "formats/tensorrt/reader.h"

// The one-line form is the JSON with its quotes left out, so it is read by putting them back.
namespace irlens::tensorrt {
namespace {

constexpr std::string_view kLayers = "Layers:";
constexpr std::string_view kBindingList = "Bindings:";
constexpr std::string_view kTensorList = "I/O Tensors:";
constexpr std::string_view kLayerType = ", LayerType: ";

bool is_heading(std::string_view line, std::string_view heading) {
  line = trimmed(line);
  if (!line.ends_with(heading)) return false;
  line.remove_suffix(heading.size());
  return line.empty() || line.ends_with(' ') || line.ends_with(':') || line.ends_with('\t');
}

bool opens_engine(std::string_view line) { return is_heading(line, kLayers); }

bool is_any_heading(std::string_view line) {
  return opens_engine(line) || is_heading(line, kBindingList) || is_heading(line, kTensorList);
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
  constexpr unsigned kMaxDepth = 8;
  text = trimmed(text);
  const auto is_in = [&](char open, char close) {
    return text.size() > 1 && text.front() == open && text.back() == close;
  };
  std::string_view inner = text.size() > 1 ? text.substr(1, text.size() - 2) : "";
  if (const auto number = parse_number<std::int64_t>(text)) {
    json.value(*number);
  } else if (is_in('{', '}') && depth < kMaxDepth) {
    json.object([&] { write_fields(json, inner, depth); });
  } else if (is_in('[', ']') && depth < kMaxDepth) {
    std::vector<std::string_view> parts;
    while (!trimmed(inner).empty()) parts.push_back(take_item(inner, ","));
    json.array(parts, [&](std::string_view part) { write_value(json, part, depth + 1); });
  } else {
    json.value(is_in('"', '"') ? inner : text);
  }
}

struct Listing {
  const LineScanner* writer = nullptr;
  std::size_t first_line = 0;
  std::vector<std::string_view> layers;
  std::vector<std::string_view> bindings;
  std::vector<std::string_view> io_tensors;
};

bool is_detailed(std::string_view line) {
  return line.starts_with("Name: ") && line.find(kLayerType) != std::string_view::npos;
}

// Whether it is cut short, or runs into the next.
bool is_damaged_layer(std::string_view line) {
  take_until(line, kLayerType);
  const std::string_view fields = line.substr(0, line.find(", Metadata:"));
  BracketBalance balance("");
  balance.add(fields);
  return balance.is_open() || fields.find(", Outputs: [") == std::string_view::npos ||
         line.find(kLayerType) != std::string_view::npos;
}

// Any line may be a name, so a list of them ends at an empty line or trtexec's next entry.
std::vector<std::string_view> read_names(LineScanner& lines) {
  std::vector<std::string_view> names;
  const std::string heading_logger(lines.logger());
  std::string logger;
  for (bool follows_warning = false; !lines.at_end() && !is_any_heading(lines.peek());) {
    const bool is_quoted = follows_warning && lines.peek().starts_with(' ');
    const std::string_view line = trimmed(lines.next());
    if (names.empty()) logger = heading_logger.starts_with(lines.logger()) ? lines.logger() : "";
    const bool is_message =
        !logger.starts_with(lines.logger()) || is_quoted || is_warning_or_progress(line);
    follows_warning = is_python_warning(line);
    if (line.empty() || line.starts_with("&&&& ") ||
        line.find("] [I] ") != std::string_view::npos ||
        (is_message && lines.logger().find("[I]") != std::string_view::npos))
      break;
    if (is_message) {
      lines.drop();
    } else {
      names.push_back(line);
    }
  }
  return names;
}

std::vector<std::string_view> read_detailed_layers(LineScanner& lines) {
  std::vector<std::string_view> layers;
  while (lines.skip_to_graph_line(is_any_heading)) {
    const std::string_view line = trimmed(lines.next());
    if (is_detailed(line) && !is_damaged_layer(line)) {
      layers.push_back(line);
    } else {
      lines.reject();
    }
  }
  return layers;
}

// Empty if the heading was some other program's.
std::optional<Listing> read_listing(LineScanner& lines) {
  Listing listing{&lines, lines.number()};
  const bool is_trtexec = lines.logger().ends_with("[I]");
  const bool has_details =
      lines.skip_to_graph_line(is_any_heading) && is_detailed(trimmed(lines.peek()));
  listing.layers = has_details ? read_detailed_layers(lines) : read_names(lines);
  while (lines.skip_to_graph_line(opens_engine) && is_any_heading(lines.peek())) {
    const bool are_bindings = is_heading(lines.next(), kBindingList);
    (are_bindings ? listing.bindings : listing.io_tensors) = read_names(lines);
  }
  const bool is_listing =
      has_details || is_trtexec || !listing.bindings.empty() || !listing.io_tensors.empty();
  return is_listing && !listing.layers.empty() ? std::optional(listing) : std::nullopt;
}

std::string json_of(const Listing& listing) {
  JsonWriter json;
  const auto write_line = [&](std::string_view line) {
    if (line.starts_with("Name: ")) {
      json.object([&] { write_fields(json, line, 0); });
    } else {
      json.value(line);
    }
  };
  json.object([&] {
    json.key("Layers").array(listing.layers, write_line);
    if (!listing.bindings.empty()) json.key("Bindings").array(listing.bindings, write_line);
    json.key("I/O Tensors").array(listing.io_tensors, write_line);
  });
  return json.finish();
}

}  // namespace

bool recognises_lines(std::string_view text) {
  if (!contains_marker(text, kLayers)) return false;
  const auto lines = lines_of(text);
  return std::any_of(std::ranges::find_if(lines, opens_engine), lines.end(),
                     [](std::string_view line) {
                       return line.find(kLayerType) != std::string_view::npos ||
                              is_heading(line, kBindingList) || is_heading(line, kTensorList);
                     });
}

Builder read_lines(const Text& text) {
  Builder builder;
  Log log(text, builder, opens_engine);
  std::vector<Listing> listings;
  while (LineScanner* lines = log.next_writer()) {
    const std::string_view line = trimmed(lines->next());
    if (!opens_engine(line)) {
      if (is_detailed(line))
        lines->report(lines->number(), "has a layer outside any list, which is left out");
      lines->drop();
      continue;
    }
    lines->start_graph(line.substr(line.size() - kLayers.size()));
    if (auto listing = read_listing(*lines)) listings.push_back(std::move(*listing));
  }
  if (listings.empty()) fail("no layers follow the heading \"Layers:\"; copy the whole list");
  for (std::size_t number = 0; const Listing& listing : listings) {
    const std::string name = listings.size() == 1 ? "" : concat("engine", number++);
    for (const GraphId graph : add_engine(builder, JsonDocument(json_of(listing)).root(), name))
      log.record_writer(graph, *listing.writer);
    if (listing.bindings.empty() && listing.io_tensors.empty()) {
      builder.warn_incomplete(concat("no bindings follow the layers at line ", listing.first_line,
                                     ", so the text may be cut off"));
    }
  }
  log.describe_writers();
  builder.info().format = "tensorrt-oneline";
  return builder;
}

}  // namespace irlens::tensorrt
