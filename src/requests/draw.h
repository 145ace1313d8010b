#pragma once

#include <filesystem>
#include <string>

#include "irlens/draw.h"
#include "requests/input.h"
#include "requests/selection.h"

namespace irlens::requests {

/// What `draw` and `view` have in common.
class PictureRequest : public SelectingRequest {
 public:
  using SelectingRequest::SelectingRequest;

  bool reads_weights() const override { return settings_.weights; }

 protected:
  Options own_options() override;
  DrawOptions settings_for(const Input& input) const;
  static void write(const Input& input, const std::filesystem::path& output,
                    const DrawOptions& settings);

 private:
  DrawOptions settings_;
};

class DrawRequest : public PictureRequest {
 public:
  using PictureRequest::PictureRequest;

  /// Writes the output file. Returns whether the picture is of the whole main graph alone, in which
  /// case a reader may miss the file's other graphs.
  bool run(const Input& input) const;
  /// The picture's contents, in place of a file.
  std::string contents(const Input& input, DrawFormat format) const;

 private:
  Options own_options() override;
  DrawOptions styled_settings_for(const Input& input) const;

  std::filesystem::path output_;
  std::string style_;
};

class ViewRequest : public PictureRequest {
 public:
  using PictureRequest::PictureRequest;

  /// Writes the page, and returns its absolute path.
  std::filesystem::path run(const Input& input) const;

 private:
  Options own_options() override;
  void validate_further() override;

  std::filesystem::path output_;
};

bool is_page(const std::filesystem::path& path);

}  // namespace irlens::requests
