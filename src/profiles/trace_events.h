#pragma once

#include <cmath>
#include <span>

#include "base/fail.h"
#include "formats/support/json.h"

// Chrome's trace event format, which ONNX Runtime and JAX both write.
namespace irlens {

inline std::span<const Json> trace_events(const Json& root) {
  return root.IsArray() ? as_array(root, "the trace") : array_member(root, "traceEvents");
}

/// An event's `ts` or `dur`, which the file has in microseconds.
inline double event_milliseconds(const Json& event, const char* key) {
  const Json& number = required(event, key);
  if (!number.IsNumber() || !std::isfinite(number.GetDouble()) || number.GetDouble() < 0)
    fail("an event's \"{}\" is not a time", key);
  return number.GetDouble() / 1000;
}

}  // namespace irlens
