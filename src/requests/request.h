#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "requests/caller.h"
#include "requests/option.h"

namespace irlens::requests {

/// What a command was asked to do. The command line or the Python bindings go through `options`,
/// `set` those that were given, call `validate`, and then call the derived class's `run`.
class Request {
 public:
  explicit Request(const Caller& caller) : caller_(caller) {}
  virtual ~Request() = default;

  /// The table. Its rows point at this request's members.
  virtual Options options() = 0;

  /// Stores all the values of an option that is no switch. Throws Error for a bad value.
  void set(const Option& option, const std::vector<std::string>& values);

  /// Throws Error if the options do not go together. It reads no model.
  void validate();

  /// Whether a model that is converted for this request must keep the values of its weights.
  virtual bool reads_weights() const { return false; }
  /// False saves the time of shape inference.
  virtual bool uses_inferred_types() const { return true; }

 protected:
  /// For the rules that `excludes` and `needs` cannot express.
  virtual void validate_further() {}

  const Caller& caller() const { return caller_; }
  /// An option's name as the caller writes it.
  std::string spelled(const Option& option) const;
  std::string spelled(std::string_view keyword);
  /// True also for an empty list, which only Python can give.
  bool was_given(const std::string& keyword) const { return given_.contains(keyword); }

 private:
  Caller caller_;
  std::set<std::string> given_;
};

}  // namespace irlens::requests
