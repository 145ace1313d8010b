#include "model/missing_values.h"

#include <algorithm>

namespace irlens {
namespace {

enum class Absence : std::uint8_t { unexpected, expected, unsupported_encoding };

struct CauseRow {
  MissingCause cause;
  Absence absence;
  std::string_view message;
};

// Stored snapshots hold these messages. To reword one, add a row above it with the same cause: the
// first row of a cause is shown, and all rows are recognised.
constexpr CauseRow kCauses[] = {
    {MissingCause::fault, Absence::unexpected, ""},
    {MissingCause::external_data_ignored, Absence::expected, "external data is ignored"},
    {MissingCause::not_in_snapshot, Absence::expected,
     "the snapshot was written without --weights"},
    {MissingCause::not_in_text, Absence::expected, "the text leaves its values out"},
    {MissingCause::not_in_layer_info, Absence::expected,
     "TensorRT's layer information holds no weights"},
    {MissingCause::not_in_program_json, Absence::expected,
     "it is in the archive that this JSON is from"},
    {MissingCause::not_in_program, Absence::expected, "the program does not hold it"},
    {MissingCause::fake_tensor, Absence::expected, "it is a fake or meta tensor"},
    {MissingCause::pickled, Absence::unsupported_encoding,
     "it is stored as a pickle, which irlens never opens"},
    {MissingCause::big_endian, Absence::unsupported_encoding, "it is stored big-endian"},
    {MissingCause::unparsed_text, Absence::unsupported_encoding,
     "irlens cannot read its values from this text"},
    {MissingCause::redacted, Absence::unexpected, "it was left out by --redact"},
};

const CauseRow& row_of_cause(MissingCause cause) {
  return *std::ranges::find(kCauses, cause, &CauseRow::cause);
}

}  // namespace

std::string_view message_of(MissingCause cause) { return row_of_cause(cause).message; }

MissingCause cause_with_message(std::string_view message) {
  const auto* found = std::ranges::find(kCauses, message, &CauseRow::message);
  return found == std::end(kCauses) ? MissingCause::fault : found->cause;
}

bool is_expected_absence(MissingCause cause) {
  return row_of_cause(cause).absence == Absence::expected;
}

bool is_unsupported_encoding(MissingCause cause) {
  return row_of_cause(cause).absence == Absence::unsupported_encoding;
}

}  // namespace irlens
