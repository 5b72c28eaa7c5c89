#pragma once

#include "batch/worker.hpp"

namespace augmill {

struct Totals {
  Tally tally;
  ObjectCounts objects;
};

// Works through the shop's tasks on `jobs` threads, while this one reports progress. If a worker or a callback throws,
// the others stop, and the first error is thrown once all have.
Totals work_through(Shop& shop, int jobs);

}  // namespace augmill
