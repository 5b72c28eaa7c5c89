#pragma once

#include "dataset/reading.hpp"

// A Hugging Face image folder: a metadata.jsonl or metadata.csv with a row for each image, whose file_name starts from
// the folder of that file.

namespace augmill {

// Looks at the start of each metadata file, before any image is taken for a mask or a pair by its name.
void find_metadata_files(Reading& reading);

// Reads the weights of the classes that an earlier run mixed into each image, beside labels of another format.
void read_soft_labels(Reading& reading);

// Says what to do about Parquet files, which augmill does not read.
void refuse_parquet_files(Reading& reading);

}  // namespace augmill
