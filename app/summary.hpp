#pragma once

#include "augmill/report.hpp"

namespace augmill::app {

void log_summary(const Report& report);

// The inputs that were joined, and which classes came from which. Nothing for a single dataset.
void log_join(const Join& joined);

}  // namespace augmill::app
