#pragma once

#include <string_view>

#include "diagram/diagram.h"

namespace irlens::diagram {

constexpr std::string_view kLineColour = "#4b5563";
constexpr std::string_view kGreyedColour = "#9aa1ac";
constexpr std::string_view kFocusColour = "#f59e0b";

struct Colours {
  std::string_view header;
  std::string_view border;
  std::string_view title;

  bool operator==(const Colours&) const = default;
};

Colours colours_of(const Box& box);

}  // namespace irlens::diagram
