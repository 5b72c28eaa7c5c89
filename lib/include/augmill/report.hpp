#pragma once

#include <string>
#include <vector>

#include "augmill/inspect.hpp"
#include "augmill/run.hpp"

namespace augmill {

/// All that is said at the end of a run.
struct Report {
  Summary summary;
  bool dry_run = false;
  std::vector<Failure> failures;
  std::vector<std::string> warnings;
};

/// What `--json` prints: one object, on one line. It only ever gains fields.
std::string summary_json(Report report);
std::string inspection_json(const Inspection& inspection);

}  // namespace augmill
