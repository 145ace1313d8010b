// Each line of TORCH_LOGS has the compile id and the name of an artifact before its text:
// `V1229 08:54:38.672000 9085 output_graph.py:2987] [0/0] [__graph_code] TRACED GRAPH`.
#include <algorithm>

#include "base/ascii.h"
#include "base/strings.h"
#include "formats/fx/printout.h"
#include "formats/support/log_prefix.h"
#include "formats/support/scanner.h"
#include "formats/torch_compile/log_index.h"

namespace irlens::torch_compile {
namespace {

// Lines without a prefix may continue a message, or be any other output of the program.
constexpr std::size_t kMostUnprefixedText = 4096;

struct Message {
  std::string_view id;
  std::string_view artifact;
  std::string_view text;
};

// Before torch 2.3 it was `[0/0] torch._dynamo.output_graph.__graph_code: [DEBUG] TRACED GRAPH`.
std::optional<Message> message_in(std::string_view line) {
  constexpr std::size_t kLongestPrefix = 400;
  const std::string_view start = line.substr(0, kLongestPrefix);
  std::size_t at = start.find("] [__");
  const bool is_old = at == std::string_view::npos;
  if (is_old) at = start.find("] torch._");
  const std::size_t open = at == std::string_view::npos ? at : start.rfind('[', at);
  if (open == std::string_view::npos) return std::nullopt;
  Message message{line.substr(open + 1, at - open - 1), {}, line.substr(at)};
  // The attempt, as in `0/0_1`, is no new compilation.
  message.id = message.id.substr(0, message.id.find('_'));
  if (message.id.find('/') == std::string_view::npos ||
      message.id.find_first_not_of("!/0123456789") != std::string_view::npos)
    return std::nullopt;
  std::string_view logger = take_until(message.text, is_old ? ": [" : "] [");
  if (!is_old) logger = message.text;
  take_until(message.text, "]");
  consume(message.text, " ");
  take_until(logger, "__");
  message.artifact = take_word(logger);
  return message;
}

// `Forward graph 0` is `forward_graph_0`. Dynamo's own title is only a generated name.
std::string stage_name(std::string_view title, std::string_view artifact) {
  if (title.empty() || title.starts_with("__compiled_fn")) return std::string(artifact);
  std::string name = lowercase(trimmed(title.substr(0, title.find("__compiled_fn"))));
  std::ranges::replace_if(name, [](char c) { return !is_alphanumeric(c); }, '_');
  return name;
}

class MessageIndexer {
 public:
  MessageIndexer(LogIndex& index, std::shared_ptr<Source> source)
      : index_(index), source_(std::move(source)) {}
  void run();

 private:
  // What one process is in the middle of.
  struct Open {
    enum class Kind : std::uint8_t { nothing, graph, recompilation, graph_break, printed };

    Kind kind = Kind::nothing;
    std::string process;
    std::string id;
    std::string artifact;
    std::string text;  // For a graph, its title.
    TextRange range;
    bool has_code = false;
    bool has_prefixed_code = false;
  };

  void read(const PlacedLine& line);
  void start(Open& open, const Message& message, const PlacedLine& line);
  void close(Open& open);
  std::string process_of(std::string_view line, const Message& message);

