#pragma once

#include "batch/worker.hpp"

namespace augmill {

struct Totals {
  StageStats stats;
  ObjectCounts objects;
};

// Works through the context's tasks on `jobs` threads, while this one reports progress. If a worker or a callback
// throws, the others stop, and the first error is thrown once all have.
Totals run_workers(RunContext& context, int jobs);

}  // namespace augmill
