#include <cstdint>
#include <optional>
#include <string_view>

#include "exercise.h"
#include "irlens/error.h"
#include "irlens/load.h"

// One target for all readers, since content decides among them. The seeds say which it works on.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  std::optional<irlens::Model> model;
  try {
    model = irlens::load_bytes(std::string(bytes));
  } catch (const irlens::Error&) {
    return 0;
  }
  // The rest takes far longer than reading, and would starve the readers.
  if (std::hash<std::string_view>()(bytes) % 4 == 0) irlens::use_in_every_way(*model);
  return 0;
}
