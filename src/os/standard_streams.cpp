#include "os/standard_streams.h"

#include <cerrno>

#include "base/fail.h"
#include "os/descriptor.h"

namespace irlens {

bool write_standard_output(std::string_view text) {
  if (write_all(kStandardOutput, text)) return true;
  if (errno == EPIPE) return false;
  fail("cannot write to standard output: {}", system_error_text());
}

void write_standard_error(std::string_view text) { write_all(kStandardError, text); }

}  // namespace irlens
