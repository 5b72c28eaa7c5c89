// Short texts: a list of classes, rows without a data.yaml, or a pattern.

#include <string>

#include "augmill/error.hpp"
#include "dataset/layout/pattern.hpp"
#include "dataset/masks/legend_file.hpp"
#include "dataset/masks/legend_rule.hpp"
#include "dataset/yolo/rows.hpp"
#include "dataset/yolo/source.hpp"
#include "fuzz.hpp"
#include "util/unicode.hpp"

using namespace augmill;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const std::string text = to_utf8(std::string{as_text({data, size})});
  is_yolo_config(text);

  for (const char* name : {"classes.txt", "labelmap.txt", "classes.json"}) try {
      const LegendFile file = parse_legend(text, name);
      if (file.entries.empty()) continue;
      for (const LegendEntry& entry : file.entries)
        require(!first_invalid_utf8(entry.name), "the name of a class is UTF-8");
      const MaskLegend legend = decide_legend({}, file);
      require(legend.classes.contains(legend.fill), "the fill is a value of the legend");
      const LegendText written = format_legend(legend);
      require(!parse_legend(written.text, written.is_labelmap ? "labelmap.txt" : "classes.txt").entries.empty(),
              "a legend that is written reads back");
    } catch (const InputError&) {
      continue;
    }
  const std::string recounted = with_class_count(text, 3);
  require(with_class_count(recounted, 3) == recounted, "obj.data is rewritten once");

  std::ignore = could_be_pose(text);
  for (const Object& object : parse_yolo_rows(text, "a.txt", {{64, 48}}, {}, {}).objects)
    require(object.score.value_or(0) >= 0 && object.score.value_or(0) <= 1, "a confidence is from 0 to 1");

  const std::string name = text.substr(0, 40);
  require(Pattern{escape_pattern(name)}.match(name).has_value(), "an escaped name matches itself");
  std::ignore = Pattern{name}.match("train/a_1/b.c.jpg");
  return 0;
} catch (const Error&) {
  return 0;
}
