#include "analysis/cost/tally_text.h"

#include "base/strings.h"

namespace irlens {

std::string partial_figure(const std::string& known, bool is_exact) {
  if (is_exact) return known;
  return known.empty() ? "?" : known + " + ?";
}

std::string macs_figure(const Tally& tally) {
  return partial_figure(tally.macs > 0 ? human_count(tally.macs) : "",
                        tally.nodes_without_macs == 0);
}

std::string weights_figure(const Tally& tally) {
  return partial_figure(tally.weight_bytes > 0 ? human_bytes(tally.weight_bytes) : "",
                        tally.unknown_weights == 0);
}

}  // namespace irlens
