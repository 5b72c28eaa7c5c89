#pragma once

#include <cstddef>
#include <functional>

namespace augmill {

// Calls `work` with each number below `jobs` on a thread of its own, and `tick` on this one about ten times a second.
// If anything throws, `cancel` is called to end the others, and the first error is thrown once all have ended.
void run_workers(int jobs, const std::function<void(int worker)>& work, const std::function<void()>& cancel,
                 const std::function<void()>& tick = {});

// Calls `work` once with each index below `count`, on at most `jobs` threads.
void for_each_index(std::size_t count, int jobs, const std::function<void(std::size_t index, int worker)>& work);

}  // namespace augmill
