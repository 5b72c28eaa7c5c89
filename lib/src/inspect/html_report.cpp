#include "inspect/html_report.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "inspect/report_pictures.hpp"

namespace augmill {
namespace {

using preview::Html;
using preview::html;

struct KindText {
  DiagnosticKind kind;
  const char *title, *advice;
  bool can_exclude = true;
};

// In the order of the report.
constexpr auto kind_texts = std::to_array<KindText>({
    {DiagnosticKind::duplicate, "Duplicates", "These files have the same bytes."},
    {DiagnosticKind::near_duplicate, "Near-duplicates", "These images look the same."},
    {DiagnosticKind::same_source, "Copies of one source", "These images were made from one original."},
    {DiagnosticKind::conflicting_labels, "Conflicting labels", "One image has two different labels."},
    {DiagnosticKind::similar_class_names, "Similar class names", "These names may be two spellings of one class.",
     false},
    {DiagnosticKind::unreadable_image, "Unreadable images", "These files are missing or damaged."},
    {DiagnosticKind::malformed_label, "Malformed labels", "These labels cannot be used as they are."},
    {DiagnosticKind::unnamed_class, "Unnamed classes", "These classes are missing from the dataset's list of names."},
    {DiagnosticKind::doubled_object, "Doubled objects",
     "These objects are labelled twice, so a detector is scored as if it had missed one."},
    {DiagnosticKind::blank, "Blank images", "These images show nothing."},
    {DiagnosticKind::unpaired_label, "Unpaired files", "A label file has no image, or an image has no mask.", false},
    {DiagnosticKind::unexplained, "Unexplained files", "These files may hold labels or images, and were not read.",
     false},
    {DiagnosticKind::blurry, "Blurry images", "These images are far less sharp than the rest of the dataset."},
    {DiagnosticKind::dark, "Dark images", "These images are far darker than the rest of the dataset."},
    {DiagnosticKind::overexposed, "Overexposed images", "These images have lost much of their detail to white."},
    {DiagnosticKind::odd_size, "Odd sizes",
     "These images differ greatly from the rest of the dataset in size or shape."},
    {DiagnosticKind::tiny_object, "Tiny objects",
     "These objects are so small that they may have been drawn by mistake."},
    {DiagnosticKind::class_missing_in_split, "Missing classes",
     "A model cannot learn a class that is missing from train, or be tested on a class that is missing from val.",
     false},
    {DiagnosticKind::other, "Other", "", false},
});

constexpr std::size_t first_entries = 4, pictured_entries = 24, listed_entries = 100;

// The problems, or the notes, of one kind.
struct KindSection {
  const KindText* text;
  const char* tone;  // "problem" or "note".
  std::vector<const Problem*> entries;

  [[nodiscard]] std::string anchor() const { return fmt::format("{}-{}", tone, name_of(text->kind)); }
  [[nodiscard]] bool is_about_files() const {
    return text->kind == DiagnosticKind::duplicate || text->kind == DiagnosticKind::near_duplicate ||
           text->kind == DiagnosticKind::same_source;
  }
  [[nodiscard]] std::string title() const {
    if (!is_about_files()) return text->title;
    return fmt::format("{} {}", text->title, std::string_view{tone} == "note" ? "within a split" : "across splits");
  }
};

std::vector<KindSection> sections_of(std::span<const Problem> problems, const char* tone) {
  std::vector<KindSection> sections;
  for (const KindText& text : kind_texts) {
    KindSection section{&text, tone};
    for (const Problem& problem : problems)
      if (problem.kind == name_of(text.kind)) section.entries.push_back(&problem);
    if (!section.entries.empty()) sections.push_back(std::move(section));
  }
  return sections;
}

// A hint is on an indented line of its own.
Html message_html(std::string_view message) {
  const std::size_t end = std::min(message.find("\n  "), message.size());
  if (end == message.size()) return html("{}", message);
  return html(R"({}<br><span class="quiet">{}</span>)", message.substr(0, end), message.substr(end + 3));
}

class ReportWriter {
 public:
  ReportWriter(const Inspection& inspection, const SampleReader& reader, std::span<const SampleFacts> facts,
               const ScanOptions& options)
      : inspection_(inspection),
        reader_(reader),
        samples_(reader.dataset.samples),
        facts_(facts),
        options_(options),
        totals_(class_totals(inspection)),
        problems_(sections_of(inspection.problems, "problem")),
        notes_(sections_of(inspection.notes, "note")) {}

