#include "dataset/open.hpp"

#include <memory>

#include "catch.hpp"
#include "dataset/layout/pattern.hpp"
#include "memory_source.hpp"

using namespace augmill;

TEST_CASE("a dataset opens from a source that is no folder") {
  auto source = std::make_unique<MemorySource>(
      MemorySource::Files{{"set/data.yaml", "train: images/train\nval: images/val\nnames: [cat, dog]\n"},
                          {"set/images/train/a.jpg", ""},
                          {"set/labels/train/a.txt", "1 0.5 0.5 0.25 0.5\n"},
                          {"set/images/val/b.jpg", ""},
                          {"set/labels/val/b.txt", ""}});
  const Dataset dataset = open_dataset({.path = "/in/memory"}, std::move(source));

  REQUIRE(dataset.samples.size() == 2);
  CHECK(dataset.samples[0].name == "images/train/a.jpg");
  CHECK(dataset.samples[1].split == Split::val);
  const Annotations annotations = dataset.reader->read(dataset.samples[0], {.stored = {64, 48}});
  REQUIRE(annotations.objects.size() == 1);
  CHECK(annotations.objects[0].category->name == "dog");
  CHECK(box_of(annotations.objects[0].region).x == 24);
}

TEST_CASE("a field takes the longest text that lets the rest match") {
  const auto fields = Pattern{"{top}/seg_{split}/{group}_{id}.*"}.match("a/b/SEG_Train2/p_1_x.y.JPG");
  REQUIRE(fields);
  CHECK((*fields)[PathField::top] == "a/b/");
  CHECK((*fields)[PathField::split] == "Train2");
  CHECK((*fields)[PathField::group] == "p_1");
  CHECK((*fields)[PathField::id] == "x.y");
}

TEST_CASE("patterns match as the manual says") {
  const auto [pattern, path, matches] = GENERATE(table<std::string, std::string, bool>({
      {"{id}/images/{id}.png", "a/images/a.png", true},
      {"{id}/images/{id}.png", "a/images/b.png", false},
      {"*.jpg", "a/b.jpg", false},
      {"**/*.jpg", "b.jpg", true},
      {"a/**", "a/b/c.jpg", true},
      {"{split}/{id}.jpg", "strain/a.jpg", false},
      {R"(\{a}?.jpg)", "{a}1.jpg", true},
  }));
  CAPTURE(pattern, path);
  CHECK(Pattern{pattern}.match(path).has_value() == matches);
  CHECK(Pattern{escape_pattern(path)}.match(path).has_value());
}
