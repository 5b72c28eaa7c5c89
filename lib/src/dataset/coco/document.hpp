#pragma once

#include <functional>
#include <span>

#include "dataset/json_view.hpp"
#include "dataset/writer.hpp"

// The annotations.json of an output. It has a line for each record, in the order of their ids, so that it can be
// written and merged without being held in memory.

namespace augmill {

// Calls its argument with each record.
using CocoRecords = std::function<void(const Append& add)>;

void write_coco_document(const JsonMembers& rest, const CocoRecords& images, const CocoRecords& annotations,
                         const Append& append);

// Throws UsageError if a part is not such a document.
void merge_coco_documents(std::span<const File> parts, const Append& append);

}  // namespace augmill
