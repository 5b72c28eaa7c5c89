#include "batch/worker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <list>
#include <system_error>
#include <tuple>

#include "batch/sources.hpp"
#include "codec/size_limits.hpp"
#include "pipeline/losses.hpp"
#include "pipeline/shared_sample.hpp"
#include "util/hash.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

// Leaves a renderer in the middle of a request.
struct RunStopped {};

// An estimate from above. Decoding holds the image, and for a progressive JPEG two bytes for each of up to four
// coefficients a pixel; a Plan holds the copies' shared start, a stage's input and output, and the encoder's.
// A raster is held as it is stored, split, and as floats twice; a deep stage with alpha holds two more copies.
std::int64_t memory_to_render(const EncodedImage& input, std::int64_t peak) {
  if (!input.via_raster) return input.stored.area() * (4 + 8) + peak * 4 * 4;
  const std::int64_t stored_planes = input.samples.channels + 1, planes = std::max(input.oriented().planes(), 3);
  return input.stored.area() * stored_planes * 4 * 4 + peak * planes * 4 * 5;
}

std::int64_t memory_to_render(const LoadedInput& input, std::span<const PlannedOutput> outputs) {
  std::int64_t peak = 0;
  for (const PlannedOutput& output : outputs) peak = std::max(peak, peak_pixels(output.sampled.plan));
  const EncodedImage& header = input.image().header();
  std::int64_t bytes = memory_to_render(header, peak);
  for (const PlannedOutput& output : outputs)
    for_each_paste(output.sampled, [&](const Paste& paste, const SharedSample& other) {
      bytes += other.bytes() + 4 * peak_pixels(paste.sampled->plan);
    });
  for (const PairedImage& pair : input.pairs()) {
    const EncodedImage& paired = pair.image().header();
    bytes += memory_to_render(paired, peak * (paired.stored.area() / header.stored.area()));
  }
  return bytes;
}

void require_short_name(const std::string& path) {
  if (path.size() - (path.rfind('/') + 1) > NAME_MAX)
    throw InputError{fmt::format("the name of its output would be longer than {} bytes", NAME_MAX)};
}

}  // namespace

Worker::Worker(RunContext& context, int number)
    : context_(context),
      plan_(context.plan),
      number_(number),
      output_(context.output),
      maker_(plan_.recipe(),
             {.device = context.options.device, .worker = number, .explain = context.reporter.wants_details()}) {}

void Worker::add_to(Summary& summary) const {
  const StageStats stats = maker_.stats() += stats_;
  for (const auto& [stage, time] : stats.time)
    summary.stage_seconds[stage] += std::chrono::duration<double>{time}.count();
  for (const auto& [kind, count] : stats.on_device) summary.on_device[kind] += count;
  for (const auto& [reason, count] : stats.on_cpu) summary.on_cpu[reason] += count;
  for (const auto& [fate, count] : objects_) summary.objects[fate] += count;
  for (const auto& [split, own] : splits_) {
    SplitSummary& all = summary.splits[std::string{name_of(split)}];
    all.outputs += own.outputs;
    for (const auto& [name, counts] : own.classes) all.classes[name].after += counts.after;
  }
}

void Worker::work(const Task& task, SharedInput& shared) {
  task_ = task;
  try {
    update(shared);
  } catch (const RunStopped&) {
    return;
  } catch (const EnvironmentError&) {
    throw;
  } catch (const std::bad_alloc&) {
    maker_.release();
    fail_rest("there is not enough memory for it");
  } catch (const std::exception& failure) {
    fail_rest(failure.what());
  }
}

void Worker::update(SharedInput& shared) {
  const LoadedInput& input = load(shared);
  std::vector<PlannedOutput> outputs;
  for (int offset = 0; offset < task_.outputs.size(); ++offset) {
    const OutputId id = task_.outputs.id(offset);
    // Only its plan says which other images an output depends on.
    const bool mixes = plan_.needs().mixes();
    if (!mixes && skip(input, id, {})) continue;
    try {
      PlannedOutput output = planned(input, id);
      if (!mixes || !skip(input, id, output.sampled)) outputs.push_back(std::move(output));
    } catch (const InputError& error) {
      fail(id, error.what());
    }
  }
  if (plan_.copies(sample()) || context_.options.dry_run)
    for (const PlannedOutput& output : outputs) store(input, output, input.image().header().bytes);
  else if (!outputs.empty())
    render(shared, input, outputs);
}

