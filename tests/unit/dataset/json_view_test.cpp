#include "dataset/json_view.hpp"

#include <nlohmann/json.hpp>
#include <random>
#include <string>
#include <string_view>

#include "augmill/error.hpp"
#include "catch.hpp"

using namespace augmill;

TEST_CASE("a document is read exactly if nlohmann/json accepts it") {
  const std::string valid =
      R"( {"a": [0, -1.25, 10, 3e2, true, null, [], {}], "b\"\u00e9": {"c": "d]", "é" : [[1.5,2]]}} )";
  constexpr std::string_view letters = "{}[]\",:\\ \n\t019-+.eEtu\x01\x7f\xc3";
  std::mt19937 random{1};  // NOLINT(*-msc32-c,*-msc51-cpp,*-random-generator-seed)
  int accepted = 0;
  for (int round = 0; round < 4000; ++round) {
    std::string text = valid;
    for (int edit = 0; edit <= round % 2; ++edit) {
      const std::size_t at = random() % text.size(), removed = random() % 3, added = random() % 2;
      text.replace(at, removed, added, letters[random() % letters.size()]);
    }
    CAPTURE(text);
    if (nlohmann::json::accept(text)) {
      REQUIRE(nlohmann::json::parse(JsonView::parse(text).text()) == nlohmann::json::parse(text));
      ++accepted;
    } else {
      REQUIRE_THROWS_AS(JsonView::parse(text), InputError);
    }
  }
  CHECK(accepted > 400);
  CHECK(accepted < 3600);
}
