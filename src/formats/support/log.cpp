#include "formats/support/log.h"

#include <algorithm>
#include <set>

#include "base/strings.h"
#include "formats/support/scanner.h"
#include "model/metadata_keys.h"

namespace irlens {
namespace {

// While one writer's graph is read, the lines of other writers wait in memory. A writer that is
// silent for this many lines is taken to have died in the middle of its graph.
constexpr std::size_t kLongestSilence = 500'000;
constexpr std::size_t kMaxReportsPerGraph = 5;
constexpr std::size_t kMaxIdleWriters = 4096;

// A progress bar leaves its line open, so that a node may follow it there.
bool may_contain_node(std::string_view line) {
  if (trimmed(line).starts_with('%')) return true;
  // An indented line may be a node from its start, whatever its logger.
  if (!line.starts_with(' ')) take_until(line, "  ");
  for (; !line.empty(); take_until(line, "  ")) {
    const std::string_view word = take_word(line = trimmed(line), "%.-");
    if (word == "ROOT" || word == "return" ||
        (!word.empty() && (line.starts_with(" = ") || line.starts_with(": \"") ||
                           (word[0] == '%' && line.starts_with(" : ")))))
      return true;
  }
  return false;
}

// Whether the line is the source code that Python quotes under a warning. That is indented by two
// spaces, or by one if a prefix took the other. The nodes of most formats are indented the same
// way, but do not look like Python.
bool is_quoted_code(std::string_view line) {
  const std::size_t indentation = line.find_first_not_of(' ');
  if (indentation != 1 && indentation != 2) return false;
  line.remove_prefix(indentation);
  if (line.starts_with('%') || line.starts_with("ROOT ") || line.starts_with("= ") ||
      line.starts_with("return (%") || line.starts_with("return ()"))
    return false;
  take_until(line, " = ");
  take_item(line, " ");
  return take_word(line, "-").empty() || !line.starts_with('(');
}

std::string writer_name(std::string_view tags) {
  std::string name;
  while (!tags.empty()) {
    const std::string_view tag = take_until(tags, {&LogPrefix::kAfterTag, 1});
    if (!tag.starts_with(LogPrefix::kProcess)) append(name, name.empty() ? "" : " ", '[', tag, ']');
  }
  return name;
}

}  // namespace

bool LineScanner::at_end() {
  while (waiting_.empty()) {
    if (log_.sequence_ - last_sequence_ > kLongestSilence || !log_.read_line()) return true;
  }
  return false;
}

std::string_view LineScanner::peek() {
  return at_end() ? "" : without_prefix(waiting_.front().content(), prefix_);
}

std::string_view LineScanner::next() {
  const std::string_view line = peek();
  can_drop_ = !waiting_.empty();
  if (!can_drop_) return line;
  Line& first = waiting_.front();
  number_ = first.number;
  logger_ = first.logger();
  earlier_logger_ = last_logger_;
  if (!line.empty()) last_logger_ = first.logger();
  follows_warning_ = false;
  kept_.push_back(std::move(first.text));
  waiting_.pop_front();
  return line;
}

void LineScanner::drop() {
  if (!std::exchange(can_drop_, false)) return;
  last_logger_ = earlier_logger_;
  kept_.pop_back();
}

std::size_t LineScanner::start_graph(std::string_view start) {
  const std::string_view before(kept_.back().data(), start.data());
  prefix_ = before.substr(0, before.find_last_not_of(" \t") + 1);
  opening_logger_ = logger_;
  reports_ = 0;
  return before.size() - prefix_.size();
}

// A line is noise if another logger wrote it or it reads like a warning, unless it may contain a
// node. The later lines of a message may lack the end of its first line's prefix.
bool LineScanner::is_log_noise(std::string_view line) const {
  if (follows_warning_ && is_quoted_code(line)) return true;
  return (!opening_logger_.starts_with(waiting_.front().logger()) ||
          is_warning_or_progress(line)) &&
         !may_contain_node(line);
}

bool LineScanner::skip_to_graph_line(bool (*starts_graph)(std::string_view)) {
  while (!at_end()) {
    const std::string_view line = peek();
    if (starts_graph != nullptr && starts_graph(line)) return false;
    if (!trimmed(line).empty() && !is_log_noise(line)) return true;
    next();
    follows_warning_ = is_python_warning(line);
    drop();
  }
  return false;
}

void LineScanner::reject() {
  const bool is_message =
      can_drop_ && !earlier_logger_.starts_with(logger_) &&
      !may_contain_node({kept_.back().data(), kept_.back().size() - logger_.size()});
  if (!is_message) report_unreadable(number_);
  drop();
}

void LineScanner::report(std::size_t line, std::string_view fault) {
  if (++reports_ <= kMaxReportsPerGraph) {
    log_.builder_.warn_incomplete(concat("line ", line, ' ', fault));
  } else if (reports_ == kMaxReportsPerGraph + 1) {
    log_.builder_.warn_incomplete(
        concat("more lines of that graph cannot be read, from line ", line, " on"));
  }
}

void LineScanner::report_unreadable(std::size_t line) {
  report(line, "cannot be read as a node, and is left out");
}

void LineScanner::report_partly_read(std::size_t line) {
  report(line, "is cut short or runs into other text, so only a part of it is read");
}

void LineScanner::report_cut_off(std::size_t first_line) {
  log_.builder_.warn_incomplete(
      concat("the graph that starts at line ", first_line, " is cut off at line ", number_));
}

// Decides whether a number such as `0: ` before each line is a rank or a line number. Ranks repeat,
// and line numbers do not.
void Log::read_prefix(std::string_view line) {
  prefix_.read(line, numbers_);
  if (prefix_.number.empty() || numbers_ == LogPrefix::Numbers::name_ranks ||
      std::exchange(has_judged_numbers_, true))
    return;
  std::set<std::string_view> seen{prefix_.number};
  std::size_t count = 1;
  for (const std::string_view later : lines_of(chunk_)) {
    prefix_.read(later, numbers_);
    if (prefix_.number.empty()) continue;
    seen.insert(prefix_.number);
    ++count;
  }
  constexpr std::size_t kMinLinesPerRank = 3;
  if (count >= kMinLinesPerRank * seen.size()) numbers_ = LogPrefix::Numbers::name_ranks;
  prefix_.read(line, numbers_);
}

// Many loggers tag only a message's first line. So a line that lacks the inner tags belongs to the
// writer that last started a graph with them.
LineScanner& Log::writer_of(std::string_view content) {
  std::string_view tags = prefix_.tags;
  if (!tags.empty() && starts_graph_(content)) {
    for (std::size_t end = 0; end < tags.size(); end = tags.find(LogPrefix::kAfterTag, end) + 1)
      continued_[std::string(tags.substr(0, end))] = tags;
  }
  if (const auto found = continued_.find(tags); found != continued_.end()) tags = found->second;
  if (const auto found = writers_.find(tags); found != writers_.end()) return found->second;
  return writers_.try_emplace(std::string(tags), *this, std::string(tags)).first->second;
}

bool Log::read_line() {
  if (overwritten_.empty()) {
    if (chunk_.empty()) {
      chunk_ = chunks_.next();
      has_judged_numbers_ = false;
      if (chunk_.empty()) return false;
    }
    overwritten_ = take_until(chunk_, "\n");
    ++number_;
  }
  std::string_view line = take_until(overwritten_, "\r");
  while (consume(overwritten_, "\r")) continue;
  read_prefix(line);
  line.remove_prefix(prefix_.size);

  LineScanner& writer = writer_of(line);
  LineScanner::Line& added = writer.waiting_.emplace_back();
  added.text.reserve(line.size() + prefix_.logger.size());
  added.text.assign(line.begin(), line.end());
  added.text.insert(added.text.end(), prefix_.logger.begin(), prefix_.logger.end());
  added.size = line.size();
  added.number = number_;
  added.sequence = writer.last_sequence_ = ++sequence_;
  // While a writer reads on by itself, its newest line is the only one that waits.
  if (!order_.empty() && order_.back().second == &writer && writer.waiting_.size() == 1)
    order_.pop_back();
  order_.emplace_back(sequence_, &writer);
  return true;
}

LineScanner* Log::next_writer() {
  while (!order_.empty() || read_line()) {
    const auto [sequence, writer] = order_.front();
    if (!writer->waiting_.empty() && writer->waiting_.front().sequence == sequence) return writer;
    order_.pop_front();
    // Tags may be new on each line, as the ids of requests are.
    if (writers_.size() > kMaxIdleWriters && writer->last_sequence_ == sequence &&
        writer->kept_.empty())
      writers_.erase(writers_.find(writer->tags_));
  }
  return nullptr;
}

void Log::describe_writers() {
  std::set<std::string> names;
  for (const auto& [graph, writer] : graph_writers_) names.insert(writer_name(writer->tags_));
  if (names.size() < 2) return;
  for (const auto& [graph, writer] : graph_writers_) {
    std::string text = writer_name(writer->tags_);
    if (text.empty()) continue;
    const Attributes before = builder_[graph].metadata;
    if (const auto* known = find<std::string_view>(before, keys::kDescription))
      append(text, ' ', *known);
    std::vector<Attribute> metadata{{keys::kDescription, builder_.copy(text)}};
    std::ranges::copy_if(before, std::back_inserter(metadata),
                         [](const Attribute& entry) { return entry.name != keys::kDescription; });
    builder_[graph].metadata = builder_.copy(metadata);
  }
}

}  // namespace irlens
