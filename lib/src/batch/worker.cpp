#include "batch/worker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <tuple>

#include "codec/codec.hpp"
#include "dataset/names.hpp"
#include "dataset/webdataset/writer.hpp"
#include "pipeline/loaded_sample.hpp"
#include "pipeline/losses.hpp"
#include "util/hash.hpp"
#include "util/paths.hpp"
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

std::int64_t memory_to_render(const LoadedSample& input, std::span<const PlannedOutput> outputs) {
  std::int64_t peak = 0;
  for (const PlannedOutput& output : outputs) peak = std::max(peak, peak_pixels(output.sampled.plan));
  const EncodedImage& header = input.header();
  std::int64_t bytes = memory_to_render(header, peak);
  for (const PlannedOutput& output : outputs)
    output.for_each_paste([&](const Paste& paste, const LoadedSample& other) {
      bytes += other.bytes(/*is_shared=*/true) + 4 * peak_pixels(paste.sampled->plan);
    });
  for (const PairedImage& pair : input.pairs()) {
    const EncodedImage& paired = pair.image().header();
    bytes += memory_to_render(paired, peak * (paired.stored.area() / header.stored.area()));
  }
  return bytes;
}

// The other inputs that an output is made of, once each.
std::vector<StoredFile> sources_of(const PlannedOutput& output, const std::string& own_name) {
  std::vector<StoredFile> sources;
  output.for_each_paste([&](const Paste& /*paste*/, const LoadedSample& other) {
    const std::string& name = other.sample().name;
    if (name != own_name && std::ranges::count(sources, name, &StoredFile::path) == 0)
      sources.push_back({name, other.image().hash()});
  });
  return sources;
}

void require_short_name(const std::string& path) {
  for (std::string_view rest = path; !rest.empty(); rest = folder_of(rest))
    if (base_name(rest).size() > NAME_MAX)
      throw InputError{fmt::format("the name of its output{} would be longer than {} bytes",
                                   rest == path ? "" : fmt::format("'s folder {}", printable(rest)), NAME_MAX)};
}

}  // namespace

Worker::Worker(RunContext& context, Sink& sink, int number)
    : context_(context),
      layout_(context.layout),
      plan_(layout_.plan()),
      sink_(sink),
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
    fail_rest("there is not enough memory for this image");
  } catch (const std::exception& failure) {
    fail_rest(failure.what());
  }
}

void Worker::update(SharedInput& shared) {
  const std::shared_ptr<const LoadedSample> loaded = load(shared);
  const LoadedSample& input = *loaded;
  std::vector<PlannedOutput> outputs;
  for (int offset = 0; offset < task_.outputs.size(); ++offset) {
    const OutputId id = task_.outputs.id(offset);
    // Only its plan says which other images an output depends on.
    const bool mixes = plan_.needs().mixes();
    if (!mixes && skip(input, {id})) continue;
    try {
      PlannedOutput output = planned(loaded, id);
      if (!mixes || !skip(input, output)) outputs.push_back(std::move(output));
    } catch (const InputError& error) {
      fail(id, error.what());
    }
  }
  if (context_.options.dry_run)
    for (const PlannedOutput& output : outputs) store(input, output, input.header().bytes);
  else if (!outputs.empty())
    render(shared, input, outputs);
}

std::shared_ptr<const LoadedSample> Worker::load(SharedInput& shared) {
  if (!plan_.mixes(sample())) return shared.get(context_.file_memory, plan_.reader(), sample(), stats_);
  // Its neighbours need it as their partner, so it comes from the cache.
  const Stopwatch stopwatch{stats_, "read"};
  return plan_.load(task_.outputs.first);
}

std::uint64_t Worker::settings_hash(const LoadedSample& input, const PlannedOutput& output) const {
  std::uint64_t hash =
      hash_of(fmt::format("{} {} {}", name_of(sample().split), task_.outputs.first.is_first_tile, input.labels_hash()),
              context_.settings_hash);
  if (layout_.has_tars()) {  // The path of a member shows neither the class nor the name.
    hash = hash_of(sample().layout(), hash);
    for (const CategoryRef& category : sample().classes) hash = hash_of(category->name, hash);
  }
  output.for_each_paste([&](const Paste& paste, const LoadedSample& other) {
    const Rect tile = paste.partner->tile().value_or(Rect{});
    hash = hash_of(fmt::format("{} {} {} {} {} {} {}", other.image().name(), other.image().hash(), other.labels_hash(),
                               tile.x, tile.y, paste.place.x, paste.place.y),
                   hash);
  });
  return hash;
}

