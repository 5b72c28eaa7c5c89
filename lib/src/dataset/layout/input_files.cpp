#include "dataset/layout/input_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <system_error>
#include <utility>

#include "augmill/error.hpp"
#include "codec/raster.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/names.hpp"
#include "storage/archive/archive_source.hpp"
#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

void check_flags(const Reading& reading) {
  const Input& input = reading.input;
  const auto refuse_if = [](bool is_wrong, const std::string& message) {
    if (is_wrong) throw UsageError{message};
  };
  const DatasetFormat* format = reading.format_asked();
  const auto excludes = [&](const DatasetFormat& needed) { return format != nullptr && format->open != needed.open; };
  refuse_if(!input.format.empty() && input.format != "auto" && find_format(input.format) == nullptr,
            "--labels: there is no format called " + input.format);
  refuse_if(!input.annotations.empty() && format != nullptr && format->extensions.empty(),
            "--annotations cannot be used with --labels " + input.format);
  refuse_if(!(input.file_column + input.label_column).empty() && excludes(csv_format),
            "--file-column and --label-column can be used only with --labels csv");
  refuse_if(input.voc_zero_based && excludes(voc_format), "--voc-zero-based can be used only with --labels voc");
  refuse_if(
      reading.input_file && !is_image_name(reading.input_file.name()) && excludes(yolo_format),
      "INPUT is a data.yaml, so the labels are YOLO\n  For other labels or none, give a folder of images as INPUT.");

  std::set<std::string> taken{"annotations", "images", "imagesets", "jpegimages", "labels"};
  if (!input.masks.empty()) taken.insert("masks");
  for (const ImagePair& pair : input.pairs) {
    refuse_if(!stays_inside(pair.name) || pair.name.find_first_of("/.") != std::string::npos,
              fmt::format("--pair {}: the name becomes a folder in OUTPUT, so it cannot contain a slash or a dot",
                          pair.name));
    refuse_if(!taken.insert(to_lower(pair.name)).second,
              fmt::format("--pair {}: another folder of OUTPUT already has that name", pair.name));
  }
}

bool is_manifest(File file) {
  const std::string_view name = base_name(file.name());
  return name.starts_with("manifest.") && name.ends_with(".jsonl") &&
         file.head(64).find("\"augmill\"") != std::string::npos;
}

// An earlier OUTPUT inside INPUT holds copies of its images. One that is a split, or all that there is, is data.
void leave_out_earlier_outputs(Reading& reading) {
  std::set<std::string> outputs;
  for (const File file : reading.files.all())
    if (is_manifest(file)) {
      reading.claims.claim(file, Role::harmless);
      reading.dataset.manifests.push_back(file);
      outputs.emplace(folder_of(file.name()));
    }
  const auto is_in_output = [&](File file) {
    for (auto folder = folder_of(file.name()); !folder.empty(); folder = folder_of(folder))
      if (outputs.contains(std::string{folder}) && !split_named(base_name(folder))) return true;
    return false;
  };
  const auto is_original = [&](File file) { return is_image_name(file.name()) && !is_in_output(file); };
  if (outputs.empty()) return;
  const bool has_originals = std::ranges::any_of(reading.claimed_as(Role::unclaimed), is_original);
  reading.is_own_output = outputs.contains("") || !has_originals;
  if (!has_originals) return;
  for (const File file : reading.files.all())
    if (is_in_output(file)) reading.claims.claim(file, Role::harmless);
  for (const std::string& folder : outputs)
    if (!folder.empty() && !split_named(base_name(folder)))
      reading.dataset.notices.push_back(fmt::format("left out {}/, which is the output of an earlier run", folder));
}

// What archivers, file servers and trainers put into a dataset's folder.
bool is_in_folder_of_tool(std::string_view name) {
  std::string_view before;
  for (std::size_t end = 0; (end = name.find('/')) != std::string_view::npos; name.remove_prefix(end + 1)) {
    const std::string_view folder = name.substr(0, end);
    if (is_listed(folder, "__MACOSX @eaDir __pycache__ node_modules site-packages $RECYCLE.BIN wandb lightning_logs") ||
        (std::exchange(before, folder) == "runs" && is_listed(folder, "detect segment pose obb classify")))
      return true;
  }
  return false;
}

