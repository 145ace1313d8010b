#include "formats/lazy/reader.h"

#include <algorithm>
#include <map>

#include "base/ascii.h"
#include "base/name_table.h"
#include "base/strings.h"
#include "formats/lazy/node_line.h"
#include "formats/lazy/shapes.h"
#include "formats/support/graph_draft.h"
#include "formats/support/log.h"
#include "formats/support/module_scopes.h"
#include "formats/support/scanner.h"
#include "model/metadata_keys.h"
#include "model/source_lines.h"

namespace irlens::lazy {
namespace {

constexpr std::string_view kOpening = "IR {";

bool opens_block(std::string_view line) {
  line = trimmed(line);
  if (!line.ends_with(kOpening)) return false;
  line.remove_suffix(kOpening.size());
  return line.empty() || !is_alphanumeric(line.back());
}

// `train (lenet.py:86)` in a dump's preamble, or `train@lenet.py:86` in a node.
std::optional<Frame> parse_frame(std::string_view text, std::string_view separator) {
  const std::string_view function = take_until(text, separator);
  const std::size_t colon = text.rfind(':');
  const auto line = parse_number<std::uint32_t>(text.substr(colon + 1));
  if (colon == std::string_view::npos || !line) return std::nullopt;
  return Frame{text.substr(0, colon), *line, function.substr(function.rfind(' ') + 1), {}};
}

// What a dump says before a block.
struct Preamble {
  /// Returns true if it keeps a view of the line, which must then stay in memory.
  bool read(std::string_view line);

  std::string_view name;
  std::string_view title;
  std::vector<Frame> frames;  // Innermost first.
};

bool Preamble::read(std::string_view line) {
  line = trimmed(line);
  const bool is_tag =
      line.starts_with('[') && line.ends_with(']') && line.find(' ') == std::string_view::npos;
  if (is_tag || line.starts_with("Tensor: ")) {
    *this = {.title = is_tag ? line.substr(1, line.size() - 2) : line};
  } else if (consume(line, "Graph Name:")) {
    name = trimmed(line);
  } else if (line.ends_with("Stacktrace:") || line.ends_with("TensorsGraphInfo:") ||
             line.ends_with("Frames:")) {
    frames.clear();
    return false;
  } else {
    constexpr std::size_t kMaxFrames = 1000;
    const auto frame = line.ends_with(')') && frames.size() < kMaxFrames
                           ? parse_frame(line.substr(0, line.size() - 1), " (")
                           : std::nullopt;
    if (!frame) return false;
    frames.push_back(*frame);
  }
  return true;
}

std::optional<NodeLine> node_in(std::string_view line) {
  const std::size_t start = NodeLine::find_start(line);
  return start == std::string_view::npos ? std::nullopt : NodeLine::parse(line.substr(start));
}

// Whether the line is cut short or runs into other output. Attributes may hold any text, so only
// these signs show it.
bool is_damaged(const NodeLine& node) {
  BracketBalance balance("");
  balance.add(node.tail);
  return node.has_other_text || balance.is_open() || node.tail.ends_with(',') ||
         node.tail.find("Warning: ") != std::string_view::npos || node_in(node.tail) ||
         (!node.tail.empty() && node.tail[0] != ',' && node.tail[0] != ' ');
}

class Reader {
 public:
  explicit Reader(const Text& text) : log_(text, builder_, opens_block), scopes_(builder_) {}
  Builder read() &&;

 private:
  struct Block {
    GraphDraft draft;
    NameTable<std::span<const ValueId>> results;
    std::map<std::string, ValueId> undefined;
    std::multimap<std::size_t, ValueId> roots;
  };

  ValueId use(Block& block, const NodeLine::Use& operand);
  std::vector<ValueId> add_results(Block& block, const NodeLine& line, std::string_view shape);
  void read_attribute(Node& node, const Attribute& attribute, std::string_view text);
  void add_node(Block& block, const NodeLine& line);
  void describe(GraphId graph, const Preamble& preamble);
  void read_block(LineScanner& lines, const Preamble& preamble);

