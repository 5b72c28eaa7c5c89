#include "pipeline/index_files.hpp"

#include <memory>
#include <utility>

#include "dataset/imagefolder/writer.hpp"
#include "dataset/indexes.hpp"
#include "dataset/layout/image_lists.hpp"

namespace augmill {
namespace {

// Null unless images are mixed, and the format has no place of its own for the weights of their classes.
std::unique_ptr<Writer> weights_writer(const OutputLayout& layout) {
  if (!layout.plan().weighs_classes() || layout.writer().holds_weights()) return nullptr;
  return make_weights_writer({.info = layout.plan().dataset().info, .shard = layout.shard()});
}

}  // namespace

std::vector<std::string> index_paths(const OutputLayout& layout) {
  const DatasetPlan& plan = layout.plan();
  std::vector<std::string> paths = layout.writer().index_paths(plan.samples());
  for (const auto* texts : {&plan.dataset().carried, &plan.dataset().legends})
    for (const auto& [path, text] : *texts) paths.push_back(path);
  for (const ImageList& list : plan.dataset().lists) paths.push_back(shard_path(list.path, layout.shard()));
  if (const auto weights = weights_writer(layout))
    for (std::string& path : weights->index_paths(plan.samples())) paths.push_back(std::move(path));
  return paths;
}

void write_indexes(const OutputLayout& layout, const CompletedOutputs& outputs, const WriteFile& write) {
  const DatasetPlan& plan = layout.plan();
  layout.writer().write_indexes(plan.samples(), outputs, write);
  for (const auto* texts : {&plan.dataset().carried, &plan.dataset().legends})
    for (const auto& [path, text] : *texts) write_text(write, path, text);
  for (const ImageList& list : plan.dataset().lists)
    write_image_list(list, shard_path(list.path, layout.shard()), outputs, write);
  if (const auto weights = weights_writer(layout)) weights->write_indexes(plan.samples(), outputs, write);
}

}  // namespace augmill
