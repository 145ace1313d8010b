#pragma once

#include <map>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "irlens/model.h"
#include "match/evidence.h"

namespace irlens::matching {

/// Looks up the origins and debug handles that the nodes of a later model record, in an earlier
/// one.
class StoredOrigins {
 public:
  StoredOrigins(const Model& earlier, const Model& later);

  struct Found {
    std::vector<NodeId> nodes;
    Evidence found_by = Evidence::origin;
  };
  Found of(NodeId later) const;

 private:
  const Model& earlier_;
  const Model& later_;
  std::unordered_multimap<std::string_view, NodeId> by_name_;
  std::multimap<std::int64_t, NodeId> by_handle_;
};

}  // namespace irlens::matching
