#pragma once

#include <memory>
#include <string_view>

#include "formats/support/input.h"
#include "model/builder.h"

namespace irlens::mlir {

bool recognises(std::string_view some_lines);
/// Whether its first statement is MLIR, so that it is no log of other graphs.
bool starts_like_mlir(std::string_view text);
/// Text, which may be in a log.
Builder read(const Input& input);

bool recognises_bytecode(std::string_view bytes);
Builder read_bytecode(const Input& input);

/// The text in UTF-8 and without loggers' prefixes. If several processes wrote it, the lines of
/// each stand together.
std::shared_ptr<Source> plain_text_of(const std::shared_ptr<Source>& source);
/// For such a text.
Builder read_plain(const std::shared_ptr<Source>& text);

}  // namespace irlens::mlir
