#pragma once

#include "requests/option.h"

namespace irlens::requests {

/// The options that add series to a report. `Settings` is PrintOptions or ExplainOptions.
template <class Settings>
Options series_options(Settings& settings) {
  return {
      {"--series NAME", &settings.series,
       "Add a number for each node: macs, weight_bytes, activation_bytes, bytes_read, "
       "bytes_written, intensity, time, or a name from --data"},
      {"--data FILE", &settings.data, "JSON with your own numbers for each node"},
  };
}

}  // namespace irlens::requests
