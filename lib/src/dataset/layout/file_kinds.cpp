#include "dataset/layout/file_kinds.hpp"

#include <string>
#include <vector>

#include "dataset/layout/splits.hpp"
#include "dataset/names.hpp"
#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill {

bool is_harmless_by_name(std::string_view name) {
  constexpr std::string_view extensions =
      ".md .rst .pdf .html .htm .doc .docx .odt .rtf .tex .bib .cff .url .py .pyc .ipynb .sh .bat .ps1 .m .r .js .css "
      ".c .cpp .h .toml .cfg .ini .lock .log .cache .tmp .bak .md5 .sha1 .sha256 .xmp .aae .thm .ovr .db .torrent "
      ".pt .pth .onnx .ckpt .weights .safetensors .mp4 .mov .avi .mkv .dvc";
  constexpr std::string_view words =
      "readme license licence licenses copying copyright notice citation credits attribution authors changelog todo "
      "note notes requirements makefile dockerfile checksums checksum sums sha md submission";
  const std::string_view own = base_name(name);
  const std::string extension = to_lower(extension_of(own));
  if (is_listed(extension, extensions) || own.ends_with(".aux.xml") || own.ends_with('~') || own == "lost+found")
    return true;
  if (is_listed(extension, ".svg .ico .psd")) return has_word(own, "logo icon favicon badge banner");
  // The labels of a licence plate or of a banknote are named for their image, and so have a number.
  const bool is_numbered = has_digit(own) && !has_word(own, "readme sums sum submission");
  return !is_image_name(own) && !is_numbered && has_word(own, words) && !has_word(own, "plate plates");
}

bool is_class_list(std::string_view name) {
  const std::string extension = to_lower(extension_of(name));
  if (is_listed(extension, ".names .labels .pbtxt")) return true;
  const std::vector<std::string> words = name_words(file_stem(name));
  return is_listed(extension, ".txt .csv .json .yaml .yml") && !split_in_words(file_stem(name)) &&
         (has_word(
              file_stem(name),
              "classes classnames classlist names categories labelmap legend wnids synsets colors colours colormap") ||
          (!words.empty() && is_listed(words.back(), "labels map dict words list") &&
           has_word(file_stem(name), "labels label class synset words")) ||
          to_lower(file_stem(name)) == "id2label");
}

}  // namespace augmill
