#include "augmill/inspect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <tuple>
#include <unordered_map>

#include "augmill/error.hpp"
#include "dataset/names.hpp"
#include "dataset/open.hpp"
#include "dataset/pairing.hpp"
#include "device/whole_images.hpp"
#include "inspect/charts.hpp"
#include "inspect/examine.hpp"
#include "pipeline/split.hpp"
#include "preview/sheet.hpp"
#include "util/machine.hpp"
#include "util/parallel.hpp"

namespace augmill {
namespace {

class Inspector {
 public:
  Inspector(const Dataset& dataset, const Input& input, const Recipe& recipe, const InspectOptions& options)
      : dataset_(dataset), input_(input), recipe_(recipe), options_(options), hashes_(dataset.samples.size()) {}

  Inspection run() && {
    result_.format = dataset_.info.format;
    examine_all();
    if (options_.stop.stop_requested()) return {.finished = false, .format = result_.format};

    result_.images = std::ssize(dataset_.samples);
    result_.notices = dataset_.notices;
    report_unused_files();
    report_leaks();
    report_warnings();
    std::ranges::sort(result_.problems, {},
                      [](const Problem& one) { return std::tie(one.input, one.kind, one.message); });
    if (!options_.chart.empty() && !distributions_.image_sizes.empty())
      result_.chart = encode_image(draw_charts(result_, distributions_, dataset_.info.kind != LabelKind::objects),
                                   preview::options_for_sheet(options_.chart), {});
    return std::move(result_);
  }

 private:
  // The images that earned one warning.
  struct Warned {
    std::int64_t count = 0;
    std::size_t first = 0;
  };

  void examine_all() {
    const GroupLimits limits = group_limits();
    const std::size_t count = dataset_.samples.size();
    const std::size_t jobs = std::min<std::size_t>(options_.jobs > 0 ? options_.jobs : usable_cpus(limits), count);
    MemoryBudget memory{usable_memory(limits) / 2};
    std::atomic<std::size_t> next = 0;
    std::atomic<std::int64_t> done = 0;
    std::mutex mutex;
    const auto work = [&](int /*worker*/) {
      for (std::size_t index = next++; index < count && !options_.stop.stop_requested(); index = next++, ++done) {
        Findings found = examine(dataset_, dataset_.samples[index], input_, recipe_, options_.max_pixels, memory);
        const std::scoped_lock lock{mutex};
        add(index, std::move(found));
      }
    };
    const auto tick = [&] {
      if (options_.on_progress) options_.on_progress({.total = std::ssize(dataset_.samples), .written = done});
    };
    run_workers(static_cast<int>(jobs), work, [&] { next = count; }, tick);
  }

  void add(std::size_t index, Findings found) {
    SplitContents& split = result_.splits[std::string{name_of(dataset_.samples[index].split)}];
    ++split.images;
    split.objects += std::ssize(found.boxes);
    for (const auto& [name, count] : found.classes) split.classes[name] += count;
    for (const Box& box : found.boxes) distributions_.add(box);
    if (found.size) ++distributions_.image_sizes[{found.size->width, found.size->height}];
    hashes_[index] = found.hash;
    std::ranges::move(found.problems, std::back_inserter(result_.problems));
    for (const std::string& warning : found.warnings) {
      Warned& warned = warned_[warning];
      warned.first = warned.count++ == 0 ? index : std::min(warned.first, index);
    }
  }

  void report_unused_files() {
    result_.warnings = dataset_.warnings;
    if (!dataset_.info.legend_warning.empty()) result_.warnings.push_back(dataset_.info.legend_warning);
    for (const UnusedFiles& unused : dataset_.unused) {
      if (unused.fault.empty()) continue;
      std::erase(result_.warnings, unused.message);
      for (const std::string& name : unused.names) result_.problems.push_back({name, "unpaired_label", unused.fault});
    }
  }

