// Preloaded into the program by tests/cli/test_faults.py. It counts the calls that change files, and brings about
// AUGMILL_FAULT at number AUGMILL_FAULT_AT, from 0: "kill", "pause", "closed" as on a mounted bucket, or "full",
// which lasts from then on.

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <string_view>
#include <thread>

namespace {

// NOLINTBEGIN(concurrency-mt-unsafe): nothing sets the environment.
std::string_view next_fault() {
  static std::atomic<long> calls = 0;
  const char* at = std::getenv("AUGMILL_FAULT_AT");
  const char* fault = std::getenv("AUGMILL_FAULT");
  if (at == nullptr || fault == nullptr) return {};
  const long past = calls++ - std::strtol(at, nullptr, 10);
  return past == 0 || (past > 0 && std::string_view{fault} == "full") ? fault : "";
}

// OpenBLAS, which OpenCV may load, starts threads before main, and they block no signal.
[[gnu::constructor]] void start_a_thread_as_openblas_does() {
  if (std::getenv("AUGMILL_FAULT_THREAD") == nullptr) return;
  std::thread idler{[] {
    for (;;) pause();
  }};
  pthread_setname_np(idler.native_handle(), "idler");
  idler.detach();
}
// NOLINTEND(concurrency-mt-unsafe)

// Whether the call fails.
bool strike(std::string_view fault) {
  if (fault == "kill") std::raise(SIGKILL);
  if (fault == "pause") std::raise(SIGSTOP);
  if (fault == "full") errno = ENOSPC;
  if (fault == "closed") errno = EBADF;
  return fault == "full" || fault == "closed";
}

}  // namespace

// NOLINTBEGIN(*-inconsistent-declaration-parameter-name): the C library's names are reserved ones.
extern "C" {

ssize_t pwrite(int file, const void* bytes, size_t count, off_t offset) {
  const std::string_view fault = next_fault();
  if (fault == "kill" || fault == "full") syscall(SYS_pwrite64, file, bytes, count / 2, offset);  // A torn write.
  return strike(fault) ? -1 : syscall(SYS_pwrite64, file, bytes, count, offset);
}

int renameat(int from_folder, const char* from, int to_folder, const char* to) noexcept {
  return strike(next_fault()) ? -1 : static_cast<int>(syscall(SYS_renameat2, from_folder, from, to_folder, to, 0));
}

int mkdirat(int folder, const char* name, mode_t mode) noexcept {
  return strike(next_fault()) ? -1 : static_cast<int>(syscall(SYS_mkdirat, folder, name, mode));
}

int unlinkat(int folder, const char* name, int flags) noexcept {
  strike(next_fault());  // It needs no space.
  return static_cast<int>(syscall(SYS_unlinkat, folder, name, flags));
}
}
// NOLINTEND(*-inconsistent-declaration-parameter-name)
