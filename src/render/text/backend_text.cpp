#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "irlens/print.h"
#include "model/metadata_keys.h"

namespace irlens {

std::string backend_text(const Model& model) {
  const auto* stored = find<std::string_view>(model.info().metadata, keys::kBackendText);
  if (stored == nullptr) {
    fail(
        "this model has no text from a backend; only live lazy tensors and embedded IRs give one, "
        "and the snapshots and bundles that are made of them");
  }
  std::string out;
  for (std::string_view rest = *stored; !rest.empty(); out += '\n') {
    std::string_view line = take_until(rest, "\n");
    for (; line.find('\t') != std::string_view::npos; out += '\t')
      append_printable(out, take_until(line, "\t"));
    append_printable(out, line);
  }
  return out;
}

}  // namespace irlens
