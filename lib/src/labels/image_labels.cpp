#include "labels/image_labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "labels/names.hpp"
#include "labels/text.hpp"
#include "util/hash.hpp"

namespace augmill::labels {
namespace {

class CopiedLabels final : public ImageLabels {
 public:
  explicit CopiedLabels(Sidecar sidecar)
      : sidecar_(std::move(sidecar)), bytes_(read_named(sidecar_.file, sidecar_.name)) {}

  [[nodiscard]] std::uint64_t hash() const override { return hash_of(bytes_); }
  [[nodiscard]] LabelOutput follow(const PlannedOutput& variant) const override {
    return {.files = {{sidecar_.output_for(variant.output), bytes_}}};
  }
  void show(const SampledPlan& /*sampled*/, Overlay& /*overlay*/) const override {}

 private:
  Sidecar sidecar_;
  Bytes bytes_;
};

class CombinedLabels final : public ImageLabels {
 public:
  explicit CombinedLabels(std::vector<std::unique_ptr<ImageLabels>> parts) : parts_(std::move(parts)) {}

  [[nodiscard]] std::uint64_t hash() const override {
    std::uint64_t all = 0;
    for (const auto& part : parts_) all = hash_of(std::to_string(part->hash()), all);
    return all;
  }

  [[nodiscard]] LabelOutput follow(const PlannedOutput& variant) const override {
    LabelOutput all;
    for (const auto& part : parts_) {
      LabelOutput one = part->follow(variant);
      std::ranges::move(one.files, std::back_inserter(all.files));
      std::ranges::move(one.warnings, std::back_inserter(all.warnings));
      for (const auto& [fate, count] : one.objects) all.objects[fate] += count;
    }
    return all;
  }

  void show(const SampledPlan& sampled, Overlay& overlay) const override {
    for (const auto& part : parts_) part->show(sampled, overlay);
  }

 private:
  std::vector<std::unique_ptr<ImageLabels>> parts_;
};

}  // namespace

std::string Sidecar::output_for(std::string_view image) const {
  return fmt::format("{}{}{}", output_folder, without_extension(last_part(image)), output_extension);
}

ObjectLabels::ObjectLabels(Scene scene, const LabelRules& rules, std::uint64_t hash)
    : scene_(std::move(scene)), rules_(rules), hash_(hash) {}

std::uint64_t ObjectLabels::hash() const { return hash_frame(scene_.frame(), hash_); }

LabelOutput ObjectLabels::follow(const PlannedOutput& variant) const {
  Followed followed = scene_.follow(variant.sampled, rules_);
  write(variant, followed);
  return std::move(followed.report);
}

void ObjectLabels::show(const SampledPlan& sampled, Overlay& overlay) const {
  Followed followed = scene_.follow(sampled, rules_);
  std::ranges::move(followed.objects, std::back_inserter(overlay.objects));
  std::ranges::move(followed.report.warnings, std::back_inserter(overlay.warnings));
}

std::unique_ptr<ImageLabels> copied(Sidecar sidecar) { return std::make_unique<CopiedLabels>(std::move(sidecar)); }

std::unique_ptr<ImageLabels> combined(std::vector<std::unique_ptr<ImageLabels>> parts) {
  if (parts.size() > 1) return std::make_unique<CombinedLabels>(std::move(parts));
  return parts.empty() ? nullptr : std::move(parts.front());
}

std::uint64_t hash_frame(const Frame& frame, std::uint64_t seed) {
  const auto [transpose, flip_x, flip_y] = frame.orientation;
  return hash_of(fmt::format("{} {} {}", transpose, flip_x, flip_y), seed);
}

}  // namespace augmill::labels