// For INPUT = set/images/train, the folders set/labels/train, set/masks/train and so on, and the files in set/.
void mount_neighbours(Reading& reading) {
  FileTable& files = reading.files;
  const Source& source = files.source();
  const std::string root = (source.root() / "").native();
  const auto mount = [&](const std::string& folder, std::initializer_list<const char*> extensions) {
    if (!reading.input_file) files.mount(source.name_of(folder));
    for (const char* extension : extensions)
      if (reading.input_file)
        files.mount(source.name_of(fmt::format("{}{}{}", folder, file_stem(reading.input_file.name()), extension)));
  };
  mount(root, {".txt", ".xml", ".json", ".caption"});
  for (const char* images : {"images", "JPEGImages", "image", "img", "imgs", "pics"}) {
    const auto labels = with_folder(root, images, "labels");
    if (!labels) continue;
    for (const char* folder : {"labels", "Labels", "label", "labelTxt", "annfiles", "annotations", "Annotations", "ann",
                               "anns", "xml", "xmls", "txt"})
      mount(with_folder(root, images, folder).value_or(""), {".txt", ".xml", ".json"});
    for (const char* folder :
         {"masks", "Masks", "mask", "gt", "GT", "depth", "SegmentationClass", "SegmentationObject"})
      mount(with_folder(root, images, folder).value_or(""), {".png"});
    if (reading.input_file) continue;
    const std::string top = root.substr(0, shared_folders_size(root, *labels));
    if (std::ranges::count(root.substr(top.size()), '/') > 2) continue;  // So far up, it is some other folder.
    files.mount(source.name_of(top), false);
    files.mount(source.name_of(top + "ImageSets"));
  }
  // Roboflow's data.yaml lies above train/ and train/images/.
  const std::string_view own_folder = folder_of(root), above = folder_of(own_folder);
  if (!reading.input_file && split_named(base_name(own_folder))) files.mount("..", false);
  if (!reading.input_file && split_named(base_name(above)) && base_name(own_folder) == "images")
    files.mount("../..", false);
  // COCO's own layout has train2017/ beside annotations/instances_train2017.json.
  if (const std::string own = source.root().filename(); !reading.input_file && files.is_folder("../annotations"))
    for (const Source::Entry& entry : source.list("../annotations", false))
      if (entry.name.ends_with(fmt::format("_{}.json", own))) files.mount(entry.name);
}

// Among images of other formats, a .npy file may hold labels or features.
bool is_other_array(File file, const Reading& reading) {
  if (!has_extension(file.name(), ".npy")) return false;
  const std::string head = file.head(4096);
  return why_array_is_no_image(Bytes{head.begin(), head.end()}, reading.options.array_layout).has_value();
}

// A lone "coco8/" in an archive only wraps the dataset, but "val2017/" or "images/" is part of it.
bool is_folder_of_layout(std::string_view name) {
  return split_named(name.substr(0, name.find_last_not_of("0123456789_-") + 1)) || to_lower(name) == "images";
}

}  // namespace

std::unique_ptr<const Source> source_of_input(const std::filesystem::path& input, const std::filesystem::path& output) {
  if (!archive_in_path(input).empty()) try {
      return ArchiveSource::open_input(input, output, is_folder_of_layout);
    } catch (const InputError& error) {
      throw UsageError{error.diagnostic()};
    }

  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(input, error);
  if (!std::filesystem::exists(status))
    throw UsageError{Diagnostic{.file = input, .message = "the path cannot be read: " + error.message()}};
  if (std::filesystem::is_directory(status)) return std::make_unique<FolderSource>(input, output);
  if (is_other_archive_name(input.native()))
    throw UsageError{Diagnostic{.file = input,
                                .message = "augmill reads only .zip, .tar and .tar.gz archives that are in one part",
                                .hint = "Unpack it, and give the folder as INPUT."}};
  return std::make_unique<FolderSource>(input.parent_path(), output);
}

void list_input(Reading& reading) {
  const Input& input = reading.input;
  const std::string name = input.path.filename();
  const bool is_file = !name.empty() && resolved(input.path) != resolved(reading.files.source().root());
  reading.files.mount(is_file ? name : "");
  if (is_file) reading.input_file = reading.files.expect(name);
  check_flags(reading);
  if (is_file && !is_image_name(name) && !is_listed(to_lower(extension_of(name)), ".yaml .yml .data")) {
    Input folder = input;
    folder.path = input.path.has_parent_path() ? input.path.parent_path() : ".";
    folder.annotations = input.path;
    const bool is_index = is_listed(to_lower(extension_of(name)), ".json .csv .tsv");
    throw UsageError{
        Diagnostic{.file = input.path,
                   .message = "INPUT is not a folder, an archive, a data.yaml or an image that augmill reads",
                   .hint = "Give the dataset's folder as INPUT.",
                   .retry = is_index ? std::make_shared<const Input>(std::move(folder)) : nullptr}};
  }
  if (has_extension(name, ".data") && is_file) reading.files.mount("");

  const std::vector<Pattern> globs = ignore_globs(input);
  for (const File file : reading.files.all())
    if (is_ignored(globs, file.name()))
      reading.claims.claim(file, Role::ignored);
    else if (is_in_folder_of_tool(file.name()))
      reading.claims.claim(file, Role::harmless);
  leave_out_earlier_outputs(reading);
}

