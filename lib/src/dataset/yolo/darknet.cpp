#include "dataset/yolo/darknet.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

bool is_names_file(std::string_view name) {
  return has_extension(name, ".names") || has_extension(name, ".labels") || lowered(last_part(name)) == "classes.txt";
}

// Of a line of obj.data.
std::pair<std::string_view, std::string_view> key_and_value(std::string_view line) {
  const std::size_t sign = std::min(line.find('='), line.size());
  return {trimmed(line.substr(0, sign)), trimmed(line.substr(std::min(sign + 1, line.size())))};
}

class DarknetFolder {
 public:
  DarknetFolder(const std::filesystem::path& root, Dataset& dataset, YoloSource& source)
      : root_(root), dataset_(dataset), source_(source) {}

  void read(std::span<const std::string> names) {
    std::map<std::string, Split> lists;
    for (const std::string& name : names) {
      const bool is_at_top = name.find('/') == std::string::npos;
      if (is_names_file(name)) read_names(name);
      if (is_at_top && lowered(name) == "notes.json") source_.notes[name] = text_of(name);
      if (is_at_top && has_extension(name, ".data")) read_obj_data(name, lists);
      if (const auto split = split_named(without_extension(name)); split && has_extension(name, ".txt"))
        lists.emplace(name, *split);
    }
    for (const auto& [name, split] : lists) read_list(name, split);
    const auto unlisted =
        std::ranges::count_if(dataset_.samples, [&](const Sample& sample) { return !listed_.contains(&sample); });
    if (!listed_.empty() && unlisted > 0)
      dataset_.warnings.push_back(
          fmt::format("{} images are in none of the lists, and are done all the same", unlisted));
  }

 private:
  std::string text_of(const std::string& name) {
    dataset_.files.push_back(root_ / name);
    return read_text(root_ / name, name, max_config_bytes);
  }

  void read_names(const std::string& name) {
    const std::string& text = source_.name_files[name] = text_of(name);
    if (const auto at = first_invalid_utf8(text)) {
      dataset_.warnings.push_back(
          fmt::format("{}:{}: is not UTF-8, so the classes go by their numbers; save it in that encoding", name,
                      1 + std::ranges::count(text.substr(0, *at), '\n')));
      return;
    }
    std::map<std::int64_t, std::string> names;
    for (const std::string_view line : lines_of(trimmed(text))) {
      check_class_name(line, name);
      names.emplace(names.size(), line);
    }
    if (!source_.config.names.empty() && names != source_.config.names)
      dataset_.warnings.push_back(
          fmt::format("{} lists other classes than {}, whose names are used", name, source_.name_files.begin()->first));
    else
      source_.config.names = std::move(names);
  }

  void read_obj_data(const std::string& name, std::map<std::string, Split>& lists) {
    for (const std::string_view line : lines_of(source_.obj_data[name] = text_of(name))) {
      const auto [key, value] = key_and_value(line);
      const auto split = split_named(key);
      if (const auto list = split ? find_by_end(root_, with_slashes(value)) : std::nullopt)
        lists.emplace(*list, *split);
    }
  }

  // Its lines start from wherever Darknet was run, as in data/obj_train_data/a.jpg, and are written so again.
  void read_list(const std::string& name, Split split) {
    const std::string text = read_text(root_ / name, name);
    YoloList list;
    std::size_t unknown = 0;
    for (const std::string_view line : lines_of(text)) {
      if (line.empty()) continue;
      const std::string path = with_slashes(line);
      const auto image = find_by_end(root_, path);
      const auto sample = std::ranges::lower_bound(dataset_.samples, image.value_or(""), {}, &Sample::name);
      if (sample == dataset_.samples.end() || sample->name != image) {
        ++unknown;
        continue;
      }
      if (list.members.empty())
        list.prefix = path.starts_with('/') || path.find(':') == 1 ? "./" : path.substr(0, path.size() - image->size());
      list.members.insert(sample->output);
      if (listed_.insert(&*sample).second || split != Split::train) sample->split = split;
    }
    if (list.members.empty()) return;  // It is some other text.
    dataset_.files.push_back(root_ / name);
    source_.lists[name] = std::move(list);
    if (unknown > 0)
      dataset_.warnings.push_back(fmt::format("left out {} lines of {} that name no image", unknown, name));
  }

  const std::filesystem::path& root_;
  Dataset& dataset_;
  YoloSource& source_;
  std::set<const Sample*> listed_;
};

}  // namespace

void read_darknet_files(const std::filesystem::path& root, const Listing& listing, Dataset& dataset,
                        YoloSource& source) {
  DarknetFolder{root, dataset, source}.read(listing.others);
}

std::string with_class_count(std::string_view obj_data, std::size_t count) {
  std::string text;
  for (const std::string_view line : lines_of(obj_data))
    text += key_and_value(line).first == "classes" ? fmt::format("classes = {}\n", count) : fmt::format("{}\n", line);
  return text;
}

}  // namespace augmill
