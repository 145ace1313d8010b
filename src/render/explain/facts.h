#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "irlens/explain.h"
#include "render/text/table.h"

namespace irlens::render {

/// One labelled part of an explanation, for a terminal or the page. All its text is printable.
struct Fact {
  struct Line {
    std::vector<std::string> cells;
    std::optional<Subject> link;  ///< The other node or value that the line is about.
    bool is_stressed = false;
  };

  std::string_view label;
  std::vector<Line> lines;
  std::vector<Column> columns;  ///< Without any, each line has one cell.
  std::string_view otherwise;   ///< What to say if there are no lines.
};

std::vector<Fact> facts_about(const Model& model, Subject subject);

/// A fact with one line for each line of the text.
Fact text_fact(std::string_view label, std::string_view text);

/// Makes each line of the text printable, and indents it.
std::string printable_lines(std::string_view text, std::string_view indent = {});

}  // namespace irlens::render
