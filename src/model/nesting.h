#pragma once

namespace irlens {

/// How deep graphs, calls, modules, types and attributes may nest. Code recurses over nesting, and
/// never over nodes.
constexpr unsigned kMaxNesting = 100;

}  // namespace irlens
