#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

// Most passes print only the function that they ran on. So the program's state is kept as pieces of
// the log, and each dump replaces the piece that it is a new version of.
namespace irlens::mlir {

/// Some texts, one after the other.
using Pieces = std::vector<std::string_view>;

/// A printed operation that passes can run on, such as a module or a function.
struct Printed {
  void append_to(Pieces& pieces) const;
  /// `func.func @main`
  std::string title() const;

  std::string_view op;
  std::string_view symbol;
  Pieces own;  ///< Its text before, between and after those of `inner`.
  std::vector<std::unique_ptr<Printed>> inner;
  Printed* outer = nullptr;
  /// The definitions of aliases around it, if it is the whole of a dump.
  std::string_view before;
  std::string_view after;
};

/// Null if the text has no such operation. It relies on the printer's indentation.
std::unique_ptr<Printed> split_dump(std::string_view text);

}  // namespace irlens::mlir
