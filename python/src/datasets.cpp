#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <iterator>

#include "arrays.hpp"
#include "augmill/loader.hpp"
#include "augmill/report.hpp"
#include "bindings.hpp"

namespace augmill::python {
namespace {

// Each NumPy array takes microseconds to make, so the objects of all images share one set of arrays.
nb::dict to_columns(std::vector<BatchItem> items) {
  Labels all;
  nb::list names, copies, tiles, object_counts, classes, weights, masks, pairs;
  for (BatchItem& item : items) {
    names.append(to_text(item.name));
    copies.append(item.copy);
    if (const auto& tile = item.tile)
      tiles.append(nb::make_tuple(tile->x, tile->y, tile->br().x, tile->br().y));
    else
      tiles.append(nb::none());
    object_counts.append(item.labels.objects.size());
    std::ranges::move(item.labels.objects, std::back_inserter(all.objects));
    classes.append(item.labels.classes);
    weights.append(item.labels.weights);
    masks.append(to_numpy(item.labels.mask));
    nb::dict images;
    for (const auto& [name, image] : item.pairs) images[to_text(name)] = to_numpy(image);
    pairs.append(images);
  }
  nb::dict columns = to_dict(all);
  columns["names"] = names;
  columns["copies"] = copies;
  columns["tiles"] = tiles;
  columns["object_counts"] = object_counts;
  columns["classes"] = classes;
  columns["weights"] = weights;
  columns["masks"] = masks;
  columns["pairs"] = pairs;
  return columns;
}

nb::object next_batch(Epoch& epoch) {
  wait_until([&](auto time) { return epoch.wait_for(time); });
  std::optional<Batch> batch = [&] {
    const GilRelease released;
    return epoch.next();
  }();
  if (!batch) return nb::none();

  nb::list skipped;
  for (const Failure& failure : batch->skipped)
    skipped.append(nb::make_tuple(to_text(failure.input), to_text(failure.error)));
  return nb::make_tuple(to_numpy(batch->images), to_columns(std::move(batch->items)), skipped,
                        to_texts(batch->warnings));
}

Loader make_loader(const Recipe& recipe, const Input& input, LoaderOptions options) {
  return interruptibly([&](const std::stop_token& stop) {
    options.stop = stop;
    return Loader{recipe, input, options};
  });
}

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
      .def("add_pair", [](Input& input, const std::string& name, const std::filesystem::path& folder, bool nearest) {
        input.pairs.push_back({name, folder, nearest});
      });

  nb::class_<LoaderOptions>(module, "LoaderOptions")
      .def(nb::init())
      .def_rw("split", &LoaderOptions::split)
      .def_rw("batch_size", &LoaderOptions::batch_size)
      .def_rw("shuffle", &LoaderOptions::shuffle)
      .def_rw("rank", &LoaderOptions::rank)
      .def_rw("world_size", &LoaderOptions::world_size)
      .def_rw("drop_last", &LoaderOptions::drop_last)
      .def_rw("skip_damaged", &LoaderOptions::skip_damaged)
      .def_rw("jobs", &LoaderOptions::jobs)
      .def_rw("prefetch", &LoaderOptions::prefetch)
      .def_rw("cache", &LoaderOptions::cache)
      .def_rw("local_world_size", &LoaderOptions::local_world_size)
      .def_rw("max_pixels", &LoaderOptions::max_pixels);

  nb::class_<RunOptions>(module, "RunOptions")
      .def(nb::init())
      .def_rw("to", &RunOptions::to)
      .def_rw("jobs", &RunOptions::jobs)
      .def_rw("overwrite", &RunOptions::overwrite)
      .def_rw("prune", &RunOptions::prune)
      .def_rw("dry_run", &RunOptions::dry_run)
      .def_rw("fail_fast", &RunOptions::fail_fast)
      .def_rw("max_pixels", &RunOptions::max_pixels)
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

  nb::class_<Epoch>(module, "Epoch").def("next", &next_batch);
  nb::class_<Loader>(module, "Loader")
      .def(nb::new_(&make_loader))
      .def("epoch", &Loader::epoch, nb::call_guard<GilRelease>())
      .def_prop_ro("images", &Loader::images)
      .def_prop_ro("batches", &Loader::batches)
      .def_prop_ro("classes", [](const Loader& loader) { return to_texts(loader.classes()); })
      .def_prop_ro("warnings", [](const Loader& loader) { return to_texts(loader.warnings()); })
      .def_prop_ro("task", [](const Loader& loader) {
        constexpr std::array names{"none", "one_class", "several_classes", "objects", "masks"};
        return names.at(static_cast<std::size_t>(loader.task()));
      });
}

}  // namespace augmill::python
