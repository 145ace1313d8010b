#include "render/text/table.h"

#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"
#include "irlens/ids.h"

namespace irlens::render {

void paint(std::string& out, std::string_view text, Ink ink, bool colour) {
  constexpr std::string_view kCodes[] = {"", "\x1b[1m", "\x1b[2m", "\x1b[1;34m", "\x1b[32m"};
  if (colour && ink != Ink::plain && !text.empty()) {
    append(out, kCodes[row(ink)], text, "\x1b[0m");
  } else {
    out += text;
  }
}

void write_footnote(std::string& out, std::string_view text, bool colour) {
  paint(out, text, Ink::dim, colour);
  out += '\n';
}

std::string name_cell(std::string_view name) {
  constexpr std::size_t kMostCharacters = 80;
  return printable(shortened(name, kMostCharacters));
}

void Column::fit(std::string_view cell) {
  const std::size_t needed = display_width(cell);
  width = std::max(width, needed <= most_width ? needed : 1);
}

void Column::write(std::string& out, std::string_view cell, bool colour) const {
  if (width == 0) return;
  const std::size_t padding = width - std::min(width, display_width(cell));
  if (align_right) out.append(padding, ' ');
  paint(out, cell, ink, colour);
  out.append((align_right ? 0 : padding) + 2, ' ');
}

void end_line(std::string& out) {
  out.resize(out.find_last_not_of(' ') + 1);
  out += '\n';
}

void Table::add(std::vector<std::string> cells, bool is_heading) {
  for (std::size_t i = 0; i < cells.size(); ++i) columns_[i].fit(cells[i]);
  rows_.emplace_back(std::move(cells), is_heading);
}

void Table::write(std::string& out, std::string_view indent, bool colour) const {
  for (const auto& [cells, is_heading] : rows_) {
    out += indent;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      Column column = columns_[i];
      if (is_heading) column.ink = Ink::heading;
      column.write(out, cells[i], colour);
    }
    end_line(out);
  }
}

}  // namespace irlens::render
