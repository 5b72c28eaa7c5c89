#include "pipeline/index_files.hpp"

#include <fmt/core.h>

#include "dataset/indexes.hpp"
#include "dataset/layout/image_lists.hpp"
#include "ops/plan_builder.hpp"
#include "util/join.hpp"
#include "util/string_escape.hpp"

namespace augmill {

namespace {

std::string weights_path(const OutputLayout& layout) { return shard_path("metadata.jsonl", layout.shard()); }

std::vector<std::string> format_weights(const OutputImage& image, Annotations& annotations) {
  const auto member = [](const auto& entry) {
    return fmt::format("{}: {}", json_string(entry.first), rounded(entry.second));
  };
  return {fmt::format(R"({{"file_name": {}, "weights": {{{}}}}})", json_string(image.path),
                      join(annotations.weights, ", ", member))};
}

}  // namespace

std::vector<std::string> index_paths(const OutputLayout& layout) {
  const DatasetPlan& plan = layout.plan();
  std::vector<std::string> paths = layout.writer().index_paths(plan.samples());
  for (const auto* texts : {&plan.dataset().carried, &plan.dataset().legends})
    for (const auto& [path, text] : *texts) paths.push_back(path);
  for (const ImageList& list : plan.dataset().lists) paths.push_back(shard_path(list.path, layout.shard()));
  if (plan.weighs_classes()) paths.push_back(weights_path(layout));
  return paths;
}

void write_indexes(const OutputLayout& layout, const CompletedOutputs& outputs, const WriteFile& write) {
  const DatasetPlan& plan = layout.plan();
  layout.writer().write_indexes(plan.samples(), outputs, write);
  for (const auto* texts : {&plan.dataset().carried, &plan.dataset().legends})
    for (const auto& [path, text] : *texts) write_text(write, path, text);
  for (const ImageList& list : plan.dataset().lists)
    write_image_list(list, shard_path(list.path, layout.shard()), outputs, write);
  if (!plan.weighs_classes()) return;
  std::vector<std::string> lines;
  outputs.format_records([](const Sample&) { return true; }, format_weights,
                         [&](std::string_view line) { lines.emplace_back(line); });
  write_list(write, weights_path(layout), std::move(lines));
}

}  // namespace augmill
