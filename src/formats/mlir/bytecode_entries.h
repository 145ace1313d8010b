#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/mlir/attributes.h"
#include "formats/mlir/bytecode_stream.h"

namespace irlens::mlir {

/// The attributes and types of a file of bytecode, as text. VHLO's become their builtin twins.
class Entries {
 public:
  struct Entry {
    std::string_view dialect;
    std::string_view bytes;
    bool is_encoded = false;  ///< Otherwise the bytes are its text.
  };

  Entries(std::string_view file, Backing& backing) : file_(file), backing_(backing) {}

  /// Each gives a short text or an alias, which `definitions` then has.
  const std::string& attribute(std::uint64_t index);
  const std::string& type(std::uint64_t index);
  /// Without the braces around them.
  std::string dictionary_entries(std::uint64_t index);
  /// An operation's properties, as the entries of a dictionary.
  std::string properties(std::string_view op, std::string_view bytes, bool is_registered);

  std::vector<std::string_view> strings;
  std::vector<Entry> attributes;
  std::vector<Entry> types;
  std::vector<std::string> resources;
  std::string definitions;

 private:
  const std::string& text_of(bool is_type, std::uint64_t index);
  std::string builtin_attribute(Stream& in);
  std::string builtin_location(unsigned code, Stream& in);
  std::string vhlo_attribute(Stream& in);
  std::string builtin_type(Stream& in);
  std::string vhlo_type(Stream& in);
  std::string quantized_type(Stream& in, bool is_per_axis);
  std::string entries_in(Stream& in);
  std::string attribute_list(Stream& in);
  std::string type_list(Stream& in);
  std::string shape_in(Stream& in);
  std::string typed_number(Stream& in, bool is_real);
  std::string elements_in(Stream& in);
  std::string function_properties(std::string_view bytes);

  std::string_view file_;
  Backing& backing_;
  std::array<std::vector<std::string>, 2> texts_;
  std::array<std::vector<std::string>, 2> whole_texts_;
  unsigned depth_ = 0;
};

}  // namespace irlens::mlir