const LoadedInput& Worker::load(SharedInput& shared) {
  std::error_code error;
  const auto file_size = std::filesystem::file_size(sample().file, error);
  return shared.get(context_.file_memory, error ? 0 : static_cast<std::int64_t>(file_size),
                    [&](std::optional<LoadedInput>& input) {
                      const Stopwatch stopwatch{stats_, "read"};
                      input.emplace(plan_, sample(), context_.options.max_pixels);
                    });
}

std::uint64_t Worker::settings_hash(const LoadedInput& input, const SampledPlan& sampled) const {
  std::uint64_t hash = hash_of(fmt::format("{} {} {} {}", plan_.copies(sample()), name_of(sample().split),
                                           task_.outputs.first.is_first_tile, input.labels_hash()),
                               context_.settings_hash);
  for_each_paste(sampled, [&](const Paste& paste, const SharedSample& other) {
    const Rect tile = paste.partner->tile().value_or(Rect{});
    hash = hash_of(fmt::format("{} {} {} {} {} {} {}", other.image().name(), other.image().hash(),
                               other.labels().hash(), tile.x, tile.y, paste.place.x, paste.place.y),
                   hash);
  });
  return hash;
}

// Skips the output if a record vouches for it, and the files are still those of that record.
bool Worker::skip(const LoadedInput& input, const OutputId& id, const SampledPlan& sampled) {
  if (context_.history.claims().empty()) return false;
  const Stopwatch stopwatch{stats_, "check"};
  const std::string path = plan_.image_path(id);
  const auto is_intact = [&](const StoredFile& file) { return output_.hash(file.path) == file.hash; };
  for (const RecordedFile& claim : context_.history.claims(path)) {
    const Record record = parse_record(context_.journal.line(claim.line));
    const bool is_current = record.status == Status::ok && record.input == sample().name && record.output == path &&
                            record.copy == id.copy && record.input_hash == input.image().hash() &&
                            record.settings_hash == settings_hash(input, sampled);
    if (!is_current || !is_intact({path, record.output_hash}) || !std::ranges::all_of(record.label_files, is_intact))
      continue;
    if (context_.reporter.wants_details()) context_.reporter.detail(printable(path) + ": up to date");
    succeed(input, record, Outcome::skipped, claim.line);
    return true;
  }
  return false;
}

PlannedOutput Worker::planned(const LoadedInput& input, const OutputId& id) {
  const Stopwatch stopwatch{stats_, "draw"};
  const EncodedImage& header = input.image().header();
  PlannedOutput output = plan_.plan(id, header.oriented(), input.labels());
  if (!plan_.copies(sample()))
    require_writable(output_shape(output.sampled.plan),
                     write_options_for(plan_.recipe(), sample().output, header).format);
  for (const PairedImage& pair : input.pairs())
    std::ignore = pair.plan_for(output.sampled.plan);  // It may be too large.
  return output;
}

void Worker::render(SharedInput& shared, const LoadedInput& input, std::span<const PlannedOutput> outputs) {
  const EncodedImage& header = input.image().header();
  // The estimate for a whole image covers those of its tiles that are in progress.
  std::optional<MemoryBudget::Lease> lease;
  if (outputs.front().id.tile)
    shared.hold_pixels(context_.pixel_memory, memory_to_render(input, outputs));
  else
    lease.emplace(context_.pixel_memory, memory_to_render(input, outputs));
  if (context_.stop.stop_requested()) return;
  maker_.render(
      input.image(), outputs, write_options_for(plan_.recipe(), sample().output, header),
      [&](const RenderResult& rendered) {
        if (context_.stop.stop_requested()) throw RunStopped{};
        const PlannedOutput& output = outputs[rendered.plan];
        if (!rendered.error.empty()) {
          fail(output.id, rendered.error);
          return;
        }
        const bool is_encoded = rendered.bytes.data() != header.bytes.data();
        store(input, output, rendered.bytes, is_encoded ? losses_of(header, rendered) : std::vector<std::string>{});
        if (context_.reporter.wants_details())
          context_.reporter.detail(fmt::format("{}\n  drawn: {}\n  ran:   {}", printable(plan_.image_path(output.id)),
                                               describe(output.sampled.plan), rendered.explanation));
      });
}

