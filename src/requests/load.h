#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "irlens/load.h"
#include "model/stages.h"
#include "requests/input.h"
#include "requests/request.h"

namespace irlens::requests {

/// Which model to load, and how. Every command has one.
class LoadRequest : public Request {
 public:
  using Request::Request;

  Options options() override;
  /// The part of the table that `diff` applies to both of its models.
  Options common_options();

  /// Loads `content` if there is any, or else `file`.
  Input run();
  /// For a model that is in memory already. Throws Error for options that only apply to a file.
  Input run_on(Input input);
  /// The same for one that was just translated from a framework's object, with `settings.profile`.
  Input run_on_live(std::shared_ptr<Model> model);

  /// For `diff`: binds the sizes in both models, of which one may lack a name.
  void bind_sizes(Input& a, Input& b) const;
  /// The same request without the sizes to bind.
  LoadRequest without_sizes() const;

  /// Known before the model is loaded.
  InputFiles files() const;
  /// What messages call the file.
  std::string file_name() const { return file == "-" ? "standard input" : file.string(); }

  std::filesystem::path file;
  std::optional<std::string> content;
  LoadOptions settings;
  bool keeps_weights = true;  ///< False lets a conversion leave the values of weights out.

 private:
  void read_sizes();
  std::shared_ptr<Model> read();
  std::shared_ptr<Model> convert_onnx();
  std::shared_ptr<Model> convert(Conversion conversion) const;
  Stages earlier_stages() const;

  std::vector<std::filesystem::path> earlier_stages_;
  std::vector<std::string> dims_;
  std::vector<std::string> input_shapes_;
  bool shape_inference_ = false;
  std::string display_as_;
};

}  // namespace irlens::requests