// Skips the output if a record has its input and its settings, and the files still have that record's hashes.
bool Worker::skip(const LoadedSample& input, const PlannedOutput& output) {
  const OutputId& id = output.id;
  if (context_.history.claims().empty()) return false;
  const Stopwatch stopwatch{stats_, "check"};
  const std::string path = layout_.image_path(id);
  const auto has_hash = [&](const StoredFile& file) {
    return context_.history.is_intact(file) || sink_.folder().hash(file.path) == file.hash;
  };
  const auto is_intact = [&](const Record& record) {
    return record.tar ? sink_.folder().read(*record.tar, members_)
                      : std::ranges::all_of(claimed_files(record), has_hash);
  };
  for (const RecordedFile& claim : context_.history.claims(path)) {
    const Record record = parse_record(context_.journal.line(claim.line));
    const bool is_current = record.status == Status::ok && record.input == sample().name && record.output == path &&
                            record.copy == id.copy && record.input_hash == input.image().hash() &&
                            record.settings_hash == settings_hash(input, output);
    if (!is_current || !is_intact(record)) continue;
    if (context_.reporter.wants_details()) context_.reporter.detail(printable(path) + ": up to date");
    succeed(input, record, Outcome::skipped, claim.line);
    return true;
  }
  return false;
}

PlannedOutput Worker::planned(const std::shared_ptr<const LoadedSample>& input, const OutputId& id) {
  const Stopwatch stopwatch{stats_, "draw"};
  const EncodedImage& header = input->header();
  PlannedOutput output = plan_.plan(id, input);
  require_writable(output_shape(output.sampled.plan),
                   write_options_for(plan_.recipe(), sample().output, header).format);
  for (const PairedImage& pair : input->pairs())
    std::ignore = pair.plan_for(output.sampled.plan);  // It may be too large.
  return output;
}

void Worker::render(SharedInput& shared, const LoadedSample& input, std::span<const PlannedOutput> outputs) {
  const EncodedImage& header = input.header();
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
        store(input, output, rendered.bytes, is_encoded ? lost_metadata(header, rendered) : std::vector<std::string>{});
        if (context_.reporter.wants_details())
          context_.reporter.detail(fmt::format("{}\n  drawn: {}\n  ran:   {}", printable(layout_.image_path(output.id)),
                                               describe(output.sampled.plan), rendered.explanation));
      });
}

// The label files and paired images of an output, by path. What became of the labels goes into the record.
std::vector<std::pair<std::string, Bytes>> Worker::make_labels(const LoadedSample& input, const PlannedOutput& output,
                                                               const OutputImage& image, Record& record) {
  std::vector<std::pair<std::string, Bytes>> files;
  if (plan_.dataset().info.kind != LabelKind::none || layout_.has_tars()) {
    const Stopwatch stopwatch{stats_, "labels"};
    Annotations annotations = layout_.annotate(output, input.annotations());
    if (layout_.numbers_records() && annotations.objects.size() > task_.outputs.records)
      throw InputError{
          Diagnostic{.message = "the image has more objects than when the run began, so their ids would repeat",
                     .hint = "Run the same command again."}};
    for (const auto& [path, text] : layout_.writer().format_extra_files(image, annotations))
      files.emplace_back(path, Bytes{text.begin(), text.end()});
    if (const LabelFile* file = sample().object_file(); file != nullptr && !file->output_extension.empty()) {
      const std::string text = layout_.writer().format(image, annotations);
      files.emplace_back(file->output_for(image.path), Bytes{text.begin(), text.end()});
    }
    if (const auto records =
            context_.options.dry_run ? std::nullopt : layout_.writer().index_records(image, annotations))
      slot_of(output.id.copy).records = context_.stash.add(*records);
    for (std::size_t index = 0; index < annotations.masks.size(); ++index)
      files.emplace_back(sample().label_files[index].output_for(image.path), encode_mask(annotations.masks[index]));
    if (plan_.counts_classes()) {
      for (const CategoryRef& category : annotations.classes) ++record.classes[category->name];
      for (const Object& object : annotations.objects)
        if (!object.parent) ++record.classes[object.category->name];
    }
    record.objects = std::move(annotations.counts);
    record.warnings = std::move(annotations.warnings);
  }
  for (std::size_t index = 0; const PairedImage& pair : input.pairs()) {
    const Stopwatch stopwatch{stats_, "pairs"};
    const std::string path = layout_.pair_path(output.id, index++);
    files.emplace_back(path, pair.encode(output.sampled.plan, path));
    if (context_.options.device.backend() != nullptr) ++stats_.on_cpu["paired image"];
  }
  return files;
}

