#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/format.h"
#include "base/strings.h"
#include "os/process.h"
#include "render/picture/pictures.h"

namespace irlens::render {
namespace {

constexpr double kLongestSide = 32000;  // Cairo stops at 32,767.
constexpr double kMostPixels = 200e6;
constexpr double kSharpZoom = 2;
constexpr double kLeastLegibleZoom = 0.5;

}  // namespace

std::string svg_to_png(const std::string& svg, PictureSize size) {
  const auto [width, height] = size;
  const double zoom = std::min({kSharpZoom, kLongestSide / std::max(width, height),
                                std::sqrt(kMostPixels / width / height)});
  if (zoom < kLeastLegibleZoom) {
    fail(
        "at {} by {} pixels the drawing is too large for a legible PNG; write .svg, or fold or "
        "select a part of it",
        with_commas(width), with_commas(height));
  }
  ProgramRun outcome =
      run_program({"rsvg-convert", "--unlimited", formatted("--zoom={:.3f}", zoom)}, svg);
  if (!outcome.not_started.empty()) {
    fail("PNG needs rsvg-convert, which did not start: {}; install librsvg2-bin, or write .svg",
         outcome.not_started);
  }
  if (!outcome.has_succeeded)
    fail("rsvg-convert failed: {}; write .svg instead", trimmed(outcome.messages));
  return std::move(outcome.output);
}

}  // namespace irlens::render
