// Captions: a text file of prose beside each image, as diffusion training has it. Each output gets a copy.

#include <algorithm>
#include <memory>
#include <string>

#include "augmill/error.hpp"
#include "dataset/formats.hpp"
#include "dataset/reading.hpp"
#include "dataset/text.hpp"
#include "util/hash.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// Coordinates would not follow the image. So text is no caption if it has four numbers in a row, or if its numbers are
// not outnumbered by words.
bool is_prose(std::string_view text) {
  std::string spaced{text};
  std::ranges::replace_if(
      spaced, [](char letter) { return std::string_view{",;:=[](){}\""}.find(letter) != std::string_view::npos; }, ' ');
  std::vector<std::string_view> words = split_words(spaced);
  std::erase(words, "-");
  const auto is_number = [](std::string_view word) { return parse_number(word).has_value(); };
  const auto numbers = std::ranges::count_if(words, is_number);
  const auto is_as = [&](std::string_view word, bool numeric) { return is_number(word) == numeric; };
  return numbers < std::ssize(words) && (numbers < 2 || 2 * numbers < std::ssize(words)) &&
         std::search_n(words.begin(), words.end(), 4, true, is_as) == words.end() &&
         text.find('\0') == std::string_view::npos && !trimmed(text).starts_with('{') &&
         !trimmed(text).starts_with("<?");
}

class CaptionWriter final : public Writer {
 public:
  // Where a table holds the captions, every image gets a file.
  CaptionWriter(const WriteRequest& request, bool mirrors)
      : mirrors_(mirrors), usual_extension_(request.info.format == captions_format.name ? "" : ".txt") {}

  void place(Sample& sample, std::string_view name) const override {
    const std::string folder = split_folder("", sample);
    if (!mirrors_)
      place_sample(sample, name, folder, folder,
                   sample.object_file() != nullptr ? sample.object_file()->output_extension : usual_extension_);
  }

  [[nodiscard]] std::string format(const OutputImage& /*image*/, Annotations& annotations) const override {
    return annotations.caption;
  }

 private:
  bool mirrors_;
  std::string_view usual_extension_;
};

class CaptionReader final : public Reader {
 public:
  [[nodiscard]] Annotations read(const Sample& sample, const EncodedImage& image) const override {
    Annotations annotations = Reader::read(sample, image);
    if (sample.object_file() == nullptr) return annotations;
    const File file = sample.object_file()->file;
    const std::string text = file.text(max_config_bytes);
    if (!trimmed(text).empty() && !is_prose(text))
      throw InputError{Diagnostic{
          .kind = DiagnosticKind::malformed_label,
          .file = file.name(),
          .message =
              "the other text files are captions, but this file holds numbers, which would not move with the image"}};
    annotations.hash = hash_of(text);
    annotations.caption = text;
    return annotations;
  }

  [[nodiscard]] std::unique_ptr<Writer> same_layout_writer(const WriteRequest& request) const override {
    return std::make_unique<CaptionWriter>(request, true);
  }
};

void open_captions(Reading& reading, std::span<const File> /*indexes*/) {
  for (Sample& sample : reading.dataset.samples)
    if (!sample.label_files.back().file) sample.label_files.pop_back();
  reading.dataset.info.kind = LabelKind::captions;
  reading.dataset.info.has_captions = true;
  reading.dataset.reader = std::make_unique<CaptionReader>();
}

std::unique_ptr<Writer> make_caption_writer(const WriteRequest& request) {
  if (!request.info.has_captions) throw UsageError{"--to captions: INPUT has no captions"};
  return std::make_unique<CaptionWriter>(request, false);
}

}  // namespace

const DatasetFormat captions_format{.name = "captions",
                                    .title = "captions",
                                    .extensions = ".txt .caption",
                                    .detect = [](const Evidence& evidence) { return is_prose(evidence.head); },
                                    .open = open_captions,
                                    .make_writer = make_caption_writer};

}  // namespace augmill
