
#include "augmill/error.hpp"
#include "dataset/formats.hpp"

namespace augmill {
namespace {

class PlainWriter final : public Writer {
 public:
  void place(Sample& sample, std::string_view name) const override {
    place_sample(sample, name, split_folder("", sample));
  }
};

std::unique_ptr<Writer> make_plain_writer(const WriteRequest& request) {
  if (request.converts)
    throw UsageError{Diagnostic{.message = "--to none is not a conversion",
                                .hint = "To write the images without labels, give --labels none."}};
  return std::make_unique<PlainWriter>();
}

}  // namespace

const DatasetFormat plain_format{.name = "none",
                                 .title = "no labels",
                                 .open = [](Reading& /*reading*/, std::span<const File> /*indexes*/) {},
                                 .make_writer = make_plain_writer};

}  // namespace augmill
