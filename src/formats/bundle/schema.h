#pragma once

#include <array>
#include <filesystem>
#include <string_view>

// What the writer and the reader of failure bundles share. docs/debugging.md describes the format.
namespace irlens::bundle_format {

constexpr const char* kVersionKey = "irlens_bundle";
constexpr unsigned kVersion = 1;

constexpr const char* kManifest = "bundle.json";
constexpr const char* kSnapshot = "snapshot.json";

/// The key that gives the subject's row in the snapshot. Indexed like Subject.
constexpr auto kSubjectKeys = std::to_array({"node", "value", "graph"});

/// Where the bundle with this number goes, counted from 1: `failure`, `failure-2`...
std::filesystem::path numbered_folder(const std::filesystem::path& first, unsigned number);

}  // namespace irlens::bundle_format
