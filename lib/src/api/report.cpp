#include "augmill/report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/join.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

template <class Number>
std::string json_object(const std::map<std::string, Number>& numbers) {
  const auto member = [](const auto& entry) { return fmt::format("{}: {}", json_string(entry.first), entry.second); };
  return '{' + join(numbers, ", ", member) + '}';
}

std::string json_split(const std::pair<const std::string, SplitSummary>& entry) {
  const auto json_class = [](const auto& one) {
    return fmt::format(R"({}: {{"before": {}, "after": {}}})", json_string(one.first), one.second.before,
                       one.second.after);
  };
  return fmt::format(R"({}: {{"inputs": {}, "outputs": {}, "classes": {{{}}}}})", json_string(entry.first),
                     entry.second.inputs, entry.second.outputs, join(entry.second.classes, ", ", json_class));
}

std::string json_join(const Join& joined) {
  if (joined.inputs.empty()) return {};
  const auto json_input = [](const Join::Dataset& one) {
    return fmt::format(R"({{"name": {}, "format": {}, "images": {}}})", json_string(one.name), json_string(one.format),
                       one.images);
  };
  const auto json_class = [](const Join::Class& one) {
    return fmt::format(R"({{"name": {}, "inputs": [{}]}})", json_string(one.name), join(one.inputs, ", ", json_string));
  };
  return fmt::format(R"(, "joined": {{"inputs": [{}], "classes": [{}]}})", join(joined.inputs, ", ", json_input),
                     join(joined.classes, ", ", json_class));
}

}  // namespace

std::string summary_json(Report report) {
  const Summary& summary = report.summary;
  std::ranges::sort(report.failures, {}, &Failure::input);
  const auto failure = [](const Failure& one) {
    return fmt::format(R"({{"input": {}, "error": {}}})", json_string(one.input), json_string(one.error));
  };
  return fmt::format(
      R"({{"finished": {}, "dry_run": {}, "inputs": {}, "failed_inputs": {}, "outputs": {}, "written": {}, )"
      R"("skipped": {}, "failed": {}, "stale": {}, "edited": {}, "pruned": {}, "jobs": {}, "seconds": {}, )"
      R"("stage_seconds": {}, )"
      R"("on_device": {}, "on_cpu": {}, "objects": {}, "splits": {{{}}}, "left_out": {}, )"
      R"("failures": [{}], "warnings": [{}]{}}})",
      summary.finished, report.dry_run, summary.inputs, summary.failed_inputs, summary.outputs.total,
      summary.outputs.written, summary.outputs.skipped, summary.outputs.failed, summary.stale, summary.edited,
      summary.pruned, summary.jobs, summary.seconds, json_object(summary.stage_seconds), json_object(summary.on_device),
      json_object(summary.on_cpu), json_object(summary.objects), join(summary.splits, ", ", json_split),
      json_object(summary.left_out), join(report.failures, ", ", failure), join(report.warnings, ", ", json_string),
      json_join(summary.joined));
}

std::string inspection_json(const Inspection& inspection) {
  const auto count = [](const auto& entry) { return fmt::format("{}: {}", json_string(entry.first), entry.second); };
  const auto split = [&](const auto& entry) {
    return fmt::format(R"({}: {{"images": {}, "objects": {}, "classes": {{{}}}}})", json_string(entry.first),
                       entry.second.images, entry.second.objects, join(entry.second.classes, ", ", count));
  };
  const auto problem = [](const Problem& one) {
    return fmt::format(R"({{"input": {}, "kind": {}, "message": {}{}}})", json_string(one.input), json_string(one.kind),
                       json_string(one.message), one.other.empty() ? "" : R"(, "other": )" + json_string(one.other));
  };
  return fmt::format(
      R"({{"format": {}, "images": {}, "splits": {{{}}}, "problems": [{}], "notes": [{}], "warnings": [{}]{}}})",
      json_string(inspection.format), inspection.images, join(inspection.splits, ", ", split),
      join(inspection.problems, ", ", problem), join(inspection.notes, ", ", problem),
      join(inspection.warnings, ", ", json_string), json_join(inspection.joined));
}

}  // namespace augmill