  Builder builder_;
  Log log_;
  NameScopes scopes_;
  std::map<std::string_view, TraceId> locations_;
  bool is_xla_ = false;
};

ValueId Reader::use(Block& block, const NodeLine::Use& operand) {
  const auto* results = block.results.find(operand.name);
  if (results != nullptr && operand.index < results->size()) return (*results)[operand.index];
  const auto [entry, is_new] = block.undefined.try_emplace(
      operand.index == 0 ? std::string(operand.name) : concat(operand.name, '.', operand.index));
  if (is_new) entry->second = block.draft.add_value(entry->first, {}, Value::Kind::undefined);
  return entry->second;
}

std::vector<ValueId> Reader::add_results(Block& block, const NodeLine& line,
                                         std::string_view shape) {
  constexpr std::size_t kMaxUntypedResults = 1024;
  std::vector<Type> types = parse_shapes(builder_, shape);
  std::size_t count = std::max<std::size_t>(types.size(), 1);
  for (const auto& [key, value] : line.attributes) {
    if (key != "num_outputs") continue;
    count =
        std::max(count, std::min(parse_number<std::size_t>(value).value_or(1), kMaxUntypedResults));
  }
  if (count > types.size()) types.assign(count, {});
  std::vector<ValueId> results;
  results.reserve(count);
  for (const Type& type : types) {
    results.push_back(block.draft.add_value(
        count == 1 ? std::string(line.name) : concat(line.name, '.', results.size()), type));
  }
  return results;
}

void Reader::read_attribute(Node& node, const Attribute& attribute, std::string_view text) {
  if (attribute.name == "scope") node.scope = scopes_.of(text);
  if (attribute.name != "location") return;
  const auto [entry, is_new] = locations_.try_emplace(text, TraceId::none);
  if (const auto frame = is_new ? parse_frame(text, "@") : std::nullopt) {
    entry->second = builder_.add(builder_.copy_one(*frame));
  }
  node.trace = entry->second;
}

void Reader::add_node(Block& block, const NodeLine& line) {
  const std::string_view shape = builder_.copy(line.shape);
  is_xla_ = is_xla_ || !shape.starts_with('[');
  std::vector<Operand> operands;
  operands.reserve(line.operands.size());
  for (const NodeLine::Use& operand : line.operands) operands.push_back({use(block, operand)});
  const std::vector<ValueId> results = add_results(block, line, shape);

  Node node{.name = builder_.copy(line.name), .op = builder_.copy(line.op)};
  std::vector<Attribute> attributes;
  for (const auto& [key, value] : line.attributes) {
    const std::string_view text = builder_.copy(value);
    const auto number = parse_number<std::int64_t>(text);
    const bool is_integer = number && concat(*number) == text;
    attributes.push_back(
        {builder_.copy(key), is_integer ? AttributeValue(*number) : Verbatim{text}});
    read_attribute(node, attributes.back(), text);
    // A root does not say which of its node's results it is.
    if (key == "ROOT" && is_integer) {
      for (const ValueId result : results) block.roots.emplace(*number, result);
    }
  }
  node.attributes = builder_.copy(attributes);
  builder_.extend(node.metadata, keys::kLazyShape, shape);
  if (!line.is_regular) builder_.extend(node.metadata, keys::kLazyTail, builder_.copy(line.tail));
  const NodeId id = block.draft.add_node(node, operands, results);
  const auto [known, is_new] = block.results.insert(line.name);
  known = builder_[id].outputs;
  if (!is_new) builder_.warn("an earlier line has the same number", id);
}

void Reader::describe(GraphId graph, const Preamble& preamble) {
  std::string text(preamble.title);
  const auto own = std::ranges::find_if(
      preamble.frames, [](const Frame& frame) { return !is_library_frame(frame); });
  if (!preamble.frames.empty()) {
    const Frame& frame = own == preamble.frames.end() ? preamble.frames.front() : *own;
    append(text, text.empty() ? "" : " ", "at ", file_and_line(frame));
    builder_.extend(builder_[graph].metadata, keys::kFrames,
                    list_of(builder_, preamble.frames, [&](const Frame& f) {
                      return builder_.copy(concat(f.function, " (", f.file, ':', f.line, ')'));
                    }));
  }
  if (!text.empty())
    builder_.extend(builder_[graph].metadata, keys::kDescription, builder_.copy(text));
}

void Reader::read_block(LineScanner& lines, const Preamble& preamble) {
  const std::string name = preamble.name.empty() ? concat("graph", builder_.model().graphs().size())
                                                 : std::string(preamble.name);
  Block block{{builder_, name}};
  const std::size_t first_line = lines.number();
  bool is_closed = false;
  while (!is_closed && lines.skip_to_graph_line(opens_block)) {
    const std::string_view line = trimmed(lines.next());
    if (const auto node = node_in(line)) {
      add_node(block, *node);
      if (is_damaged(*node)) lines.report_partly_read(lines.number());
    } else if (line.starts_with('}') || ((line.ends_with(" }") || line.ends_with(":}")) &&
                                         line.find_first_of("{%") == std::string_view::npos)) {
      is_closed = true;
    } else if (line == "...") {
      lines.report(lines.number(), "leaves nodes out");
    } else {
      lines.reject();
    }
  }
  if (!is_closed) lines.report_cut_off(first_line);
  for (const auto& [number, value] : block.roots) block.draft.add_output(value);
  describe(block.draft.finish(), preamble);
  log_.record_writer(block.draft.id(), lines);
}

Builder Reader::read() && {
  while (LineScanner* lines = log_.next_writer()) {
    const std::string_view line = trimmed(lines->next());
    auto& preamble = lines->state<Preamble>();
    if (opens_block(line)) {
      lines->start_graph(line.substr(line.size() - kOpening.size()));
      read_block(*lines, std::exchange(preamble, {}));
    } else if (const auto node = line.starts_with('%') ? node_in(line) : std::nullopt;
               node && node->op.find("::") != std::string_view::npos) {
      lines->report(lines->number(), "has a node outside any block, which is left out");
      lines->drop();
    } else if (!preamble.read(line)) {
      lines->drop();
    }
  }
  log_.describe_writers();
  builder_.info() = {.format = "lazy-ir", .format_version = is_xla_ ? "XLA shapes" : ""};
  return std::move(builder_);
}

}  // namespace

bool recognises(std::string_view text) {
  return contains_marker(text, kOpening) && std::ranges::any_of(lines_of(text), opens_block);
}

Builder read(const Text& text) { return Reader(text).read(); }

}  // namespace irlens::lazy
