#include "os/deferred_signals.h"

#include <pthread.h>

#include <algorithm>
#include <csignal>

namespace irlens {
namespace {

sigset_t change_mask(int how, const std::vector<int>& signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  sigset_t previous{};
  pthread_sigmask(how, &set, &previous);
  return previous;
}

}  // namespace

DeferredSignals::DeferredSignals() : deferred_{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ} {
  const sigset_t previous = change_mask(SIG_BLOCK, deferred_);
  std::erase_if(deferred_, [&](int signal) { return sigismember(&previous, signal) == 1; });
}

DeferredSignals::~DeferredSignals() { change_mask(SIG_UNBLOCK, deferred_); }

bool DeferredSignals::has_arrived() const {
  sigset_t pending;
  sigpending(&pending);
  return std::ranges::any_of(deferred_, [&](int signal) {
    struct sigaction action{};
    return sigismember(&pending, signal) == 1 && ::sigaction(signal, nullptr, &action) == 0 &&
           action.sa_handler != SIG_IGN;
  });
}

}  // namespace irlens
