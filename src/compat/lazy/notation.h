#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "irlens/model.h"
#include "irlens/selection.h"

// Any graph as PyTorch's lazy tensors see one: only nodes, each after its operands.
namespace irlens::render {

struct LazyNode {
  struct Use {
    std::string number;
    std::optional<std::size_t> result;  ///< Only where the producer has several.
  };

  std::string number;
  std::string shapes;
  std::string first_shape;
  std::string op;
  std::vector<Use> operands;
  std::vector<std::pair<std::string, std::string>> attributes;
  std::optional<std::string> tail;  ///< The attributes as a dump spelled them, if it did so oddly.
};

/// All text is printable. A graph that was read from this notation keeps its order and numbers.
std::vector<LazyNode> lazy_nodes(const Model& model, GraphId graph, const Selection& selection);

/// What `torch._C._lazy._get_tensors_dot` gives, for the main graph.
std::string lazy_dot(const Model& model, const Selection& selection);

}  // namespace irlens::render
