#pragma once

#include <map>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "irlens/model.h"

namespace irlens::matching {

/// For each node of the second model, the nodes of the first that it says it was made from.
class StoredOrigins {
 public:
  StoredOrigins(const Model& earlier, const Model& later);

  struct Found {
    std::vector<NodeId> nodes;
    std::string_view found_by;
  };
  Found of(NodeId later) const;

 private:
  const Model& earlier_;
  const Model& later_;
  std::unordered_multimap<std::string_view, NodeId> by_name_;
  std::multimap<std::int64_t, NodeId> by_handle_;
};

}  // namespace irlens::matching
