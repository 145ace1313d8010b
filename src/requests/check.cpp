#include "requests/check.h"

namespace irlens::requests {

Options CheckRequest::options() {
  return {
      {"--expect FILE", &settings.expect, "The expectations, in TOML"},
      Option("--update", &update_, "First rewrite that file to match the model")
          .needs("expect", "needs a file to write")
          .excludes("delegates")
          .excludes("no_fallback")
          .excludes("forbid")
          .excludes("require"),
      {"--delegates N", &settings.delegates, "Fail unless there are exactly N delegate calls"},
      {"--no-fallback", &settings.no_fallback, "Fail if an operator runs outside the delegates"},
      {"--ignore-quantize", &settings.ignore_quantize,
       "Do not count quantize and dequantize nodes as fallbacks"},
      {"--forbid PATTERN", &settings.forbidden, "Fail if one of these operators occurs"},
      {"--require PATTERN", &settings.required, "Fail unless each of these operators occurs"},
  };
}

CheckResult CheckRequest::run(const Input& input) const {
  if (update_ && settings.expect) {
    input.refuse_to_overwrite(*settings.expect);
    update_expectations(*input.model, settings);
  }
  return check(*input.model, settings);
}

}  // namespace irlens::requests
