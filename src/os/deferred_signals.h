#pragma once

#include <vector>

namespace irlens {

/// Holds back the signals that would end the process while a temporary file exists.
class DeferredSignals {
 public:
  DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals();

  bool has_arrived() const;

 private:
  std::vector<int> deferred_;  // Without those that were held back already.
};

}  // namespace irlens
