#include "batch/worker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <list>
#include <system_error>

#include "codec/size_limits.hpp"
#include "util/files.hpp"
#include "util/hash.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

// Leaves a renderer in the middle of an request.
struct RunStopped {};

// An estimate from above. Decoding holds the image, and for a progressive JPEG two bytes for each of up to four
// coefficients a pixel; a Plan holds the copies' shared start, a stage's input and output, and the encoder's.
std::int64_t memory_to_render(const EncodedImage& source, std::span<const Plan> plans) {
  std::int64_t peak = 0;
  for (const Plan& plan : plans) peak = std::max(peak, peak_pixels(plan));
  return source.stored.area() * (4 + 8) + peak * 4 * 4;
}

void require_short_name(const std::string& path) {
  if (path.size() - (path.rfind('/') + 1) > NAME_MAX)
    throw InputError{fmt::format("the name of its output would be longer than {} bytes", NAME_MAX)};
}

}  // namespace

Worker::Worker(RunContext& context, int number) : context_(context), number_(number), output_(context.output) {}

StageStats Worker::stats() const {
  StageStats all = stats_;
  if (renderer_) all += renderer_->stats();
  return all;
}

void Worker::work(const Task& task) {
  constexpr std::size_t largest_file_kept = std::size_t{32} << 20;
  task_ = task;
  std::error_code error;
  const auto file_size = std::filesystem::file_size(item().file, error);
  const MemoryBudget::Lease lease{context_.file_memory, error ? 0 : static_cast<std::int64_t>(file_size)};
  try {
    update();
  } catch (const RunStopped&) {
    return;
  } catch (const EnvironmentError&) {
    throw;
  } catch (const std::bad_alloc&) {
    stats_ = stats();
    renderer_.reset();  // With all the memory that it holds.
    fail_rest("there is not enough memory for it");
  } catch (const std::exception& failure) {
    fail_rest(failure.what());
  }
  if (file_.capacity() > largest_file_kept) file_ = Bytes{};
}

void Worker::update() {
  const LoadedInput image = load();
  std::vector<PlannedOutput> variants;
  for (int copy = task_.first_copy; copy < task_.end_copy; ++copy) {
    if (skip(image, copy)) continue;
    try {
      const Stopwatch stopwatch{stats_, "draw"};
      variants.push_back(drawn(image, copy));
    } catch (const InputError& error) {
      fail(copy, error.what());
    }
  }
  if (!item().augment || context_.options.dry_run)
    for (const PlannedOutput& variant : variants) store(image, variant, file_);
  else if (!variants.empty())
    render(image, variants);
}

Worker::LoadedInput Worker::load() {
  const Stopwatch stopwatch{stats_, "read"};
  read_file(item().file, file_);
  LoadedInput image{.source = read_header(file_, context_.recipe.input, context_.options.max_pixels),
                    .hash = hash_of(file_)};
  image.labels = context_.dataset.labels(task_.item, image.source);
  image.settings_hash =
      hash_of(fmt::format("{} {}", item().augment, image.labels ? image.labels->hash() : 0), context_.settings_hash);
  return image;
}

// Skips the copy if a record vouches for it, and the files are still those of that record.
bool Worker::skip(const LoadedInput& image, int copy) {
  if (context_.history.claims().empty()) return false;
  const Stopwatch stopwatch{stats_, "check"};
  const std::string path = context_.layout.image_path(task_.item, copy);
  const auto is_intact = [&](const StoredFile& file) { return output_.hash(file.path) == file.hash; };
  for (const RecordedFile& claim : context_.history.claims(path)) {
    const Record record = parse_record(context_.journal.line(claim.line));
    const bool is_current = record.status == Status::ok && record.input == item().name && record.output == path &&
                            record.copy == copy && record.input_hash == image.hash &&
                            record.settings_hash == image.settings_hash;
    if (!is_current || !is_intact({path, record.output_hash}) || !std::ranges::all_of(record.label_files, is_intact))
      continue;
    if (context_.reporter.wants_details()) context_.reporter.detail(printable(path) + ": up to date");
    record_outcome(copy, {Outcome::skipped, claim.line}, record.objects);
    return true;
  }
  return false;
}

PlannedOutput Worker::drawn(const LoadedInput& image, int copy) const {
  const Shape shape = image.source.oriented();
  PlannedOutput variant{
      .output = context_.layout.image_path(task_.item, copy),
      .copy = copy,
      .sampled = copy < 0 ? SampledPlan{.plan = {.input = shape}}
                          : sample_plan(context_.recipe, item().name, copy, shape, context_.options.max_pixels)};
  if (item().augment)
    require_writable(output_shape(variant.sampled.plan).size,
                     write_options_for(context_.recipe, variant.output, image.source).format);
  return variant;
}