  LogIndex& index_;
  std::shared_ptr<Source> source_;
  LogPrefix prefix_;
  std::map<std::string, Open> open_;
  std::map<std::string, std::pair<std::string, std::size_t>> runs_;
  Open* latest_ = nullptr;
  bool is_cut_off_ = false;
};

// Threads of one process share its compile ids, so only a rank or another outer tag tells apart.
// If a new process id starts with the first compilation again, a second run was appended.
std::string MessageIndexer::process_of(std::string_view line, const Message& message) {
  prefix_.read(line, LogPrefix::Numbers::count_lines);
  std::string process;
  for (std::string_view tags = prefix_.tags; !tags.empty();) {
    const std::string_view tag = take_until(tags, {&LogPrefix::kAfterTag, 1});
    if (!tag.starts_with(LogPrefix::kProcess)) append(process, process.empty() ? "" : "/", tag);
  }
  auto& [tags, runs] = runs_[process];
  const bool is_dynamos = message.artifact == "graph_code" || message.artifact == "graph_breaks";
  if (is_dynamos && message.id == "0/0" && (runs == 0 || tags != prefix_.tags)) {
    tags = prefix_.tags;
    ++runs;
  }
  if (runs > 1) append(process, process.empty() ? "" : "/", "run", runs);
  return process;
}

void MessageIndexer::close(Open& open) {
  using enum Open::Kind;
  const Open done = std::exchange(open, {});
  if (done.kind == graph && done.has_code) {
    index_.add_stage(index_.compilation(done.process, done.id),
                     stage_name(done.text, done.artifact), done.range);
  } else if (done.kind == printed) {
    index_.other_graphs.push_back(done.range);
  } else if (done.kind == graph_break) {
    index_.add_graph_break(done.text);
  } else if (done.kind == recompilation) {
    Compilation& own = index_.compilation(done.process, done.id);
    std::string_view rest = done.text;
    std::string_view place = take_until(rest, "\n");
    consume(place, "Recompiling function ");
    own.function = take_until(place, " in ");
    own.file = place.substr(0, place.rfind(':'));
    own.line = parse_number<std::int64_t>(trimmed(place.substr(place.rfind(':') + 1))).value_or(0);
    own.reason = failed_guards(rest);
  }
}

void MessageIndexer::start(Open& open, const Message& message, const PlacedLine& line) {
  using enum Open::Kind;
  const bool is_graph = message.artifact.find("graph") != std::string_view::npos &&
                        !message.artifact.starts_with("graph_breaks") &&
                        !message.artifact.starts_with("graph_sizes");
  const Open::Kind kind =
      message.text.starts_with("Recompiling function ") ? recompilation
      : message.text.starts_with("Graph break") && message.artifact == "graph_breaks" ? graph_break
      : is_graph                                                                      ? graph
                                                                                      : nothing;
  const bool goes_on =
      open.id == message.id && open.artifact == message.artifact &&
      (kind == nothing || (kind == graph && !message.text.starts_with("TRACED GRAPH")));
  if (goes_on) return;
  close(open);
  open = {kind,
          process_of(line.text, message),
          std::string(message.id),
          std::string(message.artifact),
          {},
          {source_, line.offset, line.end, line.number, prefix_.tags}};
  index_.compilation(open.process, open.id);
  CompileLog& log = index_.log;
  log.lists_all_compilations =
      log.lists_all_compilations || kind == recompilation || message.artifact == "graph_code";
  log.lists_all_graph_breaks = log.lists_all_graph_breaks || kind == graph_break;
}

void MessageIndexer::read(const PlacedLine& line) {
  using enum Open::Kind;
  const std::optional<Message> message = message_in(line.text);
  if (message) latest_ = &open_[process_of(line.text, *message)];
  if (latest_ == nullptr) latest_ = &open_[""];
  Open& open = *latest_;
  if (message) start(open, *message, line);
  const bool lacks_end = line.offset + line.text.size() == source_->size();
  is_cut_off_ = lacks_end && message && !trimmed(message->text).empty();
  const std::string_view text = message ? message->text : line.text;
  const bool starts_graph = (open.kind != graph || !open.has_code || !message) &&
                            open.kind != printed && text.find("):") != std::string_view::npos &&
                            fx::starts_graph_part(text);
  // A message may have its prefix on the first line only. After that, the program prints a graph.
  if (starts_graph && !message && (open.kind != graph || open.has_prefixed_code)) {
    close(open);
    open = {.kind = printed, .range = {source_, line.offset, line.end, line.number}};
  }
  if (open.kind == graph || open.kind == printed) {
    open.range.end = line.end;
    open.has_code = open.has_code || starts_graph;
    open.has_prefixed_code = open.has_prefixed_code || (starts_graph && message);
    if (std::string_view title = trimmed(text); !open.has_code && consume(title, "===== "))
      open.text = take_until(title, " =====");
  } else if (open.kind != nothing && (message || open.text.size() < kMostUnprefixedText)) {
    append(open.text, text, '\n');
  }
}

void MessageIndexer::run() {
  for_each_line(*source_, [&](const PlacedLine& line) { read(line); });
  for (auto& [process, open] : open_) close(open);
  if (!is_cut_off_) return;
  index_.damage.emplace_back("the log ends in the middle of a line, so it may be cut off");
  index_.log.lists_all_compilations = index_.log.lists_all_graph_breaks = false;
}

}  // namespace

bool has_messages(std::string_view some_lines) {
  if (!contains_marker(some_lines, "] [__") && !contains_marker(some_lines, "] torch._"))
    return false;
  return std::ranges::any_of(lines_of(some_lines), [](std::string_view line) {
    const std::optional<Message> message = message_in(line);
    return message && (message->text.starts_with("TRACED GRAPH") ||
                       message->text.starts_with("Recompiling function ") ||
                       message->text.starts_with("Graph break"));
  });
}

void index_messages(LogIndex& index, const std::shared_ptr<Source>& plain_text) {
  MessageIndexer(index, plain_text).run();
}

}  // namespace irlens::torch_compile
