#pragma once

#include <string>
#include <vector>

#include "augmill/inspect.hpp"
#include "augmill/run.hpp"

namespace augmill {

/// Everything that is reported at the end of a run.
struct Report {
  Summary summary;
  bool dry_run = false;
  std::vector<Failure> failures;
  std::vector<std::string> warnings;
};

/// Returns what `--json` prints: one object on one line. Later releases may add fields, but never remove any.
std::string summary_json(Report report);
std::string inspection_json(const Inspection& inspection);

}  // namespace augmill
