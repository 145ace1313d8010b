#pragma once

#include <string_view>
#include <unordered_map>

#include "model/builder.h"

namespace irlens {

/// Parses Python stack traces, each distinct text once.
class PythonTraces {
 public:
  explicit PythonTraces(Builder& builder) : builder_(builder) {}

  /// Takes a traceback (`File "a.py", line 1, in f`, then the code) or TorchScript's form
  /// (`a.py(1): f`, innermost first). Gives `none` if the text is anything else.
  TraceId parse(std::string_view text);

 private:
  Builder& builder_;
  std::unordered_map<std::string_view, TraceId> known_;
};

}  // namespace irlens
