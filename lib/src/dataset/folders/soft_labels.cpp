#include <string>
#include <string_view>

#include "augmill/error.hpp"
#include "dataset/folders/folders.hpp"
#include "dataset/json_view.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"

namespace augmill {
namespace {

// A line is {"file_name": "cat/a.jpg", "weights": {"cat": 0.6, "dog": 0.4}}. One whose image is gone is skipped.
void read_weights(std::string_view line, const std::string& folder, Reading& reading) {
  const JsonMembers record = JsonView::parse(line).members();
  const JsonView name = member(record, "file_name"), weights = member(record, "weights");
  if (!name.is_string() || !weights.is_object()) throw InputError{"the line needs a file_name and weights"};
  const ImageIndex::Found found = reading.images.find(name.string(), folder);
  if (found.size() != 1) return;
  ClassWeights own;
  for (const auto& [key, value] : weights.members()) {
    const double weight = value.number().value_or(-1);
    if (weight < 0 || weight > 1) throw InputError{"a weight must be a number from 0 to 1"};
    const std::string text = JsonView::parse({key.data() - 1, key.size() + 2}).string();
    own[reading.dataset.info.categories.intern(read_class_name(text))->name] += weight;
  }
  reading.dataset.weights[reading.images.images()[found.front()].id()] = std::move(own);
}

}  // namespace

void read_soft_labels(Reading& reading) {
  if (reading.dataset.info.kind != LabelKind::classes) return;
  for (const File file : reading.claimed_as(Role::unclaimed)) {
    if (base_name(file.name()) != "metadata.jsonl" || file.text_head().find("\"weights\"") == std::string::npos)
      continue;
    reading.claims.claim(file, Role::annotation);
    const std::string text = file.text(), folder = folder_prefix(file.name());
    int number = 0;
    for (const std::string_view line : split_lines(text)) try {
        ++number;
        if (!line.empty()) read_weights(line, folder, reading);
      } catch (const InputError& error) {
        throw InputError{error.about(file.name(), number)};
      }
  }
}

}  // namespace augmill
