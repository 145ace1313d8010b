#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "executorch_generated.h"
#include "formats/executorch/tensors.h"
#include "formats/support/companion.h"

namespace irlens::executorch {

using Segments = flatbuffers::Vector<flatbuffers::Offset<fb::DataSegment>>;
using NamedList = flatbuffers::Vector<flatbuffers::Offset<fb::NamedData>>;

/// A segment's bytes, or as many of them as the file has. Offsets count from `base`.
FileRange segment_of(const FileRange& file, std::uint64_t base, const fb::DataSegment* segment);

/// Bytes that a program finds by a key, in its own file or in a .ptd.
class NamedData {
 public:
  struct Entry {
    FileRange range;
    const fb::TensorLayout* layout = nullptr;
    std::string_view location;  ///< Empty for the file that was opened.
  };

  NamedData(Builder& builder, const Input& input) : builder_(builder), input_(input) {}

  void add(const FileRange& file, std::uint64_t base, const Segments* segments,
           const NamedList* named, std::string_view location);
  /// Throws Error unless it is a .ptd that can be read.
  void add_data_file(const FileRange& file, std::string_view location);
  /// Opens the .ptd files that the options name.
  void open_given_files();

  const std::map<std::string_view, Entry>& entries() const { return entries_; }
  /// Looks for the program's .ptd the first time that a key is not known.
  TensorId tensor(std::string_view key, const Type& type, const DimOrder* order = nullptr);
  /// Like `tensor`, for an entry whose type the program does not give.
  TensorId bytes(std::string_view key);
  /// The entries that nothing has asked for. Only a backend that irlens cannot read can be using
  /// them.
  Map unclaimed();
  /// Gives a diagnostic if any key was not found.
  void report();

 private:
  void open(const std::filesystem::path& path);
  void look_beside_program();

  Builder& builder_;
  const Input& input_;
  std::deque<Companion> files_;
  std::map<std::string_view, Entry> entries_;
  std::map<std::string, TensorId> tensors_;
  std::set<std::string, std::less<>> claimed_;
  bool has_looked_ = false;
  std::string problem_;
  std::size_t missing_count_ = 0;
};

}  // namespace irlens::executorch
