#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "augmill/input.hpp"
#include "dataset/dataset.hpp"
#include "dataset/masks/mask_file.hpp"
#include "dataset/open.hpp"

// Several datasets become one in two steps: each is opened by itself as a part, and then the parts are joined.
// docs/joining.md has the rules. pipeline/joined_inputs.hpp has those that need a scan of the images.

namespace augmill {

// One of the datasets that are joined, as it reads by itself.
struct DatasetPart {
  std::string name;  // No other part has it. In the joined dataset, the names of its images start with this folder.
  Input input;
  Dataset dataset;
  std::optional<JoinedMasks> masks;  // If the joined dataset has its masks.
  bool gives_mask_objects = false;   // Its masks are read as objects.

  // The name in the joined dataset of a file of this part.
  [[nodiscard]] std::string joined_name(std::string_view file) const;

  // The same diagnostic with such names.
  [[nodiscard]] Diagnostic located(Diagnostic diagnostic) const;

  // Its key in `classes.rename` for a class of this part alone: "NAME:CLASS".
  [[nodiscard]] std::string rename_key(std::string_view category) const;

  // The name of a class after that key, if there is one.
  [[nodiscard]] std::string renamed(const std::string& category, const OpenOptions& options) const;
};

// Reads the files as one dataset, whatever they hold. It is in dataset/open.cpp, and throws as open_dataset does.
Dataset open_single_dataset(const Input& input, const std::shared_ptr<FileTable>& files, const OpenOptions& options);

// The name of each input, whatever their order. Inputs of one name get the folders above them too, as in "2023_data".
std::vector<std::string> name_inputs(std::span<const std::filesystem::path> paths);

// A part for each dataset in `input` and its `others`, in order. Throws as open_dataset does.
std::vector<DatasetPart> open_parts(const Input& input, const OpenOptions& options);

// Each part keeps categories of its own, with ids that rise from part to part. ClassMap merges them by name.
// Throws UsageError if the labels of the parts do not go together.
Dataset join_parts(std::vector<DatasetPart> opened, const OpenOptions& options);

// The part that a category of a joined dataset is from, by its id.
inline constexpr int category_rank_bits = 34;
inline std::uint32_t part_of_category(std::int64_t id) { return id >> category_rank_bits; }

// The labels of a joined image are hashed with their own classes alone, so that a further input redoes no output.
std::uint64_t hash_of(const Category& category, std::uint64_t seed);

// Classes without ids are ordered by this and then by name, so that 2 comes before 10. Class folders are ordered by
// name alone, as torchvision's ImageFolder numbers them.
double order_by_number(std::string_view name, const DatasetInfo& info);

// As --to takes it: unlike DatasetInfo::format, it tells the variants of YOLO apart.
std::string_view format_of_part(const DatasetPart& part);

// Whether its labels have only the numbers of their classes, as in a YOLO dataset without a list of names.
bool lacks_class_names(const DatasetPart& part);

// The steps of join_parts.

// Sets the format and the native record. Returns whether each object keeps its own native record. Throws UsageError.
bool join_formats(std::span<const DatasetPart> parts, const OpenOptions& options, Dataset& joined);

// Sets the legend and the kind of labels, and how the masks of each part are read. Throws UsageError.
void join_masks(std::span<DatasetPart> parts, const OpenOptions& options, Dataset& joined);

// Sets the categories, and a reader that asks the reader of each sample's part.
void add_joined_reader(Dataset& joined, const OpenOptions& options, bool keeps_native_records);

}  // namespace augmill
