#pragma once

#include <set>
#include <string>

#include "dataset/dataset.hpp"

namespace augmill {

// Accounts for the files that pairing has left over. Fills the dataset's `unused`, and its `carried`.
// `request` is what it was opened with, and `reported` are formats that another warning names already.
void find_unused_files(Dataset& dataset, const ReadRequest& request, const std::set<std::string>& reported);

// Whether a call finds labels in the same listing, so that it can be given as a hint.
bool finds_labels(const Input& input, const ReadRequest& request);

}  // namespace augmill
