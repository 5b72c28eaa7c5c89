#include "dataset/plain/format.hpp"

namespace augmill {

Dataset open_plain(const ReadRequest& request) {
  Dataset dataset = listed_dataset(request);
  dataset.info.holds_out = false;
  return dataset;
}

}  // namespace augmill
