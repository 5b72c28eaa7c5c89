#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "augmill/error.hpp"
#include "dataset/sample.hpp"

// How every format finds the file that belongs to an image.

namespace augmill {

struct PairedFile {
  std::string file;
  std::string name;  // The end of `file` that messages show.
};

struct AmbiguousPairing : InputError {
  using InputError::InputError;
};

// Where a sample's file may be, in order of preference.
using CandidatesOf = std::function<std::vector<PairedFile>(const Sample&)>;

// For each sample, its first candidate that is there. Failing that, one that differs only in letter case or Unicode
// form, as names do that crossed from Windows or macOS, unless another image has it by its very name. The result is
// spelled as on the disk; its `file` is empty, and its `name` the first candidate's, if there is none.
// Throws AmbiguousPairing, with the candidates, where such a pairing is not unique.
std::vector<PairedFile> pair_files(std::span<const Sample> samples, const CandidatesOf& candidates_of);

}  // namespace augmill
