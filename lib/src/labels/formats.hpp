#pragma once

#include <memory>

#include "labels/labelled_dataset.hpp"

namespace augmill::labels {

// As open_labelled, for a caller that wants to show the labels.
std::unique_ptr<LabelledDataset> open_labelled_dataset(Request request);

// Each throws UsageError, or InputError for a file that the whole dataset depends on.
std::unique_ptr<LabelledDataset> open_yolo(Request request);
std::unique_ptr<LabelledDataset> open_coco(Request request);
std::unique_ptr<LabelledDataset> open_voc(Request request);

// As unasked_labels.
std::vector<std::string> warn_of_unasked(const Input& input, std::span<const Sample> items);

bool is_yaml(const std::filesystem::path& path);

// The files with one of `extensions` that lie directly in a folder, sorted.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder,
                                            std::initializer_list<std::string_view> extensions);

}  // namespace augmill::labels
