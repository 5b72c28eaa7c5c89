#include "augmill/loader.hpp"

#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <map>
#include <thread>

#include "augmill/error.hpp"
#include "loader/pending_batch.hpp"

namespace augmill {

// The workers take one output at a time, in order, and stop a few batches ahead of the consumer.
class Epoch::Prefetcher {
 public:
  Prefetcher(std::shared_ptr<const LoaderPlan> plan, int epoch)
      : plan_(std::move(plan)), outputs_(plan_->outputs(epoch)), batch_size_(plan_->options().batch_size) {
    const std::size_t jobs = std::min<std::size_t>(plan_->options().jobs, outputs_.size());
    try {
      for (std::size_t job = 0; job < jobs; ++job)
        workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
    } catch (const std::system_error& error) {
      throw EnvironmentError{std::string{"cannot start the loader's threads: "} + error.what()};
    }
  }

  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;
  ~Prefetcher() {
    for (std::jthread& worker : workers_) worker.request_stop();
  }

  // A child process has none of the threads.
  [[nodiscard]] bool is_inherited() const { return ::getpid() != process_; }

  bool wait_for(std::chrono::milliseconds time) {
    require_own_process();
    std::unique_lock lock{mutex_};
    return made_.wait_for(lock, time, [&] { return is_ready(); });
  }

  std::optional<Batch> next() {
    require_own_process();
    std::unique_lock lock{mutex_};
    made_.wait(lock, [&] { return is_ready(); });
    if (failure_) std::rethrow_exception(failure_);
    if (taken_ == outputs_.size()) return std::nullopt;
    const auto node = pending_.extract(taken_);
    taken_ += batch_from(taken_).size();
    lock.unlock();
    room_.notify_all();
    return std::move(node.mapped().batch).finish();
  }

 private:
  struct Pending {
    Pending(const LoaderPlan& plan, std::span<const OutputId> outputs)
        : batch(plan, outputs), missing(outputs.size()) {}

    PendingBatch batch;
    std::size_t missing;
  };

  void require_own_process() const {
    if (is_inherited()) throw UsageError{"this epoch was begun by another process; begin one after the fork"};
  }

  [[nodiscard]] std::span<const OutputId> batch_from(std::size_t first) const {
    return std::span{outputs_}.subspan(first, std::min(batch_size_, outputs_.size() - first));
  }

  [[nodiscard]] bool is_ready() const {
    const auto first = pending_.find(taken_);
    return failure_ || taken_ == outputs_.size() || (first != pending_.end() && first->second.missing == 0);
  }

  void work(const std::stop_token& stop) try {
    OutputMaker maker{plan_->recipe()};
    std::unique_lock lock{mutex_};
    while (room_.wait(lock, stop, [&] { return started_ < taken_ + plan_->lead() || started_ == outputs_.size(); }) &&
           !stop.stop_requested() && started_ < outputs_.size()) {
      const std::size_t index = started_ % batch_size_, first = started_++ - index;
      Pending& pending = pending_.try_emplace(first, *plan_, batch_from(first)).first->second;
      lock.unlock();
      pending.batch.make(index, maker);
      lock.lock();
      if (--pending.missing == 0) made_.notify_all();
    }
  } catch (...) {
    const std::scoped_lock lock{mutex_};
    failure_ = std::current_exception();
    made_.notify_all();
  }

  std::shared_ptr<const LoaderPlan> plan_;
  std::vector<OutputId> outputs_;
  std::size_t batch_size_;
  pid_t process_ = ::getpid();

  std::mutex mutex_;
  std::condition_variable_any room_;
  std::condition_variable made_;
  std::size_t started_ = 0, taken_ = 0;
  std::map<std::size_t, Pending> pending_;  // By its first output.
  std::exception_ptr failure_;
  std::vector<std::jthread> workers_;  // Last, so that they end first.
};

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

Loader::Loader(const Recipe& recipe, const Input& input, const LoaderOptions& options) try
    : plan_(std::make_shared<const LoaderPlan>(recipe, input, options)) {
} catch (const Interrupted&) {
  throw EnvironmentError{"the loader was stopped"};
}

Epoch Loader::epoch(int number) const { return Epoch{std::make_unique<Epoch::Prefetcher>(plan_, number)}; }

std::int64_t Loader::images() const { return plan_->images(); }
std::int64_t Loader::batches() const { return (images() - 1) / plan_->options().batch_size + 1; }
const std::vector<std::string>& Loader::classes() const { return plan_->classes(); }
Loader::Task Loader::task() const { return plan_->task(); }
const std::vector<std::string>& Loader::warnings() const { return plan_->warnings(); }

}  // namespace augmill
