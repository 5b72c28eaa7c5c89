#pragma once

#include <string>
#include <vector>

#include "augmill/run.hpp"

namespace augmill::app {

// All that is said at the end of a run.
struct Report {
  Summary summary;
  bool dry_run = false;
  std::vector<Failure> failures;
  std::vector<std::string> warnings;
};

void log_summary(const Report& report);

// One object, on one line. It only ever gains fields.
std::string summary_json(Report report);

}  // namespace augmill::app
