#pragma once

#include "dataset/csv/carried.hpp"
#include "dataset/imagefolder/record.hpp"

// Records say no more about their boxes, splits and groups than a CSV file does. So these functions lay the values out
// as a table, and apply the rules of dataset/csv/.

namespace augmill {

// Sets the splits and the groups of the samples, and the keys of the image's size. Returns the keys of the splits.
std::vector<std::string> read_splits_and_groups(Reading& reading, RecordSet& set, std::span<const std::string> keys);

// Sets the format of the boxes, or records a refusal. Returns false if the values are not four numbers.
bool settle_record_boxes(Reading& reading, RecordSet& set, bool is_xywh);

// The other way round: the table of a dataset that was read from CSV, if each row describes one whole image. Else null.
const CsvSource* table_of_images(const DatasetInfo& info);

// Its rows as records, which carry the columns that augmill does not read.
std::shared_ptr<const RecordSet> records_of_table(const CsvSource& table, bool has_captions);

}  // namespace augmill
