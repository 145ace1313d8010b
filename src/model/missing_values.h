#pragma once

#include <cstdint>
#include <string_view>

namespace irlens {

/// Why a tensor has no values. Verdicts depend on this and never on the wording of a message.
enum class MissingCause : std::uint8_t {
  fault,  ///< Any other cause, such as a lost weight file. It comes with a message of its own.
  external_data_ignored,
  not_in_snapshot,
  not_in_text,
  not_in_layer_info,
  not_in_program_json,
  not_in_program,
  fake_tensor,
  pickled,
  big_endian,
  unparsed_text,
  redacted,
};

/// The reason that users read. Empty for `fault`.
std::string_view message_of(MissingCause cause);

/// A snapshot stores only the message, so its reader gets the cause back with this.
MissingCause cause_with_message(std::string_view message);

/// True if nothing is wrong: this kind of file never holds values, or the user left them out.
bool is_expected_absence(MissingCause cause);

/// True if the file does hold the values, but in an encoding that irlens does not read.
bool is_unsupported_encoding(MissingCause cause);

}  // namespace irlens
