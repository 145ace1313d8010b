#pragma once

#include <map>
#include <string>
#include <string_view>

#include "formats/hlo/module_text.h"

namespace irlens::hlo {

/// Turns the `metadata` of one module's instructions into scopes and stack traces.
class Provenance {
 public:
  Provenance(Builder& builder, const Module& module) : builder_(builder), module_(module) {}

  /// Takes what is inside the braces.
  void locate(Node& node, std::string_view metadata);

 private:
  std::string_view row_of(std::string_view table, std::int64_t number) const;
  Frame frame_at(std::int64_t location);
  TraceId stack(std::int64_t innermost);
  TraceId single_frame(std::string_view file, std::string_view line);

  Builder& builder_;
  const Module& module_;
  std::map<std::int64_t, Frame> frames_;
  std::map<std::int64_t, TraceId> stacks_;
  std::map<std::pair<std::string_view, std::string_view>, TraceId> lines_;
};

}  // namespace irlens::hlo
