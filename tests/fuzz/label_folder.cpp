// A folder of label files, which is opened as a run would: a data.yaml, Darknet's lists and obj.data, lists of classes,
// image sets, and the account of what is left over. In the input, each file is a line ">NAME" and then its text.

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "../unit/memory_source.hpp"
#include "augmill/error.hpp"
#include "dataset/csv/rows.hpp"
#include "dataset/open.hpp"
#include "fuzz.hpp"
#include "util/paths.hpp"

using namespace augmill;

namespace {

MemorySource::Files files_in(std::string_view text) {
  MemorySource::Files files{{"images/a.jpg", ""}, {"obj_train_data/b.jpg", ""}, {"obj_valid_data/c.jpg", ""}};
  while (text.starts_with('>')) {
    const std::size_t start = std::min(text.find('\n'), text.size());
    const std::size_t end = std::min(text.find("\n>", start), text.size());
    if (const auto name = text.substr(1, start - 1); stays_inside(name) && name.size() < 256)
      files[std::string{name}] = start < end ? text.substr(start + 1, end - start - 1) : "";
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return files;
}

void write_csv_rows(const Dataset& dataset, const Sample& sample, Annotations annotations) {
  const CsvRowMaker maker{{.info = dataset.info, .format = "csv"}};
  annotations.classes = sample.classes;
  for (Object& object : annotations.objects) object.changed = true;
  for (auto& cells : maker.rows_of({sample, "a.jpg", {{64, 48}}}, annotations)) {
    cells[maker.source().columns.file] = "a.jpg";
    const std::vector<CsvRow> again = parse_own_csv(format_csv_row(cells), "a.csv");
    require(again.size() == 1 && again.front().cells == cells, "a row reads back as itself");
  }
}

void read_all(const MemorySource::Files& files, const char* format) try {
  const Dataset dataset = open_dataset({.path = "/in/memory", .format = format}, std::make_unique<MemorySource>(files),
                                       {.lists_problems = true});
  require(std::ranges::is_sorted(dataset.samples, {}, &Sample::name), "samples are sorted");
  for (const Sample& sample : dataset.samples) {
    require(sample.layout_length <= sample.name.size(), "the layout is a part of the name");
    require(sample.pairs.size() == dataset.info.pairs.size(), "each sample has each pair");
    Annotations annotations = dataset.reader->read(sample, {.stored = {64, 48}});
    if (dataset.info.format == "csv") write_csv_rows(dataset, sample, std::move(annotations));
  }
} catch (const UsageError&) {
  return;
} catch (const InputError&) {
  return;
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const MemorySource::Files files = files_in(as_text({data, size}));
  for (const char* format : {"yolo", "auto"}) read_all(files, format);
  return 0;
}
