#include "dataset/dataset.hpp"

#include "augmill/error.hpp"
#include "dataset/names.hpp"
#include "dataset/writer.hpp"

namespace augmill {

Annotations Reader::read(const Sample& /*sample*/, const EncodedImage& image) const {
  return {.frame = frame_of(image, false)};
}

std::unique_ptr<Writer> Reader::mirror(const WriteRequest& /*request*/) const { return std::make_unique<Writer>(); }

Dataset listed_dataset(const ReadRequest& request) {
  const std::filesystem::path& path = request.input.path;
  Dataset dataset{.warnings = request.listing.warnings};
  if (!is_folder(path)) dataset.samples.push_back({path.filename(), path, path.filename()});
  dataset.samples.reserve(request.listing.images.size());
  for (const std::string& name : request.listing.images) dataset.samples.push_back(sample_at(path.native(), name));
  return dataset;
}

void report_unnamed(Annotations& annotations, std::string message, bool is_required) {
  if (is_required) throw InputError{message};
  annotations.warn(std::move(message));
}

Frame frame_of(const EncodedImage& image, bool stored) {
  return stored ? Frame{image.stored, from_exif(image.orientation)} : Frame{image.oriented().size};
}

std::optional<Frame> frame_of(const EncodedImage& image, bool stored, Size declared) {
  for (const bool choice : {stored, !stored})
    if (const Frame frame = frame_of(image, choice); frame.size == declared) return frame;
  return std::nullopt;
}

}  // namespace augmill
