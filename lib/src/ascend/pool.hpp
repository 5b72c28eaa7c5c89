#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>

namespace augmill::ascend {

// Keeps blocks of memory for reuse, because CANN allocates slowly. For one thread.
class Pool {
 public:
  Pool(std::function<void*(std::size_t)> allocate, std::function<void(void*)> free);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() { trim(0); }

  // The block comes back with the last copy of the pointer, which must not outlive the pool.
  std::shared_ptr<void> take(std::size_t size);

  // Frees the blocks that have lain idle through `patience` calls of this. Nothing queued may still use them.
  void trim(int patience);

 private:
  struct Idle {
    void* block;
    std::int64_t since;
  };

  std::function<void*(std::size_t)> allocate_;
  std::function<void(void*)> free_;
  std::multimap<std::size_t, Idle> idle_;  // By size.
  std::int64_t trims_ = 0;
};

}  // namespace augmill::ascend
