#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "analysis/structure/plumbing.h"
#include "irlens/draw.h"
#include "model/series.h"

namespace irlens::diagram {

/// A model as a picture shows it: with or without its plumbing. Nodes and values keep their ids.
class MainView {
 public:
  /// Leaves nothing out. The model must outlive it.
  explicit MainView(const Model& model) : whole_(model) {}
  /// Leaves out the plumbing, except for nodes that the picture has something to say about, such as
  /// a fallback or a number of one of the series.
  MainView(const Model& model, const DrawOptions& options, std::span<const Series> series);

  /// Its nodes read past those that only pass a value on.
  const Model& model() const { return rewired_ ? *rewired_ : whole_; }
  Plumbing plumbing_of(NodeId id) const {
    return hidden_.empty() || id == NodeId::none ? Plumbing::none : hidden_[row(id)];
  }
  bool hides(NodeId id) const { return plumbing_of(id) != Plumbing::none; }
  bool hides_any() const { return !hidden_.empty(); }
  /// The integers that a hidden pair rounds the value to, if any.
  std::optional<ElementType> quantized_to(ValueId id) const;

 private:
  void keep_pairs_whole();
  void rewire();

  const Model& whole_;
  std::optional<Model> rewired_;
  std::vector<Plumbing> hidden_;
  std::map<ValueId, ElementType> quantized_;
};

}  // namespace irlens::diagram
