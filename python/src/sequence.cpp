// How the loader's threads get the items of a Python sequence. They never take the GIL, which at exit would end them
// or block them for ever. They queue requests, and one Python thread answers those.

#include "augmill/sequence.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <unistd.h>

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <tuple>
#include <utility>

#include "augmill/error.hpp"
#include "bindings.hpp"

namespace augmill::python {
namespace {

class RequestQueue {
 public:
  // For the loader's threads. See SampleSequence::get.
  std::optional<GivenSample> ask(std::size_t index, const std::stop_token& stop) {
    State& state = *state_;
    const auto request = std::make_shared<Request>(Request{index});
    std::unique_lock lock{state.mutex};
    state.waiting.push_back(request);
    state.asked.notify_one();
    if (!state.answered.wait(lock, stop, [&] { return request->sample || request->error; }))
      std::erase(state.waiting, request);
    if (request->error) throw InputError{*request->error};
    return std::move(request->sample);
  }

  // Begins work that may ask, and returns whether the caller must start a thread that answers.
  bool enter() {
    if (state_->process != ::getpid()) {
      std::ignore = state_.release();  // A thread of the parent may have held its mutex at the fork.
      state_ = std::make_unique<State>();
    }
    const std::scoped_lock lock{state_->mutex};
    ++state_->users;
    return !std::exchange(state_->is_served, true);
  }

  void leave() {
    const std::scoped_lock lock{state_->mutex};
    --state_->users;
    state_->asked.notify_one();
  }

  // Waits for the index of a sample. Nothing means that all work has left, and that the thread must end.
  std::optional<std::size_t> next_request() {
    State& state = *state_;
    std::optional<GilRelease> released;
    std::unique_lock lock{state.mutex};
    if (state.waiting.empty()) released.emplace();  // Getting the GIL back may take milliseconds.
    state.asked.wait(lock, [&] { return !state.waiting.empty() || state.users == 0; });
    if (state.waiting.empty()) {
      state.is_served = false;
      return std::nullopt;
    }
    state.current = std::move(state.waiting.front());
    state.waiting.pop_front();
    return state.current->index;
  }

  void answer(std::optional<GivenSample> sample, std::optional<std::string> error) {
    const std::scoped_lock lock{state_->mutex};
    const auto request = std::move(state_->current);
    request->sample = std::move(sample);
    request->error = std::move(error);
    state_->answered.notify_all();
  }

  RequestQueue() = default;
  RequestQueue(const RequestQueue&) = delete;
  RequestQueue& operator=(const RequestQueue&) = delete;
  ~RequestQueue() {
    if (state_->process != ::getpid()) std::ignore = state_.release();
  }

 private:
  struct Request {
    std::size_t index;
    std::optional<GivenSample> sample;
    std::optional<std::string> error;
  };

  struct State {
    pid_t process = ::getpid();
    std::mutex mutex;
    std::condition_variable asked;
    std::condition_variable_any answered;
    std::deque<std::shared_ptr<Request>> waiting;
    std::shared_ptr<Request> current;
    int users = 0;
    bool is_served = false;
  };

  std::unique_ptr<State> state_ = std::make_unique<State>();
};

// Python shares the queue with the loader, whose threads may be the last to release it.
struct Requests {
  std::shared_ptr<RequestQueue> queue = std::make_shared<RequestQueue>();
};

GivenFile to_given_file(nb::handle file) {
  if (!nb::isinstance<nb::bytes>(file)) return {.path = nb::cast<std::filesystem::path>(file)};
  const auto bytes = nb::borrow<nb::bytes>(file);
  const auto* first = static_cast<const std::uint8_t*>(bytes.data());
  return {.bytes = {first, first + bytes.size()}};
}

void answer_request(const Requests& requests, nb::handle image, nb::handle mask, std::vector<LabelledObject> objects,
                    std::vector<int> classes) {
  requests.queue->answer(GivenSample{to_given_file(image), to_given_file(mask), std::move(objects), std::move(classes)},
                         std::nullopt);
}

SampleSequence make_sequence(const Requests& requests, std::size_t size, Loader::Task task, bool has_masks,
                             std::size_t keypoints, std::vector<std::string> classes, std::vector<int> flip_index,
                             bool is_constant) {
  return {.size = size,
          .get = [queue = requests.queue](std::size_t index,
                                          const std::stop_token& stop) { return queue->ask(index, stop); },
          .task = task,
          .has_masks = has_masks,
          .keypoints = keypoints,
          .schema = {std::move(classes), std::move(flip_index)},
          .is_constant = is_constant};
}

}  // namespace

void bind_sequence(nb::module_& module) {
  nb::class_<Requests>(module, "Requests")
      .def(nb::init())
      .def("enter", [](const Requests& requests) { return requests.queue->enter(); })
      .def("leave", [](const Requests& requests) { requests.queue->leave(); })
      .def("next", [](const Requests& requests) { return requests.queue->next_request(); })
      .def("answer", &answer_request)
      .def("fail", [](const Requests& requests, std::string error) { requests.queue->answer({}, std::move(error)); });
  nb::class_<SampleSequence>(module, "SampleSequence").def(nb::new_(&make_sequence));
}

}  // namespace augmill::python
