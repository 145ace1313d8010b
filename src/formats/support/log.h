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

// How every reader of text gets its lines: without prefixes, apart for each process that wrote
// them, and with one rule for what does not belong to a graph.
namespace irlens {

class Log;

/// The lines of one writer, such as a rank. They have no ends and no prefixes. A line lasts as long
/// as the Log, unless it is dropped.
class LineScanner {
 public:
  LineScanner(Log& log, std::string tags) : log_(log), tags_(std::move(tags)) {}

  bool at_end();
  std::string_view peek();
  std::string_view next();
  /// Frees the line last taken. Readers drop all that is outside graphs, as a log may be huge.
  void drop();
  /// That of the line last taken, from 1.
  std::size_t number() const { return number_; }
  /// See LogPrefix. For the line last taken.
  std::string_view logger() const { return logger_; }

  /// Says that a graph starts at this view into the last line. All before it is taken for one more
  /// prefix. Returns the view's own indentation.
  std::size_t start_graph(std::string_view start);
  /// Drops the next lines while they are blank or recognisably no part of the graph, as warnings
  /// are. Returns whether a line is left, other than one that opens a graph by `opens`.
  bool has_graph_line(bool (*opens)(std::string_view) = nullptr);
  /// Drops the last line, which is inside a graph and cannot be read. That makes the model
  /// incomplete, unless a logger shows that the line is a message of its own.
  void reject();
  /// Makes the model incomplete because of that line.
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
    std::vector<char> text;  // The content and then the logger. Views outlast a move of it.
    std::size_t size = 0;
    std::size_t number = 0;
    std::size_t place = 0;  // Unlike the number, it also counts after a lone carriage return.

    std::string_view content() const { return {text.data(), size}; }
    std::string_view logger() const { return {text.data() + size, text.size() - size}; }
  };

  bool is_foreign(std::string_view line) const;

  Log& log_;
  std::string tags_;
  std::deque<Line> waiting_;
  std::vector<std::vector<char>> kept_;
  std::size_t last_place_ = 0;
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
  using Opens = bool (*)(std::string_view line);

  /// `opens` tells the first line of a graph.
  Log(const Text& text, Builder& builder, Opens opens)
      : pieces_(text), builder_(builder), opens_(opens) {}

  /// The writer of the first line that has not been taken, or null at the end.
  LineScanner* next_writer();
  std::size_t line_count() const { return number_; }

  /// Notes who wrote an entry graph.
  void credit(GraphId graph, const LineScanner& writer) { credits_.emplace_back(graph, &writer); }
  /// If several ranks, containers or jobs wrote graphs, adds them to the graphs' descriptions.
  void describe_writers();

 private:
  friend class LineScanner;

  bool read_line();
  void read_prefix(std::string_view line);
  LineScanner& writer_of(std::string_view content);

  TextPieces pieces_;
  Builder& builder_;
  Opens opens_;
  std::string_view piece_;
  std::string_view overwritten_;  // The rest of a line, after a carriage return.
  std::size_t number_ = 0;
  std::size_t place_ = 0;
  LogPrefix prefix_;
  LogPrefix::Numbers numbers_ = LogPrefix::Numbers::count_lines;
  bool has_judged_numbers_ = false;
  std::map<std::string, LineScanner, std::less<>> writers_;
  std::map<std::string, std::string, std::less<>> continued_;
  std::deque<std::pair<std::size_t, LineScanner*>> order_;
  std::vector<std::pair<GraphId, const LineScanner*>> credits_;
};

}  // namespace irlens
