// The least that a tool built on libjpeg-turbo pays if it decodes every input whole: it reads and decodes each file,
// and encodes and writes as many outputs as the workload has, with no augmentation between. Prints the seconds.
//
//   codec_floor INPUT OUTPUT SIDE COPIES JOBS

#include <cstdio>  // jpeglib.h needs FILE.

#include <jpeglib.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

namespace {

namespace fs = std::filesystem;

struct ImageView {
  std::size_t width = 0, height = 0;
  std::vector<JSAMPLE> rgbx;
};

// libjpeg's default error handler ends the program, which suits a benchmark.
class Codec {
 public:
  Codec() {
    in_.err = out_.err = jpeg_std_error(&errors_);
    jpeg_create_decompress(&in_);
    jpeg_create_compress(&out_);
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  ~Codec() {
    jpeg_destroy_decompress(&in_);
    jpeg_destroy_compress(&out_);
  }

  void decode(const fs::path& path, ImageView& image) {
    file_.resize(fs::file_size(path));
    std::ifstream{path, std::ios::binary}.read(reinterpret_cast<char*>(file_.data()), std::ssize(file_));
    jpeg_mem_src(&in_, file_.data(), file_.size());
    jpeg_read_header(&in_, TRUE);
    in_.out_color_space = in_.num_components == 4 ? JCS_CMYK : JCS_EXT_RGBX;
    jpeg_start_decompress(&in_);
    image.width = in_.output_width;
    image.height = in_.output_height;
    image.rgbx.resize(std::max(image.rgbx.size(), 4 * image.width * image.height));
    point_at_rows(image, image.height);
    while (in_.output_scanline < in_.output_height)
      jpeg_read_scanlines(&in_, &rows_[in_.output_scanline], in_.output_height - in_.output_scanline);
    jpeg_finish_decompress(&in_);
  }

  // Encodes the middle of the image, which costs no copy; a smaller image's rows repeat, and run into each other.
  void encode(ImageView& image, std::size_t side, const fs::path& path) {
    image.rgbx.resize(std::max(image.rgbx.size(), 4 * (image.width * image.height + side)));
    point_at_rows(image, side);
    const std::size_t left = image.width > side ? (image.width - side) / 2 : 0;
    const std::size_t top = image.height > side ? (image.height - side) / 2 : 0;
    for (JSAMPROW& row : rows_) row += 4 * (top * image.width + left);

    encoded_.resize(4 * side * side + 4096);
    unsigned char* bytes = encoded_.data();
    unsigned long size = encoded_.size();
    jpeg_mem_dest(&out_, &bytes, &size);
    out_.image_width = out_.image_height = side;
    out_.input_components = 4;
    out_.in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(&out_);
    jpeg_set_quality(&out_, 90, TRUE);
    jpeg_start_compress(&out_, TRUE);
    jpeg_write_scanlines(&out_, rows_.data(), side);
    jpeg_finish_compress(&out_);
    std::ofstream{path, std::ios::binary}.write(reinterpret_cast<char*>(bytes), static_cast<std::streamsize>(size));
  }

 private:
  void point_at_rows(ImageView& image, std::size_t count) {
    rows_.resize(count);
    for (std::size_t y = 0; y < count; ++y) rows_[y] = &image.rgbx[4 * image.width * (y % image.height)];
  }

  jpeg_error_mgr errors_{};
  jpeg_decompress_struct in_{};
  jpeg_compress_struct out_{};
  std::vector<unsigned char> file_, encoded_;
  std::vector<JSAMPROW> rows_;
};

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() != 5) {
    std::cerr << "usage: codec_floor INPUT OUTPUT SIDE COPIES JOBS\n";
    return 2;
  }
  const fs::path output = arguments[1];
  const std::size_t side = std::stoul(arguments[2]), copies = std::stoul(arguments[3]);
  const std::vector<fs::path> files(fs::directory_iterator{arguments[0]}, {});
  fs::create_directories(output);

  const auto start = std::chrono::steady_clock::now();
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> workers(std::stoul(arguments[4]));
  for (std::jthread& worker : workers)
    worker = std::jthread{[&] {
      Codec codec;
      ImageView image;
      for (std::size_t i = next++; i < files.size(); i = next++) {
        codec.decode(files[i], image);
        for (std::size_t copy = 0; copy < copies; ++copy)
          codec.encode(image, side, output / (std::to_string(i * copies + copy) + ".jpg"));
      }
    }};
  workers.clear();
  std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() << '\n';
}
