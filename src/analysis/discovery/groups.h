#pragma once

#include <string_view>
#include <vector>

#include "analysis/discovery/main_flow.h"

namespace irlens::discovery {

struct Group {
  Index parent = kNone;
  std::string_view what;  ///< Such as `attention`. Empty where only its operators can name it.
  std::uint64_t pattern = 0;
  Index exit = kNone;        ///< The step at which its branches meet, if it has one.
  std::vector<Index> steps;  ///< Those that are in none of its inner groups.
};

/// The first group is the whole graph, and a group comes before those inside it.
std::vector<Group> find_groups(const Model& model, const Operators& operators,
                               const MainFlow& flow);

}  // namespace irlens::discovery
