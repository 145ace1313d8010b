#include "base/fail.h"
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
  std::string out = escaped_lines(*stored);
  if (!out.empty() && !out.ends_with('\n')) out += '\n';
  return out;
}

}  // namespace irlens
