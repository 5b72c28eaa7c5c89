#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "pipeline/scan.hpp"
#include "preview/html.hpp"

// The images of the HTML report. These functions throw Interrupted.

namespace augmill {

struct PictureRequest {
  std::size_t sample = 0;
  preview::Html overlay;
};

// Each image with its labels drawn, or without them if they cannot be read. It is empty if the image cannot be read.
std::vector<preview::Html> draw_samples(const SampleReader& reader, std::span<const PictureRequest> requests,
                                        std::size_t budget, const ScanOptions& options);

// Some crops of each class's objects, or some images of the class, from all over the dataset. The name "" stands for
// all images.
std::map<std::string, std::vector<preview::Html>> draw_class_examples(const SampleReader& reader,
                                                                      std::span<const SampleFacts> facts,
                                                                      std::span<const std::string> classes,
                                                                      std::size_t budget, const ScanOptions& options);

}  // namespace augmill
