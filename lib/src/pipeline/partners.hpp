#pragma once

#include <map>
#include <mutex>
#include <tuple>
#include <vector>

#include "ops/needs.hpp"
#include "ops/plan_builder.hpp"
#include "pipeline/output_id.hpp"
#include "pipeline/sample_cache.hpp"
#include "pipeline/scan.hpp"

namespace augmill {

// Chooses the images that are mixed into an output.
//
// The images of a split lie round a ring, by the hashes of their names, and an output takes its partners from its
// nearest neighbours there. So a run that goes round the ring decodes each image once, and not once for each use.
// Of the neighbours, the one whose hash with the draw's is highest wins; so a new file changes few outputs.
// Successive copies have different rings.
class Partners {
 public:
  using Position = std::pair<std::uint64_t, std::uint64_t>;  // Of an image, and of its tile.

  // The reader and the cache outlive it. Throws UsageError if a step would have nothing to paste.
  Partners(const SampleReader& reader, const PipelineNeeds& needs, std::span<const SampleFacts> facts,
           const SampleCache& cache);

  [[nodiscard]] Position position_of(const OutputId& id) const;

  // Null if no image can be read. An output is its own partner only if there is no other.
  // May be called from many threads at once.
  [[nodiscard]] std::shared_ptr<const PartnerImage> pick(const OutputId& id, const PartnerRequest& request) const;

 private:
  struct Candidate {
    std::size_t sample = 0;
    ImageOrTile item;
    std::uint64_t group = 0;  // Only those of one split, with the same kinds of masks, are mixed.
  };
  using Ring = std::vector<std::pair<Position, const Candidate*>>;

  [[nodiscard]] const Ring& ring_for(const OutputId& id, const Pasteable* pasteable) const;

  struct Rings {
    std::mutex mutex;
    std::map<std::tuple<std::uint64_t, int, std::optional<Pasteable>>, Ring> all;
  };

  const SampleReader& reader_;
  const SampleCache& cache_;
  std::vector<Candidate> candidates_;
  PerProcess<Rings> rings_;
};

}  // namespace augmill
