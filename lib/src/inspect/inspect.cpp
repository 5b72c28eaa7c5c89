#include "augmill/inspect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <tuple>

#include "augmill/error.hpp"
#include "dataset/formats.hpp"
#include "dataset/open.hpp"
#include "device/whole_images.hpp"
#include "inspect/charts.hpp"
#include "inspect/class_findings.hpp"
#include "inspect/html_report.hpp"
#include "pipeline/findings.hpp"
#include "pipeline/joined_inputs.hpp"
#include "preview/sheet.hpp"
#include "util/machine.hpp"

namespace augmill {
namespace {

class Inspector {
 public:
  Inspector(const SampleReader& reader, std::vector<SampleFacts> facts, const InspectOptions& options)
      : reader_(reader), dataset_(reader.dataset), facts_(std::move(facts)), options_(options) {}

  Inspection run(int jobs) && {
    result_.joined = describe_join(dataset_, facts_);
    const auto has_own_format = [&](const Join::Dataset& one) { return one.format != result_.joined.inputs[0].format; };
    result_.format = std::ranges::any_of(result_.joined.inputs, has_own_format) ? "mixed" : dataset_.info.format;
    for (std::size_t index = 0; index < facts_.size(); ++index) add(index);
    result_.images = std::ssize(dataset_.samples);
    result_.notices = dataset_.notices;
    report_unused_files();
    std::vector<Finding> findings = find_image_problems(dataset_, facts_, jobs);
    std::ranges::move(find_class_problems(dataset_, facts_), std::back_inserter(findings));
    for (const Finding& finding : findings) report(finding);
    report_warnings();
    for (auto* list : {&result_.problems, &result_.notes})
      std::ranges::sort(*list, {}, [](const Problem& one) { return std::tie(one.input, one.kind, one.message); });
    if (!options_.chart.empty()) draw(jobs);
    return std::move(result_);
  }

 private:
  // The images that have one warning.
  struct Warned {
    std::int64_t count = 0;
    std::size_t first = 0;
  };

  void draw(int jobs) {
    if (const auto format = preview::options_for_sheet(options_.chart); !format)
      result_.chart = html_report(result_, distributions_, reader_, facts_, {jobs, options_.stop});
    else if (!distributions_.image_sizes.empty())
      result_.chart =
          encode_image(draw_charts(result_, distributions_, dataset_.info.kind != LabelKind::objects), *format, {});
  }

  void add(std::size_t index) {
    const Sample& sample = dataset_.samples[index];
    const SampleFacts& facts = facts_[index];
    SplitContents& split = result_.splits[std::string{name_of(sample.split)}];
    ++split.images;
    split.objects += std::ssize(facts.boxes);
    for (const auto& [category, count] : facts.counts) split.classes[category.second] += count;
    for (const Box& box : facts.boxes) distributions_.add(box);
    if (facts.size && facts.quality) ++distributions_.image_sizes[{facts.size->width, facts.size->height}];
    for (const std::string& warning : facts.warnings)
      ++warned_.try_emplace(warning, Warned{0, index}).first->second.count;
  }

  void report_unused_files() {
    result_.warnings = dataset_.warnings;
    if (dataset_.info.class_doubt) result_.warnings.push_back(to_string(*dataset_.info.class_doubt));
    std::vector<Diagnostic> problems = dataset_.problems;
    if (const auto& doubt = dataset_.info.legend->doubt)
      problems.emplace_back(*doubt).kind = DiagnosticKind::unnamed_class;
    for (Diagnostic& problem : problems) {
      const std::string file = problem.line > 0 ? problem.file : std::exchange(problem.file, {});  // A line needs it.
      result_.problems.push_back({file, std::string{name_of(problem.kind)}, to_string(problem)});
    }
  }

  void report(const Finding& finding) {
    (finding.is_note ? result_.notes : result_.problems)
        .push_back({dataset_.samples[finding.sample].name, std::string{name_of(finding.kind)}, finding.message,
                    finding.other ? dataset_.samples[*finding.other].name : ""});
  }

  void report_warnings() {
    if (const DatasetInfo& info = dataset_.info; dataset_.parts.empty() && find_format(info.format)->ids_are_indices &&
                                                 info.kind == LabelKind::objects && !info.lists_categories)
      result_.warnings.emplace_back(
          "no data.yaml or list of class names was found, so the classes are named by their numbers");
    for (const auto& [warning, warned] : warned_)
      result_.warnings.push_back(fmt::format("{}{}: {}", dataset_.samples[warned.first].name,
                                             warned.count > 1 ? fmt::format(" and {} more", warned.count - 1) : "",
                                             warning));
  }

  const SampleReader& reader_;
  const Dataset& dataset_;
  std::vector<SampleFacts> facts_;
  const InspectOptions& options_;
  std::map<std::string, Warned> warned_;
  Distributions distributions_;
  Inspection result_;
};

// For an error in a file that the whole dataset depends on.
Inspection unopened(const Input& input, const Error& error) {
  const Diagnostic problem = error.about(input.path.filename().native());
  const DiagnosticKind kind = problem.kind == DiagnosticKind::other ? DiagnosticKind::malformed_label : problem.kind;
  return {.format = "unknown", .problems = {{problem.file, std::string{name_of(kind)}, error.what()}}};
}

}  // namespace

Inspection inspect(const Input& input, const InspectOptions& options) {
  if (options.jobs < 0) throw UsageError{"jobs cannot be negative"};
  if (options.max_pixels < 1 || options.max_pixels > highest_max_pixels)
    throw UsageError{fmt::format("the pixel limit must be from 1 to {}", highest_max_pixels)};
  if (!options.chart.empty()) preview::options_for_sheet(options.chart);

  Recipe recipe;
  recipe.input = options.read;
  recipe.require_class_names = false;  // Their objects are counted all the same.
  Dataset dataset;
  try {
    dataset = open_dataset(
        input, {.array_layout = recipe.input.layout, .requires_class_names = false, .lists_problems = true});
  } catch (const InputError& error) {
    return unopened(input, error);
  }
  if (!options.chart.empty()) preview::refuse_input_as_sheet(options.chart, input, dataset);
  const SampleReader reader{recipe, input, std::move(dataset), options.max_pixels};
  const auto report_progress = [&](std::int64_t done) {
    if (options.on_progress) options.on_progress({.total = std::ssize(reader.dataset.samples), .written = done});
  };
  const int jobs = options.jobs > 0 ? options.jobs : usable_cpus(group_limits());
  try {
    return Inspector{reader, scan(reader, {.problems = true}, {jobs, options.stop, report_progress}), options}.run(
        jobs);
  } catch (const Interrupted&) {
    return {.finished = false, .format = std::string{reader.dataset.info.format}};
  }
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
