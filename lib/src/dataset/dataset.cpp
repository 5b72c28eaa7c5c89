#include "dataset/dataset.hpp"

#include <algorithm>

#include "augmill/error.hpp"
#include "dataset/join/part.hpp"
#include "dataset/writer.hpp"

namespace augmill {

LabelContents& LabelContents::operator|=(const LabelContents& other) {
  using Own = LabelContents;
  for (const auto member : {&Own::objects, &Own::polygons, &Own::keypoints, &Own::crowds, &Own::scores,
                            &Own::several_classes, &Own::weights})
    this->*member |= other.*member;
  return *this;
}

Annotations Reader::read(const Sample& /*sample*/, const EncodedImage& image) const {
  return {.frame = frame_of(image, false)};
}

std::unique_ptr<Writer> Reader::same_layout_writer(const WriteRequest& /*request*/) const {
  return std::make_unique<Writer>();
}

bool is_present(const Dataset& dataset, File file) {
  return dataset.files->find(file.name()) == file ||
         std::ranges::any_of(dataset.parts, [&](const auto& part) { return is_present(part->dataset, file); });
}

void report_unnamed(Annotations& annotations, std::string message, bool is_required) {
  if (is_required) throw InputError{Diagnostic{.kind = DiagnosticKind::unnamed_class, .message = message}};
  annotations.unnamed_classes.insert(std::move(message));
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
