#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace irlens::render {

enum class Ink : std::uint8_t { plain, heading, dim, op, type };

/// Appends text, in a terminal's colour if `colour` is set.
void paint(std::string& out, std::string_view text, Ink ink, bool colour);

/// Appends a dimmed line.
void write_footnote(std::string& out, std::string_view text, bool colour);

/// A name from a model, made printable and short enough for a table.
std::string name_cell(std::string_view name);

struct Column {
  Ink ink = Ink::plain;
  bool align_right = false;
  /// A wider cell does not widen the column. It shifts the rest of its own row only.
  std::size_t most_width = 100;
  std::size_t width = 0;

  void fit(std::string_view cell);
  /// Appends the padded cell and the gap after it. A column with no text takes no room.
  void write(std::string& out, std::string_view cell, bool colour) const;
};

constexpr Column kNumber{.align_right = true};
constexpr std::size_t kMostTypeWidth = 48;

/// Ends a line, without the padding of its last cells.
void end_line(std::string& out);

/// Aligned columns of printable text.
class Table {
 public:
  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  void add_heading(std::vector<std::string> cells) { add(std::move(cells), true); }
  void add(std::vector<std::string> cells, bool is_heading = false);
  void write(std::string& out, std::string_view indent, bool colour) const;

 private:
  std::vector<Column> columns_;
  std::vector<std::pair<std::vector<std::string>, bool>> rows_;
};

}  // namespace irlens::render
