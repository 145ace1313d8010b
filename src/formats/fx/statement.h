#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "irlens/model.h"

// One node of a printed graph, in either notation. Arguments stay text.
namespace irlens::fx {

constexpr std::string_view kQuotes = "\"'";

constexpr std::string_view kPlaceholder = "placeholder";
constexpr std::string_view kGetAttr = "get_attr";
constexpr std::string_view kFunction = "call_function";
constexpr std::string_view kMethod = "call_method";
constexpr std::string_view kModule = "call_module";

struct Argument {
  std::string_view text;
  std::string_view keyword;
};

struct Statement {
  std::string_view name;
  std::string_view type;  ///< Such as `f32[2, 3][3, 1]cpu`.
  std::string_view kind;  ///< One of the above.
  std::string target;     ///< As printed, but a module's path has no `self.`.
  std::vector<Argument> arguments;
  std::string_view source_comment;  ///< `model.py:3 in forward, code: x + 1`
  std::string_view default_value;   ///< Of a placeholder.
  bool has_other_text = false;      ///< The line continues with text that was not read.
};

/// Where `%name : [num_users=1] = ` starts in the line, or else an empty view.
std::string_view find_graph_line(std::string_view line);

/// Takes a line of `print(graph)` from there.
std::optional<Statement> parse_graph_line(std::string_view line);

/// Takes `name` or `name: "type"`, with any default.
Statement parse_parameter(std::string_view text);

/// Takes a line of generated Python without its comment. `a.b()` comes back as a function, since
/// only the graph knows whether `a` is a value.
std::optional<Statement> parse_code_line(std::string_view line);

}  // namespace irlens::fx