void Worker::store(const LoadedInput& input, const PlannedOutput& output, ByteView bytes,
                   std::vector<std::string> losses) {
  const OutputImage image = output_image(plan_, task_.outputs, output.id, output_shape(output.sampled.plan));
  OutputLabels labels;
  try {
    if (plan_.dataset().info.kind != LabelKind::none) {
      const Stopwatch stopwatch{stats_, "labels"};
      labels = input.labels_for(output, image);
    }
    if (!input.pairs().empty()) {
      const Stopwatch stopwatch{stats_, "pairs"};
      input.add_pairs(output, labels.files);
      if (context_.options.device.backend() != nullptr) stats_.on_cpu["paired image"] += std::ssize(input.pairs());
    }
    require_short_name(image.path);
    for (const OutputFile& file : labels.files) require_short_name(file.path);
  } catch (const InputError& error) {
    fail(output.id, error.what());
    return;
  }

  Record record{.input = sample().name,
                .output = image.path,
                .copy = output.id.copy,
                .size = image.shape.size,
                .input_shape = output.sampled.plan.input,
                .input_hash = input.image().hash(),
                .settings_hash = settings_hash(input, output.sampled),
                .objects = std::move(labels.counts),
                .split = std::string{name_of(sample().split)},
                .tile = output.id.tile,
                .sources = sources_of(output),
                .classes = std::move(labels.classes),
                .warnings = std::move(labels.warnings),
                .losses = std::move(losses)};
  if (context_.options.dry_run) {
    if (context_.reporter.wants_details())
      context_.reporter.detail(
          fmt::format("{}: would be written\n  drawn: {}", printable(image.path), describe(output.sampled.plan)));
    succeed(input, record, Outcome::written, {});
    return;
  }

  const Stopwatch stopwatch{stats_, "write"};
  record.output_hash = hash_of(bytes);
  for (const OutputFile& file : labels.files) record.label_files.push_back({file.path, hash_of(file.bytes)});

  // The record goes first. A run killed after it finds the files missing or old, and makes them; a file without a
  // record would pass for someone else's.
  const JournalOffset line = context_.journal.add(format_record(record, output.sampled.steps));
  context_.journal.flush();
  write(labels.files, image.path, bytes);
  succeed(input, record, Outcome::written, line);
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

void Worker::succeed(const LoadedInput& input, const Record& record, Outcome outcome, JournalOffset line) {
  const EncodedImage& header = input.image().header();
  context_.slots[task_.slot(record.copy)] = {line,
                                             outcome,
                                             static_cast<std::uint8_t>(header.channels),
                                             static_cast<std::uint8_t>(header.orientation),
                                             header.stored,
                                             record.size,
                                             record.input_hash};
  context_.reporter.count(outcome);
  for (const std::string& warning : record.warnings) context_.reporter.gather(warning, sample().name);
  for (const std::string& loss : record.losses) context_.reporter.gather_image(loss, sample().name);
  for (const auto& [fate, count] : record.objects) objects_[fate] += count;
  SplitSummary& split = splits_[sample().split];
  ++split.outputs;
  for (const auto& [name, count] : record.classes) split.classes[name].after += count;
}

void Worker::fail(const OutputId& id, const std::string& cause) {
  const Record record{.input = sample().name,
                      .output = plan_.image_path(id),
                      .copy = id.copy,
                      .status = Status::failed,
                      .error = cause};
  context_.slots[task_.slot(id.copy)] = {context_.journal.add(format_record(record)), Outcome::failed};
  context_.reporter.count(Outcome::failed);
  context_.reporter.fail({sample().name, cause});
  if (context_.options.fail_fast) context_.stop.request_stop();
}

void Worker::fail_rest(const std::string& cause) {
  for (int offset = 0; offset < task_.outputs.size(); ++offset)
    if (context_.slots[task_.first_slot + offset].outcome == Outcome::pending) fail(task_.outputs.id(offset), cause);
}

}  // namespace augmill