void Worker::store(const LoadedSample& input, const PlannedOutput& output, ByteView bytes,
                   std::vector<std::string> losses) {
  const OutputImage image = output_image(layout_, task_.outputs, output.id, output_shape(output.sampled.plan));
  Record record{.input = sample().name,
                .output = image.path,
                .copy = output.id.copy,
                .split = std::string{name_of(sample().split)},
                .size = image.shape.size,
                .input_shape = output.sampled.plan.input,
                .input_hash = input.image().hash(),
                .settings_hash = settings_hash(input, output),
                .tile = output.id.tile,
                .sources = sources_of(output, sample().name),
                .losses = std::move(losses)};
  std::vector<std::pair<std::string, Bytes>> labels;
  try {
    labels = make_labels(input, output, image, record);
    require_short_name(image.path);
    for (const auto& [path, content] : labels) require_short_name(path);
  } catch (const InputError& error) {
    fail(output.id, error.what());
    return;
  }
  if (context_.options.dry_run) {
    if (context_.reporter.wants_details())
      context_.reporter.detail(
          fmt::format("{}: would be written\n  drawn: {}", printable(image.path), describe(output.sampled.plan)));
    succeed(input, record, Outcome::written, {});
    return;
  }

  const Stopwatch stopwatch{stats_, "write"};
  record.output_hash = hash_of(bytes);
  std::vector<OutputFile> files;
  for (const auto& [path, content] : labels) {
    record.label_files.push_back({path, hash_of(content)});
    files.push_back({path, content});
  }
  files.push_back({image.path, bytes});  // Last, so that no image is ever there without its labels.
  const JournalOffset line = commit(record, std::move(files), output.sampled.steps);
  succeed(input, record, Outcome::written, line);
}

JournalOffset Worker::commit(Record& record, std::vector<OutputFile> files, std::span<const SampledStep> steps) {
  if (layout_.has_tars()) {
    std::ranges::sort(files, {}, &OutputFile::path);
    members_.clear();
    for (const OutputFile& file : files) {
      append_tar_member(members_, base_name(file.path), file.bytes);
      record.fields += count_fields(file.path, file.bytes);
    }
    record.tar = context_.spool.append(sample().split, tar_order(record.output), members_);
  }
  // The record goes before the files. A run killed after it finds them missing or old, and makes them; a file without
  // a record would pass for someone else's.
  const JournalOffset line = context_.journal.add(format_record(record, steps));
  context_.journal.flush();
  if (!record.tar) sink_.commit(files);
  return line;
}

void Worker::succeed(const LoadedSample& input, const Record& record, Outcome outcome, JournalOffset line) {
  const EncodedImage& header = input.header();
  Slot& slot = slot_of(record.copy);
  slot = {line,
          outcome,
          static_cast<std::uint8_t>(header.channels),
          static_cast<std::uint8_t>(header.orientation),
          header.type,
          header.alpha,
          header.stored,
          record.size,
          slot.records};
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
                      .output = layout_.image_path(id),
                      .copy = id.copy,
                      .status = Status::failed,
                      .error = cause};
  slot_of(id.copy) = {context_.journal.add(format_record(record)), Outcome::failed};
  context_.reporter.count(Outcome::failed);
  context_.reporter.fail({sample().name, cause});
  if (context_.options.fail_fast) context_.stop.request_stop();
}

void Worker::fail_rest(const std::string& cause) {
  for (int offset = 0; offset < task_.outputs.size(); ++offset)
    if (context_.slots[task_.first_slot + offset].outcome == Outcome::pending) fail(task_.outputs.id(offset), cause);
}

}  // namespace augmill
