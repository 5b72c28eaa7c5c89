#include "cpu/cpu_renderer.hpp"

#include <algorithm>

#include "augmill/error.hpp"
#include "cpu/route.hpp"
#include "cpu/stage_runner.hpp"

namespace augmill {
namespace {

struct Job {
  std::size_t plan;
  Route route;
};

// Calls `visit` with each group of jobs that have the same key.
template <class Key, class Visit>
void for_each_group(std::span<Job> jobs, Key key, Visit visit) {
  for (auto first = jobs.begin(); first != jobs.end();) {
    const auto end = std::partition(first + 1, jobs.end(), [&](const Job& job) { return key(job) == key(*first); });
    visit(std::span{first, end});
    first = end;
  }
}

const Window& window_of(const Job& job) { return job.route.window; }

std::size_t shared_prefix(std::span<const Job> jobs) {
  std::span<const Stage> prefix = jobs.front().route.plan.stages;
  for (const Job& job : jobs.subspan(1))
    prefix = {prefix.begin(), std::ranges::mismatch(prefix, job.route.plan.stages).in1};
  return prefix.size();
}

class CpuRenderer final : public Renderer {
 public:
  void render(const Order& order, const Deliver& deliver) override {
    std::vector<Job> jobs;
    for (const Plan& plan : order.plans) {
      const Stopwatch stopwatch{tally_, "plan"};
      jobs.push_back({jobs.size(), choose_route(order.source, plan, order.exact)});
    }
    for_each_group(
        jobs, [](const Job& job) { return window_of(job).eighths; },
        [&](std::span<Job> alike) {
          if (decode_once(order, alike, deliver).empty()) return;
          // Damage that only some of the copies reach must not fail the others, or a copy would depend on its company.
          for_each_group(alike, window_of, [&](std::span<Job> same) {
            const std::string error = decode_once(order, same, deliver);
            for (const Job& job : same)
              if (!error.empty()) deliver({.plan = job.plan, .error = error});
          });
        });
    decoded_.trim();
    runner_.trim();
  }

  [[nodiscard]] Tally tally() const override { return tally_; }

 private:
  // Delivers jobs of one scale from one decode; or delivers nothing, and says why the decode failed.
  std::string decode_once(const Order& order, std::span<Job> jobs, const Deliver& deliver) {
    Window window = window_of(jobs.front());
    for (const Job& job : jobs) window.region = bounding(window.region, window_of(job).region);
    Pixels decoded;
    try {
      const Stopwatch stopwatch{tally_, "decode"};
      decoded = decoder_.decode(order.source, window, decoded_);
    } catch (const InputError& error) {
      return error.what();
    }
    for_each_group(jobs, window_of, [&](std::span<Job> same) {
      Rect part = window_of(same.front()).region;
      part.x -= window.region.x;
      part.y -= window.region.y;
      finish(order, same, {decoded.crop(part), order.source.channels}, deliver);
    });
    return {};
  }

  // Runs the stages that the jobs share once, and then each one's own.
  void finish(const Order& order, std::span<const Job> jobs, Picture picture, const Deliver& deliver) {
    std::size_t done = 0;
    const std::size_t shared = jobs.size() > 1 ? shared_prefix(jobs) : 0;
    for (const auto& [plan, route] : jobs) {
      Rendered rendered{.plan = plan, .explanation = order.explain ? describe(route) : ""};
      const std::span stages{route.plan.stages};
      try {
        if (done < shared) {
          picture = runner_.run(stages.first(shared), picture, tally_);
          runner_.keep();
          done = shared;
        }
        const Picture result = runner_.run(stages.subspan(done), picture, tally_);
        const Stopwatch stopwatch{tally_, "encode"};
        rendered.bytes = encoder_.encode(result.pixels, result.channels, order.output);
      } catch (const InputError& error) {
        rendered.error = error.what();
      }
      deliver(rendered);
    }
  }

  Decoder decoder_;
  PixelBuffer decoded_;
  StageRunner runner_;
  Encoder encoder_;
  Tally tally_;
};

}  // namespace

std::unique_ptr<Renderer> make_cpu_renderer() { return std::make_unique<CpuRenderer>(); }

Tally& Tally::operator+=(const Tally& other) {
  for (const auto& [kind, spent] : other.time) time[kind] += spent;
  for (const auto& [kind, count] : other.on_device) on_device[kind] += count;
  for (const auto& [reason, count] : other.on_cpu) on_cpu[reason] += count;
  return *this;
}

}  // namespace augmill
