#include "dataset/open.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/imagefolder/imagefolder.hpp"
#include "dataset/join/part.hpp"
#include "dataset/layout/companions.hpp"
#include "dataset/layout/image_lists.hpp"
#include "dataset/layout/input_files.hpp"
#include "dataset/layout/label_files.hpp"
#include "dataset/layout/samples.hpp"
#include "dataset/layout/unexplained.hpp"
#include "dataset/webdataset/webdataset.hpp"
#include "dataset/yolo/data_yaml.hpp"

namespace augmill {
namespace {

// One message for all the reasons, and one command that answers them all.
void refuse_if_unexplained(const Reading& reading) {
  constexpr int most_reasons = 5, most_globs = 24;
  std::optional<Diagnostic> refusal;
  for (int count = 0; const Diagnostic& problem : reading.dataset.problems) {
    if (problem.kind != DiagnosticKind::unexplained || ++count > most_reasons) continue;
    if (refusal)
      refusal->hint += "\n  " + to_string(problem);
    else
      refusal = problem;
  }
  if (!refusal) return;
  if (reading.can_retry && reading.retry != reading.input &&
      reading.retry.ignore.size() <= reading.input.ignore.size() + most_globs)
    refusal->retry = std::make_shared<const Input>(reading.retry);
  throw UsageError{std::move(*refusal)};
}

void read_dataset(Reading& reading) {
  list_input(reading);
  if (read_webdataset(reading)) return;
  find_data_yaml(reading);
  claim_images(reading);
  find_metadata_files(reading);

  // Masks and pairs are images too, so they are set apart before the rest become samples.
  Companions companions{reading};
  LabelFiles labels{reading};
  if (!reading.lists_companions) companions.infer(labels);
  labels.infer();

  const std::vector<UnsplitFolder> unsplit = make_samples(reading);
  const DatasetFormat& format = labels.open(companions);
  read_image_lists(reading);
  read_soft_labels(reading);
  companions.attach();

  account_for_images(reading, unsplit, labels, companions);
  refuse_parquet_files(reading);
  account_for_other_files(reading, format);
}

}  // namespace

OpenOptions open_options(const Recipe& recipe, const std::filesystem::path& output, const std::string& to) {
  return {.output = output,
          .array_layout = recipe.input.layout,
          .requires_class_names = recipe.require_class_names,
          .to = to,
          .rename = recipe.classes.value_or(ClassRules{}).rename};
}

Dataset open_dataset(const Input& input, const OpenOptions& options) {
  std::vector<DatasetPart> parts = open_parts(input, options);
  return parts.size() == 1 ? std::move(parts.front().dataset) : join_parts(std::move(parts), options);
}

Dataset open_dataset(const Input& input, std::unique_ptr<const Source> source, const OpenOptions& options) {
  return open_single_dataset(input, std::make_shared<FileTable>(std::move(source)), options);
}

Dataset open_single_dataset(const Input& input, const std::shared_ptr<FileTable>& files,
                            const OpenOptions& options) try {
  Reading reading{.input = input, .options = options, .files = *files, .dataset = {.files = files}};
  read_dataset(reading);
  if (!options.lists_problems || reading.dataset.samples.empty()) refuse_if_unexplained(reading);
  require_images(reading);
  std::ranges::copy_if(files->all(), std::back_inserter(reading.dataset.used),
                       [&](File file) { return is_used(reading.claims.role(file)); });
  return std::move(reading.dataset);
} catch (const InputError& error) {
  if (options.lists_problems) throw;
  throw UsageError{error.diagnostic()};  // No image can do without the file.
}

}  // namespace augmill
