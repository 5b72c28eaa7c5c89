#pragma once

#include <memory>
#include <vector>

#include "dataset/coco/catalogue.hpp"
#include "dataset/writer.hpp"

namespace augmill {

// The files of a COCO dataset. A DatasetInfo's `native` points to one.
struct CocoSource {
  struct Record {
    std::shared_ptr<const CocoCatalogue> catalogue;
    const CocoImage* image;
  };
  std::shared_ptr<const CocoCatalogue> first;             // It gives OUTPUT all that is no image or annotation.
  bool merges_categories = false;                         // Another file added to those of the first.
  std::vector<std::shared_ptr<const CocoCatalogue>> all;  // The categories view their texts.
  std::vector<Record> records;                            // By Sample::record.
};

std::unique_ptr<Writer> make_coco_mirror(const WriteRequest& request);
std::unique_ptr<Writer> make_coco_writer(const WriteRequest& request);

}  // namespace augmill
