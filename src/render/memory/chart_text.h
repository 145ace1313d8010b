#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/memory/lifetimes.h"
#include "render/memory/chart_geometry.h"

// What a memory chart says. All of it is printable.
namespace irlens::render::chart {

std::string_view kind_name(Buffer::Kind kind);

/// Shortened in the middle, until it is at most `width` pixels wide.
std::string fitted(std::string_view text, int size, int width);
/// Broken at spaces into lines of at most `width` pixels.
std::vector<std::string> wrapped(std::string_view text, int size, int width);

/// Neighbouring columns whose nodes are in one module.
struct ModuleRun {
  ScopeId scope = ScopeId::none;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string label;  ///< Empty if it does not fit.
};

/// The modules along the axis, at the depth at which most of their names fit.
std::vector<ModuleRun> module_runs(const Model& model, const Lifetimes& lifetimes,
                                   const Timeline& timeline, int text_size);

class Captions {
 public:
  explicit Captions(const Model& model);

  /// `#12 Conv in layer1.0`
  std::string step(NodeId id) const;
  std::string name(const Buffer& buffer) const;
  /// `float32[1,8], from #12 Conv`
  std::string origin(const Buffer& buffer) const;
  /// `in layer1.0`, with `~` if that is a guess. Empty if it is in no module.
  std::string module_of(NodeId id) const;
  std::string tooltip(const Buffer& buffer) const;

 private:
  std::string node(NodeId id) const;

  const Model& model_;
  std::vector<ScopeId> scopes_;
};

}  // namespace irlens::render::chart