  Bytes write(const Distributions& distributions) {
    draw_entries();
    Html links, sections;
    const auto add_section = [&](const char* id, const char* title, const Html& content) {
      if (content.markup.empty()) return;
      links += html(R"(<a href="#{}">{}</a>)", id, title);
      sections += html("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, title, content);
    };
    add_section("problems", "Problems", findings(problems_));
    add_section("notes", "Notes", findings(notes_));
    if (!distributions.image_sizes.empty()) {
      add_section("charts", "Charts",
                  html_charts(inspection_, distributions, reader_.dataset.info.kind != LabelKind::objects));
      add_section("gallery", totals_.empty() ? "Images" : "Classes", gallery());
    }
    add_section("reading", "How the dataset was read", reading());
    const std::string name = preview::page_title(reader_.input);
    return preview::html_page(name + ": dataset report",
                              html("{}\n<nav>{}</nav>\n<main>\n{}</main>", summary(name), links, sections));
  }

 private:
  // A data.yaml may list one image in two splits. The entry is then about the last, and its `other` is the first.
  [[nodiscard]] std::optional<std::size_t> find_sample(const std::string& name, bool is_other) const {
    const auto found = std::ranges::equal_range(samples_, name, {}, &Sample::name);
    if (found.empty()) return std::nullopt;
    return (is_other ? found.begin() : found.end() - 1) - samples_.begin();
  }

  [[nodiscard]] Html marks(std::size_t sample, DiagnosticKind kind) const {
    Html marks;
    for (const auto& [about, box] : facts_[sample].places)
      if (about == kind)
        marks += html(
            R"html(<span class="mark" style="left:{:.1f}%;top:{:.1f}%;width:calc({:.1f}% + 12px);height:calc({:.1f}% + 12px)"></span>)html",
            100 * (box.x + box.width / 2), 100 * (box.y + box.height / 2), 100 * box.width, 100 * box.height);
    return marks;
  }

  [[nodiscard]] Html figure(std::size_t index, const Html& picture) const {
    const Sample& sample = samples_[index];
    const std::optional<Size>& size = facts_[index].size;
    return html(R"(<figure><span class="frame">{0}</span><figcaption><b><bdi>{1}</bdi></b>)"
                R"html(<span class="split" style="--color:var(--{2})">{2}{3}</span></figcaption></figure>)html",
                picture.markup.empty() ? Html{"cannot be decoded"} : picture, sample.name, name_of(sample.split),
                size ? fmt::format(", {} × {}", size->width, size->height) : "");
  }

  void draw_entries() {
    std::vector<PictureRequest> requests;
    std::vector<const Problem*> owners;
    for (const auto* sections : {&problems_, &notes_})
      for (const KindSection& section : *sections)
        for (const Problem* entry :
             std::span{section.entries}.first(std::min(section.entries.size(), pictured_entries)))
          for (const auto sample : {find_sample(entry->other, true), find_sample(entry->input, false)})
            if (sample) {
              requests.push_back({*sample, marks(*sample, section.text->kind)});
              owners.push_back(entry);
            }
    const std::vector<Html> pictures = draw_samples(reader_, requests, preview::picture_budget / 2, options_);
    for (std::size_t at = 0; at < requests.size(); ++at)
      figures_[owners[at]] += figure(requests[at].sample, pictures[at]);
  }

  [[nodiscard]] Html entry(const Problem& problem, const KindSection& section) const {
    const auto figures = figures_.find(&problem);
    if (figures == figures_.end())
      return html(R"(<p class="entry text"><b><bdi>{}</bdi></b> {}</p>)", problem.input, message_html(problem.message));
    // The captions say all that a duplicate's message does.
    return html(R"(<div class="entry{}">{}{}</div>)", problem.other.empty() ? "" : " two", figures->second,
                section.is_about_files() ? Html{} : html("<p>{}</p>", message_html(problem.message)));
  }

  // Of the page's four.
  [[nodiscard]] int columns_for(const KindSection& section) const {
    const Problem& first = *section.entries.front();
    const std::size_t needed = section.entries.size() * (first.other.empty() ? 1 : 2);
    return needed <= 2 && figures_.contains(&first) ? static_cast<int>(needed) : 4;
  }

  [[nodiscard]] Html findings(std::span<const KindSection> sections) const {
    Html cards;
    for (const KindSection& section : sections) {
      const std::size_t count = section.entries.size();
      Html first, rest;
      for (std::size_t at = 0; at < std::min(count, listed_entries); ++at)
        (at < first_entries ? first : rest) += entry(*section.entries[at], section);
      if (count > listed_entries)
        rest += html(R"(<p class="entry text quiet"><code>augmill inspect --json</code> lists the other {}.</p>)",
                     with_commas(static_cast<std::int64_t>(count - listed_entries)));
      if (count > first_entries)
        rest = html(R"(<details><summary>{} more</summary><div class="entries">{}</div></details>)",
                    with_commas(static_cast<std::int64_t>(count - first_entries)), rest);
      if (section.text->can_exclude)
        rest += html(R"(<p class="remedy">Leave them out with <code>"exclude": ["{}"]</code></p>)",
                     name_of(section.text->kind));
      cards += html(R"(<div class="card kind {} columns{}" id="{}"><h3>{} <span class="count">{}</span></h3>)"
                    R"(<p class="quiet">{}</p><div class="entries">{}</div>{}</div>)",
                    section.tone, columns_for(section), section.anchor(), section.title(),
                    with_commas(std::ssize(section.entries)), section.text->advice, first, rest);
    }
    return sections.empty() ? Html{} : html(R"(<div class="findings">{}</div>)", cards);
  }

  [[nodiscard]] Html summary(const std::string& name) const {
    Html totals, kinds;
    const auto add_total = [&](std::int64_t count, const char* one, const char* many, const char* tone = "") {
      totals += html(R"(<div class="card {}"><b>{}</b> <span class="quiet">{}</span></div>)", tone, with_commas(count),
                     count == 1 ? one : many);
    };
    std::int64_t objects = 0;
    for (const auto& [split, contents] : inspection_.splits) objects += contents.objects;
    add_total(inspection_.images, "image", "images");
    if (objects > 0) add_total(objects, "object", "objects");
    if (!totals_.empty()) add_total(std::ssize(totals_), "class", "classes");
    add_total(std::ssize(inspection_.problems), "problem", "problems", problems_.empty() ? "clean" : "problem");
    add_total(std::ssize(inspection_.notes), "note", "notes", notes_.empty() ? "clean" : "note");
    for (const auto* sections : {&problems_, &notes_})
      for (const KindSection& section : *sections)
        kinds += html(R"(<a class="{}" href="#{}">{} <span class="count">{}</span></a>)", section.tone,
                      section.anchor(), section.title(), with_commas(std::ssize(section.entries)));
    return html(R"(<header><p class="quiet">Dataset report · labels: {}</p><h1><bdi>{}</bdi></h1>)"
                R"(<div class="totals">{}</div><div class="kinds">{}</div></header>)",
                inspection_.format, name, totals, kinds);
  }

  [[nodiscard]] Html gallery() const {
    constexpr std::size_t first_classes = 12, most_classes = 400;
    auto totals = totals_;
    if (totals.empty()) totals.emplace_back("", inspection_.images);
    totals.resize(std::min(totals.size(), most_classes));
    std::vector<std::string> names;
    names.reserve(totals.size());
    for (const auto& [name, count] : totals) names.push_back(name);
    auto examples = draw_class_examples(reader_, facts_, names, preview::picture_budget / 2, options_);

    Html first, rest;
    for (std::size_t at = 0; const auto& [name, count] : totals) {
      Html strip;
      for (const Html& picture : examples[name]) strip += html(R"(<span class="frame">{}</span>)", picture);
      const auto shown = std::ssize(examples[name]);
      (at++ < first_classes ? first : rest) += html(
          "<div class=\"class\"><h3><bdi>{}</bdi> <span class=\"quiet\">{}{}</span></h3><div "
          "class=\"strip\">{}</div></div>\n",
          name, shown < count ? fmt::format("{} of ", shown) : "", with_commas(count), strip);
    }
    if (totals.size() > first_classes)
      rest = html("<details><summary>{} more</summary>{}</details>", totals.size() - first_classes, rest);
    return html(R"(<div class="card">{}{}</div>)", first, rest);
  }

  [[nodiscard]] Html reading() const {
    Html items;
    for (const auto* lines : {&inspection_.notices, &inspection_.warnings})
      for (const std::string& line : std::span{*lines}.first(std::min(lines->size(), listed_entries)))
        items += html("<li>{}</li>", message_html(line));
    return items.markup.empty() ? Html{} : html(R"(<div class="card"><ul class="messages">{}</ul></div>)", items);
  }

  const Inspection& inspection_;
  const SampleReader& reader_;
  std::span<const Sample> samples_;
  std::span<const SampleFacts> facts_;
  const ScanOptions& options_;
  std::vector<std::pair<std::string, std::int64_t>> totals_;
  std::vector<KindSection> problems_, notes_;
  std::map<const Problem*, Html> figures_;
};

}  // namespace

Bytes html_report(const Inspection& inspection, const Distributions& distributions, const SampleReader& reader,
                  std::span<const SampleFacts> facts, const ScanOptions& options) {
  return ReportWriter{inspection, reader, facts, options}.write(distributions);
}

}  // namespace augmill
