#include "formats/tensorrt/plan.h"

#include "base/strings.h"
#include "formats/file_range.h"

namespace irlens::tensorrt {

std::optional<std::string> plan_advice(std::string_view bytes) {
  constexpr std::size_t kVersionOffset = 24;
  // Some exporters put the length of a JSON object, and that object, in front.
  const std::size_t preface = std::size_t{4} + number_at<std::uint32_t>(bytes, 0);
  const bool has_preface = has_magic(bytes, 4, "{") && preface < bytes.size();
  if (has_preface) bytes.remove_prefix(preface);

  std::string version;
  if (bytes.starts_with("ptrt")) {
    version = concat("from before TensorRT 10, in serialization version ",
                     number_at<std::uint32_t>(bytes, 4));
  } else if (bytes.starts_with("ftrt")) {
    version = "from TensorRT ";
    append_joined(version, bytes.substr(std::min(kVersionOffset, bytes.size()), 4), ".",
                  [&](unsigned char part) { append(version, unsigned{part}); });
  } else {
    return std::nullopt;
  }
  return concat(
      "this is a TensorRT plan ", version, ", which only TensorRT can open; ",
      has_preface ? concat("cut off the ", preface, " bytes that precede the plan, ") : "",
      "run `trtexec --loadEngine=FILE --exportLayerInfo=layers.json --profilingVerbosity=detailed` "
      "and open layers.json (the engine must also be built with that verbosity)");
}

}  // namespace irlens::tensorrt
