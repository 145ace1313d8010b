#include "formats/tensorrt/plan.h"

#include "base/strings.h"
#include "formats/support/file_range.h"

namespace irlens::tensorrt {

std::optional<std::size_t> plan_start(std::string_view bytes) {
  const std::size_t preface = std::size_t{4} + number_at<std::uint32_t>(bytes, 0);
  const std::size_t start = has_magic(bytes, 4, "{") && preface < bytes.size() ? preface : 0;
  for (const std::string_view magic : {"ptrt", "ftrt", "vtrt"}) {
    if (has_magic(bytes, start, magic)) return start;
  }
  return std::nullopt;
}

std::optional<std::string> plan_advice(std::string_view bytes) {
  constexpr std::size_t kVersionOffset = 24;
  const auto start = plan_start(bytes);
  if (!start) return std::nullopt;
  bytes.remove_prefix(*start);

  const bool is_rtx = bytes.starts_with("vtrt");
  std::string version = is_rtx ? "from TensorRT-RTX " : "from TensorRT ";
  if (bytes.starts_with("ptrt")) {
    version = concat("from before TensorRT 10, in serialization version ",
                     number_at<std::uint32_t>(bytes, 4));
  } else {
    append_joined(version, bytes.substr(std::min(kVersionOffset, bytes.size()), 4), ".",
                  [&](unsigned char part) { append(version, unsigned{part}); });
  }
  return concat("this is a TensorRT plan ", version, ", which only TensorRT can open; ",
                *start > 0 ? concat("cut off the ", *start, " bytes that precede the plan, ") : "",
                "run `", is_rtx ? "tensorrt_rtx" : "trtexec",
                " --loadEngine=FILE --exportLayerInfo=layers.json --profilingVerbosity=detailed` "
                "and open layers.json (the engine must also be built with that verbosity)");
}

}  // namespace irlens::tensorrt
