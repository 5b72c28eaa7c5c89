#include "augmill/loader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "augmill/error.hpp"
#include "loader/prefetcher.hpp"
#include "util/hash.hpp"

namespace augmill {
namespace {

template <class DatasetSource>
std::shared_ptr<const LoaderPlan> make_loader_plan(const Recipe& recipe, DatasetSource source,
                                                   const LoaderOptions& options) try {
  return std::make_shared<const LoaderPlan>(recipe, std::move(source), options);
} catch (const Interrupted&) {
  throw EnvironmentError{"the loader was stopped"};
}

}  // namespace

Epoch::Epoch(std::unique_ptr<Prefetcher> prefetcher) : prefetcher_(std::move(prefetcher)) {}
Epoch::Epoch(Epoch&& other) noexcept = default;

Epoch& Epoch::operator=(Epoch&& other) noexcept {
  Epoch taken{std::move(other)};
  std::swap(prefetcher_, taken.prefetcher_);
  return *this;
}

Epoch::~Epoch() {
  if (prefetcher_ && prefetcher_->is_inherited()) std::ignore = prefetcher_.release();  // Joining would never end.
}

std::optional<Batch> Epoch::next() { return prefetcher_->next(); }
bool Epoch::wait_for(std::chrono::milliseconds time) const { return prefetcher_->wait_for(time); }

Loader::Loader(const Recipe& recipe, const Input& input, const LoaderOptions& options)
    : Loader(make_loader_plan(recipe, input, options), options) {}

Loader::Loader(const Recipe& recipe, SampleSequence sequence, const LoaderOptions& options)
    : Loader(make_loader_plan(recipe, std::move(sequence), options), options) {}

Loader::Loader(std::shared_ptr<const LoaderPlan> plan, const LoaderOptions& ranks)
    : plan_(std::move(plan)),
      world_size_(ranks.world_size),
      local_world_size_(ranks.local_world_size),
      warnings_(plan_->warnings()) {
  if (ranks.rank < 0 || ranks.rank >= world_size_)
    throw UsageError{fmt::format("rank must be from 0 to world_size - 1, but rank is {} and world_size is {}",
                                 ranks.rank, world_size_)};
  if (local_world_size_ < 0) throw UsageError{"local_world_size cannot be negative"};

  const LoaderOptions& options = plan_->options();
  const std::int64_t all = total_images(), rest = all % world_size_;
  images_ = all / world_size_;
  first_ = images_ * ranks.rank;
  if (plan_->is_held_out()) {
    first_ += std::min<std::int64_t>(ranks.rank, rest);
    if (ranks.rank < rest) ++images_;
  } else if (rest > 0 && options.shuffle == false) {
    warnings_.push_back(
        fmt::format("the last {} of {} images are skipped, so that all ranks get the same number", rest, all));
  }
  if (options.drop_last) images_ -= images_ % options.batch_size;
  if (images_ == 0 && !plan_->is_held_out())
    throw UsageError{Diagnostic{
        .file = plan_->source_name(),
        .message = fmt::format("{} images are too few for {}{}", all,
                               options.drop_last ? fmt::format("a full batch of {}", options.batch_size) : "a batch",
                               world_size_ > 1 ? fmt::format(" on each of {} ranks", world_size_) : "")}};
}

Loader Loader::for_rank(int rank, int world_size, int local_world_size) const {
  return {plan_, {.rank = rank, .world_size = world_size, .local_world_size = local_world_size}};
}

// Divides the cache among the processes of this machine, and returns the threads that one of them gets.
int Loader::share_machine(int workers) const {
  plan_->share_cache(std::int64_t{workers} * (local_world_size_ > 0 ? local_world_size_ : world_size_));
  const int asked = plan_->options().jobs;
  return asked > 0 ? asked : std::max(1, plan_->most_jobs() / std::max(1, local_world_size_) / workers);
}

Epoch Loader::epoch(int number, std::int64_t start, int step) const {
  if (start < 0 || step < 1) throw UsageError{"start must be 0 or more, and step must be 1 or more"};
  const std::int64_t size = plan_->options().batch_size;
  const std::vector<OutputId> all = plan_->outputs(number);
  const auto own = all.begin() + first_;
  BatchSchedule schedule{.batch_size = static_cast<std::size_t>(size),
                         .jobs = share_machine(step),
                         .refills = world_size_ > 1 && !plan_->is_held_out()};
  for (std::int64_t batch = start; batch < batches(); batch += step)
    schedule.outputs.insert(schedule.outputs.end(), own + batch * size, own + std::min((batch + 1) * size, images_));
  return Epoch{std::make_unique<Prefetcher>(plan_, std::move(schedule))};
}

Epoch Loader::select(std::span<const std::int64_t> indexes, int epoch) const {
  if (indexes.empty()) throw UsageError{"a batch needs one index or more"};
  BatchSchedule schedule{.batch_size = indexes.size(), .jobs = share_machine(1), .refills = !plan_->is_held_out()};
  for (const std::int64_t index : indexes) {
    if (index < 0 || index >= total_images())
      throw UsageError{fmt::format("there is no image {} among the {} of the split", index, total_images())};
    schedule.outputs.push_back(plan_->output_at(index, epoch));
  }
  return Epoch{std::make_unique<Prefetcher>(plan_, std::move(schedule))};
}

std::vector<BatchItem> Loader::read_labels(const std::stop_token& stop) const try {
  return plan_->read_labels(stop);
} catch (const Interrupted&) {
  throw EnvironmentError{"the loader was stopped"};
}

std::int64_t Loader::images() const { return images_; }
std::int64_t Loader::batches() const {
  return (images_ + plan_->options().batch_size - 1) / plan_->options().batch_size;
}
std::int64_t Loader::total_images() const { return plan_->total_images(); }
std::uint64_t Loader::dataset_hash() const { return plan_->dataset_hash(); }
std::uint64_t Loader::recipe_hash() const { return hash_of(to_json(plan_->recipe())); }
const std::vector<std::string>& Loader::classes() const { return plan_->classes(); }
std::size_t Loader::keypoints() const { return plan_->keypoints(); }
Loader::Task Loader::task() const { return plan_->task(); }

}  // namespace augmill
