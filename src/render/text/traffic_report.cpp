#include "render/text/traffic_report.h"

#include <algorithm>

#include "base/strings.h"
#include "model/series.h"
#include "render/text/partial_figures.h"
#include "render/text/table.h"

namespace irlens::render {

void write_traffic(std::string& out, const Model& model, const Statistics& statistics,
                   bool colour) {
  const Traffic& traffic = statistics.total.traffic;
  const auto bytes = [](const Amount& amount) {
    return partial_figure(amount.known > 0 || amount.is_exact ? human_bytes(amount.known) : "",
                          amount.is_exact);
  };
  append(out, "\nTraffic: ", bytes(traffic.read), " read, ", bytes(traffic.written), " written");
  if (const auto intensity = traffic.intensity())
    append(out, ", ", Series{.unit = std::string(units::kMacsPerByte)}.text(*intensity));
  if (!traffic.is_exact()) append(out, ", ? ", units::kMacsPerByte);
  out += '\n';
  // The causes that MACs share are explained above.
  for (const Gap& gap : statistics.traffic_gaps) {
    if (std::ranges::count(statistics.work_gaps, gap.cause, &Gap::cause) > 0) continue;
    write_footnote(out,
                   concat("?: Bytes", gap.nodes == 0 ? ": " : " of ", to_string(model, gap), '.'),
                   colour);
  }
}

void write_traffic(JsonWriter& json, const Traffic& traffic) {
  const auto exact = [](const Amount& amount) {
    return amount.is_exact ? std::optional(amount.known) : std::nullopt;
  };
  json.field("bytes_read", exact(traffic.read));
  json.field("bytes_written", exact(traffic.written));
  json.field("intensity", traffic.intensity());
}

}  // namespace irlens::render