  // Each image is compared with the first of its kind in the order of the splits, so the held-out one is named.
  void report_leaks() {
    std::vector<const Sample*> samples;
    samples.reserve(dataset_.samples.size());
    for (const Sample& sample : dataset_.samples) samples.push_back(&sample);
    std::ranges::stable_sort(samples, {}, &Sample::split);

    std::unordered_map<std::uint64_t, const Sample*> by_bytes;
    std::unordered_map<std::string_view, const Sample*> by_source;
    for (const Sample* sample : samples) {
      const auto& hash = hashes_[sample - dataset_.samples.data()];
      const std::string_view source = roboflow_source(sample->name);
      const Sample* twin = hash ? by_bytes.try_emplace(*hash, sample).first->second : sample;
      const Sample* sibling = source.empty() ? sample : by_source.try_emplace(source, sample).first->second;
      const auto report = [&](const char* kind, const char* relation, const Sample& other) {
        result_.problems.push_back({sample->name, kind,
                                    fmt::format("is in {}, and {} {} in {}", name_of(sample->split), relation,
                                                other.name, name_of(other.split))});
      };
      if (twin->split != sample->split)
        report("duplicate", "has the same bytes as", *twin);
      else if (sibling->split != sample->split)
        report("same_source", "is Roboflow's copy of the same image as", *sibling);
    }
  }

  void report_warnings() {
    if (const DatasetInfo& info = dataset_.info;
        info.format.starts_with("yolo") && info.kind == LabelKind::objects && !info.lists_categories)
      result_.warnings.emplace_back("no data.yaml or list of names was found, so the classes go by their numbers");
    for (const auto& [warning, warned] : warned_)
      result_.warnings.push_back(fmt::format("{}{}: {}", dataset_.samples[warned.first].name,
                                             warned.count > 1 ? fmt::format(" and {} more", warned.count - 1) : "",
                                             warning));
  }

  const Dataset& dataset_;
  const Input& input_;
  const Recipe& recipe_;
  const InspectOptions& options_;
  std::vector<std::optional<std::uint64_t>> hashes_;
  std::map<std::string, Warned> warned_;
  Distributions distributions_;
  Inspection result_;
};

// The message starts with the file at fault, and perhaps its line.
Inspection unopened(const Input& input, const char* kind, const std::string& message) {
  std::string file = message.substr(0, message.find(": "));
  if (const auto end = file.find_last_not_of("0123456789"); end != std::string::npos && file[end] == ':')
    file.resize(end);
  const std::string root = (is_folder(input.path) ? input.path : input.path.parent_path()) / "";
  if (file.starts_with(root)) file.erase(0, root.size());
  return {.format = "unknown", .problems = {{file, kind, message}}};
}

}  // namespace

Inspection inspect(const Input& input, const InspectOptions& options) {
  if (options.jobs < 0) throw UsageError{"jobs cannot be negative"};
  if (options.max_pixels < 1 || options.max_pixels > highest_max_pixels)
    throw UsageError{fmt::format("the limit on pixels must be from 1 to {}", highest_max_pixels)};
  if (!options.chart.empty()) preview::options_for_sheet(options.chart);

  Recipe recipe = parse_recipe(R"({"version": 2})", "inspect");
  recipe.input = options.read;
  recipe.require_class_names = false;  // Their objects are counted all the same.
  Dataset dataset;
  try {
    dataset = open_dataset(input, recipe, {.requires_labels = false, .blames_dataset = true});
  } catch (const AmbiguousPairing& error) {
    return unopened(input, "unpaired_label", error.what());
  } catch (const InputError& error) {
    return unopened(input, "malformed_label", error.what());
  }
  if (!options.chart.empty()) preview::refuse_input_as_sheet(options.chart, input, dataset);
  return Inspector{dataset, input, recipe, options}.run();
}

std::vector<std::pair<std::string, std::int64_t>> class_totals(const Inspection& inspection) {
  std::map<std::string, std::int64_t> sums;
  for (const auto& [split_name, split] : inspection.splits)
    for (const auto& [name, count] : split.classes) sums[name] += count;
  std::vector<std::pair<std::string, std::int64_t>> totals{sums.begin(), sums.end()};
  std::ranges::stable_sort(totals, std::greater{}, &std::pair<std::string, std::int64_t>::second);
  return totals;
}

}  // namespace augmill
