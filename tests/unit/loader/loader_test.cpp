// The loader's threads. ThreadSanitizer runs these tests, since it cannot run those of the Python module.

#include "augmill/loader.hpp"

#include <atomic>
#include <condition_variable>
#include <filesystem>
#include <future>
#include <latch>
#include <mutex>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

#include "augmill/sequence.hpp"
#include "catch.hpp"

namespace augmill {
namespace {

// With a mosaic, the threads also share the samples that they load as partners.
Loader shapes_loader(int jobs) {
  const Recipe recipe = parse_recipe(R"({"seed": 3, "pipeline": [
    {"op": "mosaic", "width": 64, "height": 48, "p": 0.5},
    {"op": "resize", "width": 32, "height": 24}, {"op": "flip", "p": 0.5}]})");
  return Loader{recipe, {.path = AUGMILL_SOURCE_DIR "/samples/shapes/data.yaml"}, {.batch_size = 3, .jobs = jobs}};
}

struct EpochContents {
  std::vector<std::string> names;
  std::vector<unsigned char> pixels;
  bool operator==(const EpochContents&) const = default;
};

EpochContents contents_of(Epoch epoch) {
  EpochContents contents;
  while (const auto batch = epoch.next()) {
    for (const BatchItem& item : batch->items) contents.names.push_back(item.name);
    const cv::Mat& images = batch->images;
    contents.pixels.insert(contents.pixels.end(), images.data, images.data + images.total() * images.elemSize());
  }
  return contents;
}

TEST_CASE("Epochs that run at once on several threads equal those of one thread") {
  const Loader alone = shapes_loader(1), shared = shapes_loader(4);
  auto other = std::async(std::launch::async, [&] { return contents_of(shared.epoch(1)); });
  const EpochContents first = contents_of(shared.epoch(0)), second = other.get();
  REQUIRE(shared.batches() > 1);
  CHECK(std::ssize(first.names) == shared.images());
  CHECK(first == contents_of(alone.epoch(0)));
  CHECK(second == contents_of(alone.epoch(1)));
  CHECK(first != second);
}

TEST_CASE("An epoch may be dropped early, and may outlive its loader") {
  const Loader loader = shapes_loader(4);
  static_cast<void>(loader.epoch(0));
  CHECK(loader.epoch(1).next().has_value());
  Epoch orphan = shapes_loader(4).epoch(2);
  const EpochContents orphaned = contents_of(std::move(orphan));
  CHECK(orphaned == contents_of(loader.epoch(2)));
}

TEST_CASE("Dropping an epoch ends the waits of a sequence, and another epoch asks again") {
  const std::filesystem::path file =
      *std::filesystem::directory_iterator{AUGMILL_SOURCE_DIR "/samples/shapes/images/train"};
  std::atomic<int> calls = 0;
  std::latch both_wait{2};
  const auto get = [&](std::size_t index, const std::stop_token& stop) -> std::optional<GivenSample> {
    if (calls++ >= 2) return GivenSample{.image = {.path = file}, .classes = {static_cast<int>(index)}};
    std::mutex mutex;
    std::unique_lock lock{mutex};
    both_wait.count_down();
    std::condition_variable_any{}.wait(lock, stop, [] { return false; });
    return std::nullopt;
  };
  const Loader loader{Recipe{},
                      SampleSequence{.size = 3, .get = get, .task = Loader::Task::one_class, .is_constant = false},
                      {.shuffle = false, .jobs = 1}};
  Epoch kept = loader.epoch(0);
  {
    const Epoch dropped = loader.epoch(1);
    both_wait.wait();
  }
  const Batch batch = kept.next().value();
  REQUIRE(batch.items.size() == 3);
  for (int index = 0; index < 3; ++index) CHECK(batch.items[index].labels.classes == std::vector{index});
}

}  // namespace
}  // namespace augmill
