#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/fx/signature.h"
#include "formats/fx/statement.h"
#include "formats/support/log.h"

namespace irlens::fx {

constexpr std::string_view kForward = "def forward(";

/// As `print(module)` lists it: `Conv2d(3, 8, kernel_size=(3, 3))`.
struct ListedModule {
  std::string_view class_name;
  std::string_view settings;
};

/// One `graph():` or `def forward`.
struct Function {
  std::string_view name;   ///< Of its class, if that is nested.
  std::string_view title;  ///< What a log says before it.
  const LineScanner* writer = nullptr;
  bool is_code = false;
  bool is_nested = false;
  bool is_exported_program = false;  ///< It follows the heading `ExportedProgram:`.
  bool has_signature = false;
  std::vector<Statement> statements;
  std::string_view returned;
  std::map<std::string_view, std::size_t> nested;  ///< Indices into Printout::functions.
  std::map<std::string, ListedModule> modules;
  Signature signature;
};

/// All the graphs in a text.
struct Printout {
  /// Reports the lines that it cannot read to the builder. The log must outlive the result.
  Printout(Log& log, Builder& builder);

  std::deque<Function> functions;
  std::deque<std::string> joined_lines;
};

/// Whether a graph, its class or its signature starts in the line.
bool starts_graph_part(std::string_view line);

/// Whether the line holds a graph as JSON in a log does: a string with `\n`, or a list of lines.
bool is_quoted_printout(std::string_view line);

}  // namespace irlens::fx
