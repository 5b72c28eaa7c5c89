#include "dataset/plain/format.hpp"

#include "augmill/error.hpp"

namespace augmill {
namespace {

class PlainWriter final : public Writer {
 public:
  void place(Sample& sample, std::string_view name) const override {
    place_sample(sample, name, split_folder("", sample));
  }
};

}  // namespace

std::unique_ptr<Writer> make_plain_writer(const WriteRequest& request) {
  if (request.converts) throw UsageError{"--to none: to leave the labels behind, give --labels none"};
  return std::make_unique<PlainWriter>();
}

Dataset open_plain(const ReadRequest& request) {
  Dataset dataset = listed_dataset(request);
  dataset.info.holds_out = false;
  return dataset;
}

}  // namespace augmill
