#include "cpu/renderer.hpp"

#include <algorithm>

#include "augmill/error.hpp"
#include "codec/decode_cache.hpp"
#include "cpu/decode_plan.hpp"
#include "cpu/kernels/fixed_sample.hpp"
#include "cpu/stage_runner.hpp"

namespace augmill {
namespace {

static_assert(DecodeCache::widest <= kernels::most_fixed_coordinate);

struct Job {
  std::size_t plan;
  DecodePlan decoding;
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

const DecodeRegion& window_of(const Job& job) { return job.decoding.window; }

std::size_t shared_prefix(std::span<const Job> jobs) {
  std::span<const Stage> prefix = jobs.front().decoding.plan.stages;
  for (const Job& job : jobs.subspan(1))
    prefix = {prefix.begin(), std::ranges::mismatch(prefix, job.decoding.plan.stages).in1};
  return prefix.size();
}

class CpuRenderer final : public Renderer {
 public:
  void render(const RenderRequest& request, const ResultCallback& deliver) override {
    const auto* file = std::get_if<EncodedImage>(&request.source);
    std::vector<Job> jobs;
    for (const Plan& plan : request.plans) {
      const Stopwatch stopwatch{stats_, "plan"};
      jobs.push_back({jobs.size(), file != nullptr ? plan_decoding(plan, request.exact, file->orientation, file->scales)
                                                   : plan_decoding(plan, request.exact)});
    }
    for_each_group(
        jobs, [](const Job& job) { return window_of(job).scale_num; },
        [&](std::span<Job> alike) {
          if (decode_once(request, alike, deliver).empty()) return;
          // Damage that only some of the copies reach must not fail the others, or a copy would depend on its company.
          for_each_group(alike, window_of, [&](std::span<Job> same) {
            const std::string error = decode_once(request, same, deliver);
            for (const Job& job : same)
              if (!error.empty()) deliver({.plan = job.plan, .error = error});
          });
        });
    decoded_.trim();
    runner_.trim();
  }

  [[nodiscard]] StageStats stats() const override { return stats_; }

 private:
  struct Decoded {
    Pixels pixels;
    bool lost_transparency = false, is_disposable = false;
  };

  Decoded decode(const ImageSource& source, const DecodeRegion& window) {
    const auto* file = std::get_if<EncodedImage>(&source);
    if (file == nullptr) return {std::get<Image>(source).view().pixels.crop(window.region)};
    if (const auto cached = file->cache != nullptr ? file->cache->crop(*file, window, decoder_) : std::nullopt)
      return {cached->pixels, cached->lost_transparency};
    const Pixels pixels = decoder_.decode(*file, window, decoded_);
    return {pixels, decoder_.lost_transparency(), true};
  }

  // Delivers jobs of one scale from one decode; or delivers nothing, and says why the decode failed.
  std::string decode_once(const RenderRequest& request, std::span<Job> jobs, const ResultCallback& deliver) {
    DecodeRegion window = window_of(jobs.front());
    for (const Job& job : jobs) window.region = bounding(window.region, window_of(job).region);
    Decoded decoded;
    try {
      const Stopwatch stopwatch{stats_, "decode"};
      decoded = decode(request.source, window);
    } catch (const InputError& error) {
      return error.what();
    }
    decoded.is_disposable &= jobs.size() == 1;
    const auto start_of = [](const Job& job) { return std::pair{window_of(job), job.decoding.precision}; };
    for_each_group(jobs, start_of, [&](std::span<Job> same) {
      Rect part = window_of(same.front()).region;
      part.x -= window.region.x;
      part.y -= window.region.y;
      finish(request, same, decoded, part, deliver);
    });
    return {};
  }

  // Runs the stages that the jobs share once, and then each one's own.
  void finish(const RenderRequest& request, std::span<const Job> jobs, const Decoded& decoded, Rect part,
              const ResultCallback& deliver) {
    ImageView image{decoded.pixels.crop(part), request.plans.front().input.channels};
    std::size_t done = 0;
    const std::size_t shared = jobs.size() > 1 ? shared_prefix(jobs) : 0;
    for (const auto& [plan, decoding] : jobs) {
      RenderResult rendered{.plan = plan, .explanation = request.explain ? describe(decoding) : ""};
      rendered.lost_transparency = decoded.lost_transparency;
      const std::span stages{decoding.plan.stages};
      try {
        if (done < shared) {
          image = runner_.run(stages.first(shared), image, stats_, decoding.precision);
          runner_.keep();
          done = shared;
        }
        rendered.image = runner_.run(stages.subspan(done), image, stats_, decoding.precision, decoded.is_disposable);
        if (request.encode) {
          const Stopwatch stopwatch{stats_, "encode"};
          rendered.bytes = encoder_.encode(rendered.image, *request.encode);
        }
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
  StageStats stats_;
};

}  // namespace

std::unique_ptr<Renderer> make_cpu_renderer() { return std::make_unique<CpuRenderer>(); }

}  // namespace augmill
