#pragma once

#include <array>
#include <csetjmp>
#include <string_view>

#include "augmill/error.hpp"

namespace augmill {

// libjpeg and libpng report an error through a callback that must not return, and an exception cannot portably cross
// their C frames. This jumps over those frames, and throws on the other side.
class ErrorTrap {
 public:
  // Runs `calls`, and throws InputError if they reach `fail`. The jump runs no destructors, so nothing that has one may
  // be alive inside `calls` while the C library runs.
  template <class Calls>
  void call(const Calls& calls) {
    if (setjmp(target_) != 0) throw InputError(message_.data());
    calls();
  }

  // Only from inside `call`. The message is the two parts, joined.
  [[noreturn]] void fail(std::string_view cause, std::string_view detail = {}) {
    std::size_t length = cause.copy(message_.data(), message_.size() - 1);
    length += detail.copy(message_.data() + length, message_.size() - 1 - length);
    message_[length] = '\0';
    std::longjmp(target_, 1);
  }

 private:
  std::jmp_buf target_{};
  std::array<char, 256> message_{};
};

}  // namespace augmill