void claim_images(Reading& reading) {
  const std::optional<Pattern> chosen = images_pattern(reading);
  const std::vector<Pattern> globs = ignore_globs(reading.input);
  std::vector<File> images = reading.claimed_as(Role::unclaimed);
  std::erase_if(images, [&](File file) {
    return !is_image_name(file.name()) || (chosen && !chosen->match(file.name())) || is_ignored(globs, file.name());
  });
  if (!std::ranges::all_of(images, [](File file) { return has_extension(file.name(), ".npy"); }))
    std::erase_if(images, [&](File file) { return is_other_array(file, reading); });
  for (const File image : images) reading.claims.claim(image, Role::image);
  reading.picks_images |= chosen.has_value() || static_cast<bool>(reading.input_file);

  const bool is_config = reading.input_file && !is_image_name(reading.input_file.name());
  if (reading.format_asked() != &plain_format && !is_config) mount_neighbours(reading);
  for (const File file : reading.files.all())
    if (is_ignored(globs, file.name())) reading.claims.claim(file, Role::ignored);
}

void require_images(const Reading& reading) {
  if (!reading.dataset.samples.empty()) return;
  const Input& input = reading.input;
  const auto other = std::ranges::find_if(reading.files.all(), is_image_name, &File::name);
  Diagnostic error{.file = input.path, .message = "no images were found"};
  if (!input.images.empty() && other != reading.files.all().end())
    error.hint = fmt::format("No image matches --images {}. Write the pattern relative to INPUT, which has {}.",
                             input.images, other->name());
  else if (other != reading.files.all().end())
    error.hint = fmt::format("Every image, such as {}, is a mask, a pair, or left out.", other->name());
  else if (const auto archive = std::ranges::find_if(reading.files.all(), is_archive_name, &File::name);
           archive != reading.files.all().end())
    error.hint = fmt::format("INPUT holds the archive {}. {}", archive->name(),
                             archive_in_path(input.path).empty() ? "Unpack it, or give that file alone as INPUT."
                                                                 : "Unpack INPUT, and give that folder instead.");
  else
    error.hint = "augmill reads JPEG, PNG, WebP, TIFF, BMP, GIF, HEIC, AVIF and .npy files that are not hidden.";
  throw UsageError{std::move(error)};
}

std::string mount_pattern(Reading& reading, const std::string& pattern) {
  const std::string folder = folder_prefix(pattern.substr(0, pattern.find_first_of("{*?\\")));
  std::filesystem::path path = reading.files.source().root() / folder;
  // People also type it from where they are, as they do INPUT.
  const auto is_folder = [&](const std::filesystem::path& place) {
    return reading.files.is_folder(reading.files.admit_argument(place));
  };
  if (!is_folder(path) && is_folder(folder)) path = folder;
  const std::string name = folder.empty() ? "" : reading.files.mount_argument(path);
  return escape_pattern(name) + (name.empty() ? "" : "/") + pattern.substr(folder.size());
}

std::string mount_path(Reading& reading, std::string_view flag, const std::filesystem::path& path) {
  const Source& source = reading.files.source();
  for (const std::filesystem::path& place : {path, source.root() / path})
    if (reading.files.exists(reading.files.admit_argument(place))) return reading.files.mount_argument(place);
  throw UsageError{fmt::format("{} {}: there is no such file or folder", flag, path.native())};
}

std::optional<Pattern> images_pattern(Reading& reading) {
  const std::string& images = reading.input.images;
  if (images.empty()) return std::nullopt;
  if (is_pattern(images)) return Pattern{mount_pattern(reading, images)};
  const std::string name = mount_path(reading, "--images", images);
  if (!reading.files.is_folder(name)) return Pattern{escape_pattern(name)};
  return Pattern{escape_pattern(name) + (name.empty() ? "" : "/") + "**/{id}.*"};
}

// As in a .gitignore, a glob without a slash matches at any depth, and one that names a folder takes all that is in it.
std::vector<Pattern> ignore_globs(const Input& input) {
  std::vector<Pattern> globs;
  for (std::string_view glob : input.ignore) {
    if (glob.ends_with('/')) glob.remove_suffix(1);
    const std::string_view start = glob.find('/') == std::string_view::npos ? "**/" : "";
    glob.remove_prefix(glob.starts_with("./") ? 2 : glob.starts_with('/') ? 1 : 0);
    globs.emplace_back(fmt::format("{}{}", start, glob));
    if (!glob.ends_with("**")) globs.emplace_back(fmt::format("{}{}/**", start, glob));
  }
  return globs;
}

bool is_ignored(const std::vector<Pattern>& globs, std::string_view name) {
  return std::ranges::any_of(globs, [&](const Pattern& glob) { return glob.match(name).has_value(); });
}

}  // namespace augmill
