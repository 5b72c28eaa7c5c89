#pragma once

#include <array>
#include <span>
#include <string>

#include "inspect/charts.hpp"
#include "pipeline/scan.hpp"
#include "preview/html.hpp"

namespace augmill {

// The whole report. Throws Interrupted.
Bytes html_report(const Inspection& inspection, const Distributions& distributions, const SampleReader& reader,
                  std::span<const SampleFacts> facts, const ScanOptions& options);

// As draw_charts.
preview::Html html_charts(const Inspection& inspection, const Distributions& distributions, bool counts_images);

std::string with_commas(std::int64_t number);

inline constexpr std::array split_order{"train", "val", "test", "minival"};

}  // namespace augmill
