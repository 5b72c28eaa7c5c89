#include "batch/worker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <list>
#include <system_error>

#include "codec/sides.hpp"
#include "util/escape.hpp"
#include "util/files.hpp"
#include "util/hash.hpp"

namespace augmill {
namespace {

// Leaves a renderer in the middle of an order.
struct RunStopped {};

// An estimate from above. Decoding holds the picture, and for a progressive JPEG two bytes for each of up to four
// coefficients a pixel; a Plan holds the copies' shared start, a stage's input and output, and the encoder's.
std::int64_t memory_to_render(const Source& source, std::span<const Plan> plans) {
  std::int64_t peak = 0;
  for (const Plan& plan : plans) peak = std::max(peak, peak_pixels(plan));
  return source.stored.area() * (4 + 8) + peak * 4 * 4;
}

void require_short_name(const std::string& path) {
  if (path.size() - (path.rfind('/') + 1) > NAME_MAX)
    throw InputError{fmt::format("the name of its output would be longer than {} bytes", NAME_MAX)};
}

}  // namespace

Worker::Worker(Shop& shop, int number) : shop_(shop), number_(number), output_(shop.output) {}

Tally Worker::tally() const {
  Tally all = tally_;
  if (renderer_) all += renderer_->tally();
  return all;
}

void Worker::work(const Task& task) {
  constexpr std::size_t largest_file_kept = std::size_t{32} << 20;
  task_ = task;
  std::error_code error;
  const auto file_size = std::filesystem::file_size(item().file, error);
  const MemoryBudget::Lease lease{shop_.file_memory, error ? 0 : static_cast<std::int64_t>(file_size)};
  try {
    update();
  } catch (const RunStopped&) {
    return;
  } catch (const EnvironmentError&) {
    throw;
  } catch (const std::bad_alloc&) {
    tally_ = tally();
    renderer_.reset();  // With all the memory that it holds.
    fail_rest("there is not enough memory for it");
  } catch (const std::exception& failure) {
    fail_rest(failure.what());
  }
  if (file_.capacity() > largest_file_kept) file_ = Bytes{};
}

void Worker::update() {
  const Picture picture = load();
  std::vector<Variant> variants;
  for (int copy = task_.first_copy; copy < task_.end_copy; ++copy) {
    if (skip(picture, copy)) continue;
    try {
      const Stopwatch stopwatch{tally_, "draw"};
      variants.push_back(drawn(picture, copy));
    } catch (const InputError& error) {
      fail(copy, error.what());
    }
  }
  if (!item().augment || shop_.options.dry_run)
    for (const Variant& variant : variants) store(picture, variant, file_);
  else if (!variants.empty())
    render(picture, variants);
}

Worker::Picture Worker::load() {
  const Stopwatch stopwatch{tally_, "read"};
  read_file(item().file, file_);
  Picture picture{.source = read_header(file_, shop_.recipe.input, shop_.options.max_pixels), .hash = hash_of(file_)};
  picture.labels = shop_.dataset.labels(task_.item, picture.source);
  picture.settings_hash =
      hash_of(fmt::format("{} {}", item().augment, picture.labels ? picture.labels->hash() : 0), shop_.settings_hash);
  return picture;
}

// Skips the copy if a record vouches for it, and the files are still those of that record.
bool Worker::skip(const Picture& picture, int copy) {
  if (shop_.history.claims().empty()) return false;
  const Stopwatch stopwatch{tally_, "check"};
  const std::string path = shop_.layout.picture_path(task_.item, copy);
  const auto is_intact = [&](const StoredFile& file) { return output_.hash(file.path) == file.hash; };
  for (const Claim& claim : shop_.history.claims(path)) {
    const Record record = parse_record(shop_.journal.line(claim.line));
    const bool is_current = record.status == Status::ok && record.input == item().name && record.output == path &&
                            record.copy == copy && record.input_hash == picture.hash &&
                            record.settings_hash == picture.settings_hash;
    if (!is_current || !is_intact({path, record.output_hash}) || !std::ranges::all_of(record.label_files, is_intact))
      continue;
    if (shop_.reporter.wants_details()) shop_.reporter.detail(printable(path) + ": up to date");
    settle(copy, {Outcome::skipped, claim.line}, record.objects);
    return true;
  }
  return false;
}

Variant Worker::drawn(const Picture& picture, int copy) const {
  const Shape shape = picture.source.upright();
  Variant variant{.output = shop_.layout.picture_path(task_.item, copy),
                  .copy = copy,
                  .drawing = copy < 0 ? Drawing{.plan = {.input = shape}}
                                      : draw(shop_.recipe, item().name, copy, shape, shop_.options.max_pixels)};
  if (item().augment)
    require_writable(output_shape(variant.drawing.plan).size,
                     write_options_for(shop_.recipe, variant.output, picture.source).format);
  return variant;
}

void Worker::render(const Picture& picture, std::span<const Variant> variants) {
  std::vector<Plan> plans;
  plans.reserve(variants.size());
  for (const Variant& variant : variants) plans.push_back(variant.drawing.plan);
  const Order order{.source = picture.source,
                    .plans = plans,
                    .output = write_options_for(shop_.recipe, variants.front().output, picture.source),
                    .exact = shop_.recipe.exact,
                    .explain = shop_.reporter.wants_details()};

  const MemoryBudget::Lease lease{shop_.pixel_memory, memory_to_render(picture.source, plans)};
  if (shop_.stop.stop_requested()) return;
  if (!renderer_) renderer_ = make_renderer(shop_.options.device, number_);
  renderer_->render(order, [&](const Rendered& rendered) {
    if (shop_.stop.stop_requested()) throw RunStopped{};
    const Variant& variant = variants[rendered.plan];
    if (!rendered.error.empty()) {
      fail(variant.copy, rendered.error);
      return;
    }
    store(picture, variant, rendered.bytes);
    if (order.explain)
      shop_.reporter.detail(fmt::format("{}\n  drawn: {}\n  ran:   {}", printable(variant.output),
                                        describe(variant.drawing.plan), rendered.explanation));
  });
}

void Worker::store(const Picture& picture, const Variant& variant, ByteView bytes) {
  LabelOutput labels;
  try {
    if (picture.labels) {
      const Stopwatch stopwatch{tally_, "labels"};
      labels = picture.labels->follow(variant);
    }
    require_short_name(variant.output);
    for (const OutputFile& file : labels.files) require_short_name(file.path);
  } catch (const InputError& error) {
    fail(variant.copy, error.what());
    return;
  }
  for (const std::string& warning : labels.warnings) shop_.reporter.gather(warning, item().name);
  if (shop_.options.dry_run) {
    if (shop_.reporter.wants_details())
      shop_.reporter.detail(
          fmt::format("{}: would be written\n  drawn: {}", printable(variant.output), describe(variant.drawing.plan)));
    settle(variant.copy, {Outcome::written}, labels.objects);
    return;
  }

  const Stopwatch stopwatch{tally_, "write"};
  Record record{.input = item().name,
                .output = variant.output,
                .copy = variant.copy,
                .size = output_shape(variant.drawing.plan).size,
                .input_shape = picture.source.upright(),
                .input_hash = picture.hash,
                .settings_hash = picture.settings_hash,
                .output_hash = hash_of(bytes),
                .objects = std::move(labels.objects)};
  for (const OutputFile& file : labels.files) record.label_files.push_back({file.path, hash_of(file.bytes)});

  // The record goes first. A run killed after it finds the files missing or old, and makes them; a file without a
  // record would pass for someone else's.
  const Place line = shop_.journal.add(format_record(record, variant.drawing.steps));
  shop_.journal.flush();
  write(labels.files, variant.output, bytes);
  settle(variant.copy, {Outcome::written, line}, record.objects);
}

// All are whole before any is renamed, so that a full disk cannot part a picture from its labels.
void Worker::write(std::span<const OutputFile> label_files, const std::string& path, ByteView bytes) {
  std::list<StagedFile> staged;
  const auto stage = [&](const std::string& target, ByteView content) {
    staged.emplace_back(*shop_.workspace, fmt::format("{}.{}", number_, staged.size()), target).append(content);
  };
  for (const OutputFile& file : label_files) stage(file.path, file.bytes);
  stage(path, bytes);
  for (StagedFile& file : staged) file.publish(output_);
}

void Worker::fail(int copy, const std::string& cause) {
  const Record record{.input = item().name,
                      .output = shop_.layout.picture_path(task_.item, copy),
                      .copy = copy,
                      .status = Status::failed,
                      .error = cause};
  settle(copy, {Outcome::failed, shop_.journal.add(format_record(record))});
  shop_.reporter.fail({item().name, cause});
  if (shop_.options.fail_fast) shop_.stop.request_stop();
}

void Worker::fail_rest(const std::string& cause) {
  for (int copy = task_.first_copy; copy < task_.end_copy; ++copy)
    if (shop_.slots[task_.slot(copy)].outcome == Outcome::pending) fail(copy, cause);
}

void Worker::settle(int copy, Slot slot, const ObjectCounts& objects) {
  shop_.slots[task_.slot(copy)] = slot;
  shop_.reporter.count(slot.outcome);
  for (const auto& [fate, count] : objects) objects_[fate] += count;
}

}  // namespace augmill
