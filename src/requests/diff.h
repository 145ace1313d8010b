#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "irlens/diff.h"
#include "requests/input.h"
#include "requests/load.h"
#include "requests/request.h"

namespace irlens::requests {

/// A diff, together with the models that it refers to.
struct Compared {
  Input a;
  Input b;
  Diff diff;

  /// Both models as one graph, for drawing.
  Input merged(bool redact) const;
  std::string markdown(bool nodes) const;
};

/// The command fills in all of it at once. Python has a call for each step, and fills in the
/// options of that step.
class DiffRequest : public Request {
 public:
  explicit DiffRequest(const Caller& caller) : Request(caller), loading_(caller) {}

  Options options() override;

  bool has_two_models() const { return second_.has_value() || graphs_.size() == 2; }
  /// How to load each of them.
  std::array<LoadRequest, 2> loads() const;
  Compared compare(Input a, Input b) const;
  /// Does nothing without an output.
  void draw(const Compared& compared) const;

  /// For a folder.
  PassReport compare_passes();

  bool nodes = false;
  bool json = false;
  bool markdown = false;

 private:
  void draw_passes(const std::filesystem::path& page) const;

  void validate_further() override;

  LoadRequest loading_;
  std::optional<std::filesystem::path> second_;
  std::vector<std::filesystem::path> profiles_;
  std::vector<std::filesystem::path> etrecords_;
  std::vector<std::string> graphs_;
  DiffOptions settings_;
  std::optional<std::filesystem::path> output_;
  bool redact_ = false;
  std::string op_;
};

}  // namespace irlens::requests
