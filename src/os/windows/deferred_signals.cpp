#include "os/deferred_signals.h"

#include <atomic>

#include "os/windows/win32.h"

namespace irlens {
namespace {

std::atomic<bool> is_interrupted = false;

BOOL WINAPI note_interruption(DWORD /*event*/) {
  is_interrupted = true;
  return TRUE;
}

}  // namespace

DeferredSignals::DeferredSignals() { ::SetConsoleCtrlHandler(note_interruption, TRUE); }

DeferredSignals::~DeferredSignals() {
  ::SetConsoleCtrlHandler(note_interruption, FALSE);
  is_interrupted = false;
}

bool DeferredSignals::has_arrived() const { return is_interrupted; }

}  // namespace irlens
