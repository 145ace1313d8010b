#include "model/failure_site.h"

#include "model/dataflow.h"

namespace irlens {

std::optional<Subject> find_failure_site(const Model& model) {
  std::optional<Subject> site;
  const auto search = [&](auto ids) {
    for (const auto id : ids) {
      if (is_failure_site(model[id].metadata)) site = id;
    }
  };
  search(graph_ids(model));
  search(value_ids(model));
  search(node_ids(model));
  return site;
}

}  // namespace irlens
