#include "ascend/ascend.hpp"

#include <fmt/core.h>

#include <numeric>

#include "ascend/dvpp.hpp"
#include "ascend/routes.hpp"

namespace augmill::ascend {
namespace {

class AscendQueue final : public DeviceQueue {
 public:
  AscendQueue(std::shared_ptr<const Cann> cann, int device) : stream_(std::move(cann), device) {}

  DeviceImage upload(const cv::Mat& image) override {
    return device_image(send(image, dims_of({{image.cols, image.rows}, image.channels()})));
  }

  DeviceImage decode(const EncodedImage& source) override {
    stream_.enter();
    return device_image(dvpp::decode(stream_, source));
  }

  DeviceImage run(const DeviceRoute& route, const Stage& stage, const DeviceImage& image) override {
    return device_image(run_route(route, stage, enter_with(image)));
  }

  cv::Mat download(const DeviceImage& image) override {
    const Size size = image.shape.size;
    const int channels = image.shape.channels;
    return {size.height, size.width, CV_8UC(channels), fetch(enter_with(image))};
  }

  ByteView encode(const DeviceImage& image, const WriteOptions& options) override {
    return dvpp::encode(enter_with(image), options.quality);
  }

  cv::Mat reorder(const cv::Mat& tensor, std::span<const int> order) override {
    const Tensor table = send(tensor, {static_cast<std::int64_t>(tensor.total()), tensor.channels()});
    return {tensor.dims, tensor.size.p, tensor.type(), fetch(select(table, 1, order))};
  }

  void drain() override {
    stream_.enter();
    stream_.drain();
  }

 private:
  static DeviceImage device_image(const Tensor& image) { return {shape_of(image), image.memory}; }

  Tensor enter_with(const DeviceImage& image) {
    stream_.enter();
    return {&stream_, image.memory, dims_of(image.shape), acl::uint8};
  }

  Tensor send(const cv::Mat& values, Dims dims) {
    stream_.enter();
    return stream_.upload(std::move(dims), values.depth() == CV_8U ? acl::uint8 : acl::float32, [&](void* pinned) {
      values.copyTo(cv::Mat{values.dims, values.size.p, values.type(), pinned});
    });
  }

  // cv::Mat has no constant view.
  void* fetch(const Tensor& tensor) { return const_cast<std::uint8_t*>(stream_.download(tensor).data()); }

  AclStream stream_;
};

// Keeps a card open.
class OpenCard {
 public:
  OpenCard(const Cann& cann, int device) : cann_(cann), device_(device) { cann.call(cann.set_device, device); }
  OpenCard(const OpenCard&) = delete;
  OpenCard& operator=(const OpenCard&) = delete;
  ~OpenCard() { cann_.reset_device(device_); }

  [[nodiscard]] int device() const { return device_; }

 private:
  const Cann& cann_;
  int device_;
};

// Atlas A2 and A3 have the DVPP operators. "Ascend910B" with no digit is an older chip.
bool is_supported(std::string_view chip) {
  constexpr std::string_view a2 = "Ascend910B", a3 = "Ascend910_93";
  return chip.starts_with(a3) || (chip.starts_with(a2) && chip.find_first_of("0123456789", a2.size()) == a2.size());
}

int count_cards(const Cann& cann) {
  std::uint32_t count = 0;
  const int status = cann.device_count(&count);
  if (status == 0 && count > 0) return static_cast<int>(count);
  throw EnvironmentError{Diagnostic{
      .message = fmt::format("ascend: CANN finds no device{}",
                             status == 0 ? "" : fmt::format(" ({})", cann.explain(cann.device_count.symbol, status))),
      .hint = "Check `npu-smi info` and ASCEND_RT_VISIBLE_DEVICES. In a container, map the devices into it."}};
}

class Ascend final : public Accelerator {
 public:
  explicit Ascend(std::vector<int> numbers) {
    const int count = count_cards(*cann_);
    if (numbers.empty()) {
      numbers.resize(count);
      std::iota(numbers.begin(), numbers.end(), 0);
    }
    for (const int number : numbers) {
      const std::string name = fmt::format("ascend:{}", number);
      if (number >= count) {
        throw EnvironmentError{
            Diagnostic{.message = fmt::format("there is no {}: CANN finds {}, numbered from 0", name, count),
                       .hint = "Run `augmill devices` to list the cards."}};
      }
      try {
        claims_.push_back(std::make_unique<OpenCard>(*cann_, number));
        cards_.push_back({name, describe_current_card(name)});
      } catch (const DeviceError& fault) {
        throw EnvironmentError{Diagnostic{.message = fmt::format("{} cannot be opened: {}", name, fault.what()),
                                          .hint = "Check the card with `npu-smi info`."}};
      }
    }
  }

  [[nodiscard]] std::string kind() const override { return "ascend"; }
  [[nodiscard]] const std::vector<DeviceInfo>& cards() const override { return cards_; }
  [[nodiscard]] std::span<const DeviceRoute* const> routes() const override { return all_routes(); }

  [[nodiscard]] std::vector<Candidate> candidates(const Work& work, Shape shape) const override {
    return candidates_for(work, shape);
  }

  [[nodiscard]] std::unique_ptr<DeviceQueue> open_queue(std::size_t card) const override {
    return std::make_unique<AscendQueue>(cann_, claims_.at(card)->device());
  }

 private:
  [[nodiscard]] std::string describe_current_card(const std::string& name) const {
    const char* reported = cann_->soc_name();
    const std::string_view chip = reported != nullptr ? reported : "a chip with no name";
    if (!is_supported(chip)) {
      throw EnvironmentError{
          Diagnostic{.message = fmt::format("{} is {}, which is not supported", name, chip),
                     .hint = "augmill needs Atlas A2 (Ascend910B1 to B4) or A3 (Ascend910_93xx). Use --device cpu."}};
    }
    std::size_t free = 0, total = 0;
    cann_->call(cann_->memory_info, acl::high_bandwidth_memory, &free, &total);
    int major = 0, minor = 0, patch = 0;
    const bool has_version = cann_->version && cann_->version(&major, &minor, &patch) == 0;  // It is deprecated.
    return fmt::format("{}, {} of {} MiB free{}", chip, free >> 20, total >> 20,
                       has_version ? fmt::format(", ACL {}.{}.{}", major, minor, patch) : "");
  }

  std::shared_ptr<const Cann> cann_ = Cann::connect();
  std::vector<std::unique_ptr<OpenCard>> claims_;
  std::vector<DeviceInfo> cards_;
};

}  // namespace

std::unique_ptr<Accelerator> open(std::vector<int> numbers) { return std::make_unique<Ascend>(std::move(numbers)); }

}  // namespace augmill::ascend
