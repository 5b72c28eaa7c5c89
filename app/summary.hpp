#pragma once

#include "augmill/report.hpp"

namespace augmill::app {

void log_summary(const Report& report);

}  // namespace augmill::app
