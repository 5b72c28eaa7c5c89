#include "pipeline/index_files.hpp"

#include <fmt/core.h>

#include "dataset/indexes.hpp"
#include "ops/plan_builder.hpp"
#include "util/join.hpp"
#include "util/string_escape.hpp"

namespace augmill {

namespace {

std::string weights_path(const DatasetPlan& plan) { return shard_path("metadata.jsonl", plan.shard()); }

std::vector<std::string> format_weights(const OutputImage& image, Annotations& annotations) {
  const auto member = [](const auto& entry) {
    return fmt::format("{}: {}", json_string(entry.first), rounded(entry.second));
  };
  return {fmt::format(R"({{"file_name": {}, "weights": {{{}}}}})", json_string(image.path),
                      join(annotations.weights, ", ", member))};
}

}  // namespace

std::vector<std::string> index_paths(const DatasetPlan& plan) {
  std::vector<std::string> paths = plan.writer().index_paths(plan.samples());
  for (const auto& [path, text] : plan.dataset().carried) paths.push_back(path);
  if (plan.weighs_classes()) paths.push_back(weights_path(plan));
  return paths;
}

void write_indexes(const DatasetPlan& plan, const CompletedOutputs& outputs, const WriteFile& write) {
  plan.writer().write_indexes(plan.samples(), outputs, write);
  for (const auto& [path, text] : plan.dataset().carried) write_text(write, path, text);
  if (!plan.weighs_classes()) return;
  std::vector<std::string> lines;
  outputs.format_records([](const Sample&) { return true; }, format_weights,
                         [&](std::string_view line) { lines.emplace_back(line); });
  write_list(write, weights_path(plan), std::move(lines));
}

}  // namespace augmill
