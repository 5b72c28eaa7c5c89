#include "dataset/coco/document.hpp"

#include <fmt/core.h>

#include <charconv>
#include <list>
#include <map>

#include "augmill/error.hpp"

namespace augmill {
namespace {

constexpr std::string_view images_line = R"("images":[)", record_start = R"({"id":)";

void write_lists(const CocoRecords& images, const CocoRecords& annotations, const Append& append) {
  const auto write_list = [&](const CocoRecords& records) {
    std::string_view separator = "\n";
    records([&](std::string_view record) {
      append(std::exchange(separator, ",\n"));
      append(record);
    });
  };
  append(images_line);
  write_list(images);
  append("\n],\"annotations\":[");
  write_list(annotations);
  append("\n]}\n");
}

// One shard's document, read line by line. It keeps no file open, because there may be more shards than descriptors.
class DocumentPart {
 public:
  explicit DocumentPart(File file) : file_(file) {
    for (read_line(); line_ != images_line; read_line()) head_ += line_ + '\n';
  }

  // The id of the next record; nothing at the end of a list.
  std::optional<std::int64_t> advance() {
    read_line();
    if (line_.starts_with(']')) return std::nullopt;
    if (!line_.starts_with(record_start)) throw damaged();
    if (line_.ends_with(',')) line_.pop_back();
    std::int64_t id = 0;
    std::from_chars(line_.data() + record_start.size(), line_.data() + line_.size(), id);
    return id;
  }

  [[nodiscard]] const std::string& head() const { return head_; }
  [[nodiscard]] const std::string& record() const { return line_; }

  [[nodiscard]] UsageError damaged() const {
    return UsageError{
        Diagnostic{.file = file_.name(),
                   .message = "the file cannot be read, or does not match the annotations of the other shards",
                   .hint = "Run its shard again."}};
  }

 private:
  void read_line() {
    if (lines_.empty()) read_ahead();
    line_ = std::move(lines_.front());
    lines_.pop_front();
  }

  void read_ahead() {
    std::string block;
    for (std::size_t count = 1 << 14; block.find('\n') == std::string::npos; count *= 4)
      if (block = file_.read_part(offset_, count); block.size() < count) break;
    for (std::size_t start = 0, end = 0; (end = block.find('\n', start)) != std::string::npos; start = end + 1) {
      lines_.push_back(block.substr(start, end - start));
      offset_ += std::ssize(lines_.back()) + 1;
    }
    if (lines_.empty()) throw damaged();
  }

  File file_;
  std::int64_t offset_ = 0;
  std::list<std::string> lines_;
  std::string head_, line_;
};

}  // namespace

void write_coco_document(const JsonMembers& rest, const CocoRecords& images, const CocoRecords& annotations,
                         const Append& append) {
  // pycocotools fails without these.
  const std::map<std::string_view, std::string_view> required{{"info", "{}"}, {"licenses", "[]"}, {"categories", "[]"}};
  std::string head = "{\n";
  for (const auto& [key, empty] : required)
    if (member(rest, key).is_null()) head += fmt::format("\"{}\":{},\n", key, empty);
  for (const auto& [key, value] : rest) {
    if (value.is_null() && required.contains(key)) continue;
    value.append_to(head += fmt::format("\"{}\":", key));
    head += ",\n";
  }
  append(head);
  write_lists(images, annotations, append);
}

void merge_coco_documents(std::span<const File> parts, const Append& append) {
  std::vector<DocumentPart> documents(parts.begin(), parts.end());
  for (const DocumentPart& document : documents)
    if (document.head() != documents.front().head()) throw document.damaged();

  const auto next_list = [&](const Append& add) {
    std::map<std::int64_t, DocumentPart*> waiting;
    const auto advance = [&](DocumentPart& document) {
      if (const auto id = document.advance(); id && !waiting.emplace(*id, &document).second) throw document.damaged();
    };
    for (DocumentPart& document : documents) advance(document);
    while (!waiting.empty()) {
      DocumentPart& document = *waiting.extract(waiting.begin()).mapped();
      add(document.record());
      advance(document);
    }
  };
  append(documents.front().head());
  write_lists(next_list, next_list, append);
}

}  // namespace augmill
