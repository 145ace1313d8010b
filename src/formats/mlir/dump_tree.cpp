#include "formats/mlir/dump_tree.h"

#include <algorithm>

#include "base/strings.h"
#include "formats/mlir/syntax.h"
#include "formats/mlir/tokens.h"
#include "model/nesting.h"

namespace irlens::mlir {
namespace {

// The generic form has the name among its properties, or after its regions.
std::string_view symbol_in(std::string_view line) {
  constexpr std::string_view kKey = "sym_name = \"";
  if (const std::size_t at = line.find(kKey); at != std::string_view::npos) {
    line.remove_prefix(at + kKey.size());
    return take_until(line, "\"");
  }
  for (std::string_view token;
       !(token = take_token(line)).empty() && token[0] != '(' && token[0] != '{';) {
    if (token[0] == '@') return token.substr(1);
  }
  return {};
}

}  // namespace

void Printed::append_to(Pieces& pieces) const {
  for (std::size_t i = 0; i < own.size(); ++i) {
    pieces.push_back(own[i]);
    if (i < inner.size()) inner[i]->append_to(pieces);
  }
}

std::string Printed::title() const {
  return symbol.empty() ? std::string(op) : concat(op, " @", symbol);
}

std::unique_ptr<Printed> split_dump(std::string_view text) {
  struct Open {
    Printed* printed;
    std::size_t indentation;
    const char* piece;
  };
  std::unique_ptr<Printed> root;
  std::vector<Open> open;
  for (std::string_view rest = text; !rest.empty();) {
    const char* start = rest.data();
    std::string_view line = take_until(rest, "\n");
    const char* next = rest.empty() ? text.data() + text.size() : rest.data();
    if (line.ends_with('\r')) line.remove_suffix(1);
    const std::size_t indentation = std::min(line.find_first_not_of(' '), line.size());
    line.remove_prefix(indentation);
    if (line.starts_with('}') && !open.empty() && indentation == open.back().indentation &&
        !line.ends_with('{')) {
      Printed& closed = *open.back().printed;
      closed.own.emplace_back(open.back().piece, next);
      if (closed.symbol.empty()) closed.symbol = symbol_in(line);
      open.pop_back();
      if (open.empty()) {
        root->after = rest;
        return root;
      }
      open.back().piece = next;
    }
    if (line.empty() || line[0] == '%' || (!line.ends_with('{') && root) ||
        open.size() >= kMaxNesting)
      continue;
    const std::string_view op = operation_starting(line);
    const std::string_view symbol = op.empty() ? "" : symbol_in(line);
    if (op.empty() || (root && symbol.empty() && !op.ends_with("module") &&
                       !op.ends_with(".initializer") && !op.ends_with(".func")))
      continue;
    auto printed = std::make_unique<Printed>(op, symbol);
    open.push_back({printed.get(), indentation, start});
    if (root) {
      Open& outer = open[open.size() - 2];
      outer.printed->own.emplace_back(outer.piece, start);
      printed->outer = outer.printed;
      outer.printed->inner.push_back(std::move(printed));
      continue;
    }
    root = std::move(printed);
    root->before = {text.data(), start};
    // A declaration has one line.
    if (!line.ends_with('{')) {
      root->own.emplace_back(start, next);
      root->after = rest;
      return root;
    }
  }
  // The dump is cut off, which reading it then says.
  for (const Open& each : open)
    each.printed->own.emplace_back(&each == &open.back() ? each.piece : text.data() + text.size(),
                                   text.data() + text.size());
  return root;
}

}  // namespace irlens::mlir
