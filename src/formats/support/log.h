#pragma once

#include <any>
#include <cstddef>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/support/log_prefix.h"
#include "formats/support/text.h"
#include "model/builder.h"

// Gives the readers of text formats their lines. It removes loggers' prefixes, separates the lines
// of each process that wrote to the log, and skips messages that are no part of a graph.
namespace irlens {

class Log;

/// The lines of one writer (a rank, process or job), without line ends and prefixes. A line stays
/// valid as long as the Log, unless it is dropped.
class LineScanner {
 public:
  LineScanner(Log& log, std::string tags) : log_(log), tags_(std::move(tags)) {}

  bool at_end();
  std::string_view peek();
  std::string_view next();
  /// Frees the line that `next` returned last. Readers drop all lines outside graphs, as a log may
  /// be huge.
  void drop();
  /// The line number, from 1, of the line that `next` returned last.
  std::size_t number() const { return number_; }
  /// LogPrefix::logger of the line that `next` returned last.
  std::string_view logger() const { return logger_; }

  /// Says that a graph starts at `start`, a view into the last line. The text before it is treated
  /// as a further prefix on the following lines. Returns the indentation of `start`.
  std::size_t start_graph(std::string_view start);
  /// Drops blank lines and lines that are clearly no part of the graph, such as warnings. Returns
  /// false at the end of the log, and if the next line starts another graph according to
  /// `starts_graph`.
  bool skip_to_graph_line(bool (*starts_graph)(std::string_view) = nullptr);
  /// Drops the last line, which is inside a graph and cannot be read. That makes the model
  /// incomplete, unless a logger shows that the line is a message of its own.
  void reject();
  /// Marks the model as incomplete because of that line.
  void report(std::size_t line, std::string_view fault);
  void report_unreadable(std::size_t line);
  void report_partly_read(std::size_t line);
  void report_cut_off(std::size_t first_line);

  /// What a reader remembers about this writer from one line to the next.
  template <class State>
  State& state() {
    if (!state_.has_value()) state_.emplace<State>();
    return *std::any_cast<State>(&state_);
  }

 private:
  friend class Log;

  struct Line {
    // The content, then the logger. A vector, so that views stay valid when the Line moves.
    std::vector<char> text;
    std::size_t size = 0;
    std::size_t number = 0;
    std::size_t sequence = 0;  // Like `number`, but a lone carriage return also starts a new line.

    std::string_view content() const { return {text.data(), size}; }
    std::string_view logger() const { return {text.data() + size, text.size() - size}; }
  };

  bool is_log_noise(std::string_view line) const;

  Log& log_;
  std::string tags_;
  std::deque<Line> waiting_;
  std::vector<std::vector<char>> kept_;
  std::size_t last_sequence_ = 0;
  std::size_t number_ = 0;
  bool can_drop_ = false;
  bool follows_warning_ = false;
  std::size_t reports_ = 0;
  std::string prefix_;
  std::string logger_;
  std::string opening_logger_;
  std::string_view last_logger_;  // Of the last line that was not dropped.
  std::string_view earlier_logger_;
  std::any state_;
};

class Log {
 public:
  using StartsGraph = bool (*)(std::string_view line);

  /// `starts_graph` recognises the first line of a graph.
  Log(const Text& text, Builder& builder, StartsGraph starts_graph)
      : chunks_(text),
        builder_(builder),
        starts_graph_(starts_graph),
        number_(text.first_line - 1) {}

  /// The writer of the first line that has not been taken, or null at the end.
  LineScanner* next_writer();
  std::size_t line_count() const { return number_; }

  /// Notes who wrote an entry graph.
  void record_writer(GraphId graph, const LineScanner& writer) {
    graph_writers_.emplace_back(graph, &writer);
  }
  /// If several ranks, containers or jobs wrote graphs, adds them to the graphs' descriptions.
  void describe_writers();

 private:
  friend class LineScanner;

  bool read_line();
  void read_prefix(std::string_view line);
  LineScanner& writer_of(std::string_view content);

  TextChunks chunks_;
  Builder& builder_;
  StartsGraph starts_graph_;
  std::string_view chunk_;
  std::string_view overwritten_;  // The rest of a line, after a carriage return.
  std::size_t number_ = 0;
  std::size_t sequence_ = 0;
  LogPrefix prefix_;
  LogPrefix::Numbers numbers_ = LogPrefix::Numbers::count_lines;
  bool has_judged_numbers_ = false;
  std::map<std::string, LineScanner, std::less<>> writers_;
  std::map<std::string, std::string, std::less<>> continued_;
  std::deque<std::pair<std::size_t, LineScanner*>> order_;
  std::vector<std::pair<GraphId, const LineScanner*>> graph_writers_;
};

}  // namespace irlens
