#pragma once

#include <array>
#include <string_view>

// What the snapshot's writer and reader share. docs/snapshot.md describes the format.
namespace irlens::snapshot_format {

constexpr const char* kVersionKey = "irlens_snapshot";
constexpr unsigned kVersion = 1;

// Each is indexed by its enum. The first name is the default, which is not written.
constexpr auto kTypeKinds = std::to_array<std::string_view>(
    {"unknown", "tensor", "sparse", "sequence", "map", "optional", "opaque"});
constexpr auto kValueKinds =
    std::to_array<std::string_view>({"result", "input", "weight", "undefined"});
constexpr auto kNodeKinds =
    std::to_array<std::string_view>({"operation", "constant", "alias", "delegate_call"});
constexpr auto kDiagnosticKinds = std::to_array<std::string_view>({"fault", "incomplete", "note"});
constexpr auto kGraphRoles =
    std::to_array<std::string_view>({"entry", "branch", "body", "function", "payload"});

}  // namespace irlens::snapshot_format