void Worker::render(const LoadedInput& image, std::span<const PlannedOutput> variants) {
  std::vector<Plan> plans;
  plans.reserve(variants.size());
  for (const PlannedOutput& variant : variants) plans.push_back(variant.sampled.plan);
  const RenderRequest request{.source = image.source,
                              .plans = plans,
                              .encode = write_options_for(context_.recipe, variants.front().output, image.source),
                              .exact = context_.recipe.exact,
                              .explain = context_.reporter.wants_details()};

  const MemoryBudget::Lease lease{context_.pixel_memory, memory_to_render(image.source, plans)};
  if (context_.stop.stop_requested()) return;
  if (!renderer_) renderer_ = make_renderer(context_.options.device, number_);
  renderer_->render(request, [&](const RenderResult& rendered) {
    if (context_.stop.stop_requested()) throw RunStopped{};
    const PlannedOutput& variant = variants[rendered.plan];
    if (!rendered.error.empty()) {
      fail(variant.copy, rendered.error);
      return;
    }
    store(image, variant, rendered.bytes);
    if (request.explain)
      context_.reporter.detail(fmt::format("{}\n  drawn: {}\n  ran:   {}", printable(variant.output),
                                           describe(variant.sampled.plan), rendered.explanation));
  });
}

void Worker::store(const LoadedInput& image, const PlannedOutput& variant, ByteView bytes) {
  LabelOutput labels;
  try {
    if (image.labels) {
      const Stopwatch stopwatch{stats_, "labels"};
      labels = image.labels->follow(variant);
    }
    require_short_name(variant.output);
    for (const OutputFile& file : labels.files) require_short_name(file.path);
  } catch (const InputError& error) {
    fail(variant.copy, error.what());
    return;
  }
  for (const std::string& warning : labels.warnings) context_.reporter.gather(warning, item().name);
  if (context_.options.dry_run) {
    if (context_.reporter.wants_details())
      context_.reporter.detail(
          fmt::format("{}: would be written\n  drawn: {}", printable(variant.output), describe(variant.sampled.plan)));
    record_outcome(variant.copy, {Outcome::written}, labels.objects);
    return;
  }

  const Stopwatch stopwatch{stats_, "write"};
  Record record{.input = item().name,
                .output = variant.output,
                .copy = variant.copy,
                .size = output_shape(variant.sampled.plan).size,
                .input_shape = image.source.oriented(),
                .input_hash = image.hash,
                .settings_hash = image.settings_hash,
                .output_hash = hash_of(bytes),
                .objects = std::move(labels.objects)};
  for (const OutputFile& file : labels.files) record.label_files.push_back({file.path, hash_of(file.bytes)});

  // The record goes first. A run killed after it finds the files missing or old, and makes them; a file without a
  // record would pass for someone else's.
  const JournalOffset line = context_.journal.add(format_record(record, variant.sampled.steps));
  context_.journal.flush();
  write(labels.files, variant.output, bytes);
  record_outcome(variant.copy, {Outcome::written, line}, record.objects);
}

// All are whole before any is renamed, so that a full disk cannot part an image from its labels.
void Worker::write(std::span<const OutputFile> label_files, const std::string& path, ByteView bytes) {
  std::list<StagedFile> staged;
  const auto stage = [&](const std::string& target, ByteView content) {
    staged.emplace_back(*context_.workspace, fmt::format("{}.{}", number_, staged.size()), target).append(content);
  };
  for (const OutputFile& file : label_files) stage(file.path, file.bytes);
  stage(path, bytes);
  for (StagedFile& file : staged) file.publish(output_);
}

void Worker::fail(int copy, const std::string& cause) {
  const Record record{.input = item().name,
                      .output = context_.layout.image_path(task_.item, copy),
                      .copy = copy,
                      .status = Status::failed,
                      .error = cause};
  record_outcome(copy, {Outcome::failed, context_.journal.add(format_record(record))});
  context_.reporter.fail({item().name, cause});
  if (context_.options.fail_fast) context_.stop.request_stop();
}

void Worker::fail_rest(const std::string& cause) {
  for (int copy = task_.first_copy; copy < task_.end_copy; ++copy)
    if (context_.slots[task_.slot(copy)].outcome == Outcome::pending) fail(copy, cause);
}

void Worker::record_outcome(int copy, Slot slot, const ObjectCounts& objects) {
  context_.slots[task_.slot(copy)] = slot;
  context_.reporter.count(slot.outcome);
  for (const auto& [fate, count] : objects) objects_[fate] += count;
}

}  // namespace augmill
