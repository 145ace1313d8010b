#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "irlens/model.h"
#include "share/short_paths.h"

// The one place that decides what leaves the machine. docs/sharing.md tells it to users.
namespace irlens::share {

/// Which values stay. Each keeps less than the one before it, and none keeps a home folder.
enum class Keep : std::uint8_t {
  weights,      ///< All of them.
  few_numbers,  ///< For pictures: structure, and tensors and lists of up to four numbers.
  scalars,      ///< For bundles: of tensors, only scalars and shapes.
  structure,    ///< Redacted: only what is known to be structure, and no source code.
};

/// Throws Error if both are asked for.
Keep keep_for(bool weights, bool redact, Keep otherwise);

/// Filters a model, and the texts that go with it. A file has the same short path in all of them.
class Filter {
 public:
  explicit Filter(Keep keep) : keep_(keep) {}

  /// Call this first for each text that will go with the model. Its paths may reveal a user's name,
  /// which is then hidden everywhere.
  void learn(std::string_view text) { paths_.learn(text, ShortPaths::Text::words); }

  /// For pictures, which never show long texts of metadata: drops those texts without scanning
  /// them, which is faster.
  void drop_long_notes() { drops_long_notes_ = true; }

  bool redacts() const { return keep_ == Keep::structure; }

  /// A filtered copy with the same ids. A redacted model is redacted again, which also removes any
  /// source lines that `--from` has added to it.
  Model model(const Model& model);

  /// Changes nothing but paths.
  std::string with_short_paths(std::string_view text);
  std::string error(std::string_view text);
  /// A redacted traceback loses its messages, so it ends with the redacted `error` instead.
  std::string traceback(std::string_view text, std::string_view error);

 private:
  friend class ModelFilter;
  std::string free_text(std::string_view text);

  Keep keep_;
  bool drops_long_notes_ = false;
  ShortPaths paths_;
};

}  // namespace irlens::share
