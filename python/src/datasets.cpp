#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "augmill/report.hpp"
#include "bindings.hpp"

namespace augmill::python {
namespace {

std::string run_to_json(const Recipe& recipe, const Input& input, const std::filesystem::path& output,
                        RunOptions options, const std::string& device) {
  return interruptibly([&](const std::stop_token& stop) {
    Report report{.dry_run = options.dry_run};
    RunOptions own = options;
    own.stop = stop;
    own.device = Device{device};
    own.on_failure = [&](const Failure& failure) { report.failures.push_back(failure); };
    own.on_warning = [&](const std::string& warning) { report.warnings.push_back(warning); };
    report.summary = run(recipe, input, output, own);
    return summary_json(std::move(report));
  });
}

std::string inspect_to_json(const Input& input, int jobs, std::int64_t max_pixels) {
  return interruptibly([&](const std::stop_token& stop) {
    return inspection_json(inspect(input, {.jobs = jobs, .max_pixels = max_pixels, .stop = stop}));
  });
}

void bind_options(nb::module_& module) {
  nb::class_<Input>(module, "Input")
      .def(nb::init())
      .def_rw("path", &Input::path)
      .def_rw("labels", &Input::format)
      .def_rw("images", &Input::images)
      .def_rw("ignore", &Input::ignore)
      .def_rw("ignore_columns", &Input::ignore_columns)
      .def_rw("box_format", &Input::box_format)
      .def_rw("group_column", &Input::group_column)
      .def_rw("annotations", &Input::annotations)
      .def_rw("masks", &Input::masks)
      .def_rw("file_column", &Input::file_column)
      .def_rw("label_column", &Input::label_column)
      .def_rw("image_suffix", &Input::image_suffix)
      .def_rw("mask_suffix", &Input::mask_suffix)
      .def_rw("labels_in_stored_frame", &Input::labels_in_stored_frame)
      .def_rw("voc_zero_based", &Input::voc_zero_based)
      .def_rw("others", &Input::others)
      .def("add_pair", [](Input& input, const std::string& name, const std::filesystem::path& folder, bool nearest) {
        input.pairs.push_back({name, folder, nearest});
      });

  nb::class_<RunOptions>(module, "RunOptions")
      .def(nb::init())
      .def_rw("to", &RunOptions::to)
      .def_rw("jobs", &RunOptions::jobs)
      .def_rw("overwrite", &RunOptions::overwrite)
      .def_rw("prune", &RunOptions::prune)
      .def_rw("dry_run", &RunOptions::dry_run)
      .def_rw("fail_fast", &RunOptions::fail_fast)
      .def_rw("max_pixels", &RunOptions::max_pixels)
      .def_rw("tar_size", &RunOptions::tar_size)
      .def_rw("max_memory", &RunOptions::max_memory)
      .def_prop_rw(
          "shard", [](const RunOptions& options) { return std::pair{options.shard.index, options.shard.count}; },
          [](RunOptions& options, std::pair<int, int> shard) { options.shard = {shard.first, shard.second}; });
}

}  // namespace

void bind_datasets(nb::module_& module) {
  bind_options(module);
  module.attr("max_pixels") = default_max_pixels;
  module.def("run", &run_to_json);
  module.def("inspect", &inspect_to_json);
}

}  // namespace augmill::python
