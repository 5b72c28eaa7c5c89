// What is made of a file that no format has claimed: its kind, a list of classes, or rows without a data.yaml.

#include "dataset/sniff.hpp"

#include <string>

#include "augmill/error.hpp"
#include "dataset/masks/legend.hpp"
#include "dataset/yolo/darknet.hpp"
#include "dataset/yolo/rows.hpp"
#include "fuzz.hpp"
#include "util/unicode.hpp"

using namespace augmill;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const std::string text = to_utf8(std::string{as_text(data, size)});
  for (const char* name : {"a.txt", "b.txt", "a.xml", "a.csv", "a.tsv", "a.json", "a.jsonl"})
    if (const auto kind = sniff_labels(name, text, [](std::string_view stem) { return stem == "a"; }))
      require(!kind->title.empty(), "a kind has a title");
  is_yolo_config(text);

  for (const char* name : {"classes.txt", "labelmap.txt"}) {
    DatasetInfo info, again;
    parse_legend(text, name, info);
    for (const std::string& one : info.mask_names) require(!first_invalid_utf8(one), "the name of a class is UTF-8");
    parse_legend(legend_text(info), "classes.txt", again);
    require(again.mask_names.size() == info.mask_names.size(),
            "a legend that is written reads back with the same values");
  }
  const std::string recounted = with_class_count(text, 3);
  require(with_class_count(recounted, 3) == recounted, "obj.data is rewritten once");

  const Annotations annotations = parse_yolo_rows(text, "a.txt", {{64, 48}}, {}, {});
  for (const Object& object : annotations.objects)
    require(!object.score || !annotations.warnings.empty(), "an extra field earns a warning");
  return 0;
} catch (const InputError&) {
  return 0;
}
