#include "augmill/loader.hpp"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <iterator>

#include "arrays.hpp"
#include "augmill/sequence.hpp"
#include "bindings.hpp"

namespace augmill::python {
namespace {

// Each NumPy array takes microseconds to make, so the objects of all images share one set of arrays.
nb::dict to_columns(std::vector<BatchItem> items, std::size_t keypoints) {
  std::vector<LabelledObject> objects;
  nb::list names, copies, tiles, sizes, object_counts, classes, weights, masks, object_masks, pairs;
  for (BatchItem& item : items) {
    names.append(to_text(item.name));
    copies.append(item.copy);
    if (const auto& tile = item.tile)
      tiles.append(nb::make_tuple(tile->x, tile->y, tile->br().x, tile->br().y));
    else
      tiles.append(nb::none());
    sizes.append(nb::make_tuple(item.size.width, item.size.height));
    object_counts.append(item.labels.objects.size());
    std::ranges::move(item.labels.objects, std::back_inserter(objects));
    classes.append(item.labels.classes);
    weights.append(item.labels.weights);
    masks.append(to_numpy(item.labels.mask));
    object_masks.append(to_numpy(item.object_masks));
    nb::dict images;
    for (const auto& [name, image] : item.pairs) images[to_text(name)] = to_numpy(image);
    pairs.append(images);
  }
  nb::dict columns;
  columns["names"] = names;
  columns["copies"] = copies;
  columns["tiles"] = tiles;
  columns["sizes"] = sizes;
  columns["objects"] = to_arrays(objects, keypoints);
  columns["object_counts"] = object_counts;
  columns["classes"] = classes;
  columns["weights"] = weights;
  columns["masks"] = masks;
  columns["object_masks"] = object_masks;
  columns["pairs"] = pairs;
  return columns;
}

nb::object next_batch(Epoch& epoch, std::size_t keypoints) {
  wait_until([&](auto time) { return epoch.wait_for(time); });
  std::optional<Batch> batch = [&] {
    const GilRelease released;
    return epoch.next();
  }();
  if (!batch) return nb::none();

  nb::list skipped;
  for (const Failure& failure : batch->skipped)
    skipped.append(nb::make_tuple(to_text(failure.input), to_text(failure.error)));
  nb::dict columns = to_columns(std::move(batch->items), keypoints);
  columns["images"] = to_numpy(batch->images);
  columns["skipped"] = skipped;
  columns["warnings"] = to_texts(batch->warnings);
  return columns;
}

template <class Source>
Loader make_loader(const Recipe& recipe, const Source& source, LoaderOptions options) {
  return interruptibly([&](const std::stop_token& stop) {
    options.stop = stop;
    return Loader{recipe, source, options};
  });
}

Epoch select_images(const Loader& loader, const std::vector<std::int64_t>& indexes, int epoch) {
  return loader.select(indexes, epoch);
}

nb::dict read_all_labels(const Loader& loader) {
  return to_columns(interruptibly([&](const std::stop_token& stop) { return loader.read_labels(stop); }),
                    loader.keypoints());
}

}  // namespace

void bind_loader(nb::module_& module) {
  nb::enum_<ObjectMasks>(module, "ObjectMasks")
      .value("none", ObjectMasks::none)
      .value("binary", ObjectMasks::binary)
      .value("index", ObjectMasks::index);
  nb::enum_<Loader::Task>(module, "Task")
      .value("none", Loader::Task::none)
      .value("one_class", Loader::Task::one_class)
      .value("several_classes", Loader::Task::several_classes)
      .value("objects", Loader::Task::objects)
      .value("masks", Loader::Task::masks);

  nb::class_<LoaderOptions>(module, "LoaderOptions")
      .def(nb::init())
      .def_rw("split", &LoaderOptions::split)
      .def_rw("batch_size", &LoaderOptions::batch_size)
      .def_rw("shuffle", &LoaderOptions::shuffle)
      .def_rw("drop_last", &LoaderOptions::drop_last)
      .def_rw("skip_damaged", &LoaderOptions::skip_damaged)
      .def_rw("jobs", &LoaderOptions::jobs)
      .def_rw("prefetch", &LoaderOptions::prefetch)
      .def_rw("cache", &LoaderOptions::cache)
      .def_rw("max_pixels", &LoaderOptions::max_pixels)
      .def_rw("mask_stride", &LoaderOptions::mask_stride)
      .def_rw("crowds", &LoaderOptions::crowds)
      .def_rw("object_masks", &LoaderOptions::object_masks);

  nb::class_<Epoch>(module, "Epoch").def("next", &next_batch);
  nb::class_<Loader>(module, "Loader")
      .def(nb::new_(&make_loader<Input>))
      .def(nb::new_(&make_loader<SampleSequence>))
      .def("for_rank", &Loader::for_rank)
      .def("epoch", &Loader::epoch, nb::call_guard<GilRelease>())
      .def("select", &select_images, nb::call_guard<GilRelease>())
      .def("read_labels", &read_all_labels)
      .def_prop_ro("images", &Loader::images)
      .def_prop_ro("batches", &Loader::batches)
      .def_prop_ro("total_images", &Loader::total_images)
      .def_prop_ro("dataset_hash", &Loader::dataset_hash)
      .def_prop_ro("recipe_hash", &Loader::recipe_hash)
      .def_prop_ro("keypoints", &Loader::keypoints)
      .def_prop_ro("task", &Loader::task)
      .def_prop_ro("classes", [](const Loader& loader) { return to_texts(loader.classes()); })
      .def_prop_ro("warnings", [](const Loader& loader) { return to_texts(loader.warnings()); });
}

}  // namespace augmill::python
