#include <cstdint>
#include <optional>

#include "exercise.h"
#include "irlens/error.h"
#include "irlens/load.h"

// One target for all readers, since content decides among them. The seeds say which it works on.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::optional<irlens::Model> model;
  try {
    model = irlens::load_bytes({reinterpret_cast<const char*>(data), size});
  } catch (const irlens::Error&) {
    return 0;
  }
  irlens::use_in_every_way(*model);
  return 0;
}
