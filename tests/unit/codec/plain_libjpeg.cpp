#include "plain_libjpeg.hpp"

#include <cstdio>
#include <cstdlib>
#include <opencv2/core.hpp>

// After <cstdio>, which it needs.
#include <jpeglib.h>

namespace plain {

cv::Mat noise(cv::Size size, int channels, std::uint64_t seed) {
  cv::RNG random(seed);
  cv::Mat image(size, CV_8UC(channels));
  random.fill(image, cv::RNG::UNIFORM, 0, 256);
  image(cv::Rect(size.width / 2, size.height / 4, size.width / 3, size.height / 3)) = cv::Scalar(200, 30, 90);
  return image;
}

augmill::Bytes encode(const cv::Mat& image, const Coding& coding) {
  jpeg_compress_struct info{};
  jpeg_error_mgr errors{};
  info.err = jpeg_std_error(&errors);
  jpeg_create_compress(&info);
  unsigned char* memory = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&info, &memory, &size);
  info.image_width = image.cols;
  info.image_height = image.rows;
  info.input_components = image.channels();
  info.in_color_space = image.channels() == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&info);
  jpeg_set_quality(&info, coding.quality, TRUE);
  info.restart_interval = coding.restart_interval;
  info.optimize_coding = static_cast<boolean>(coding.optimized_tables && !coding.arithmetic);
  info.arith_code = static_cast<boolean>(coding.arithmetic);

  std::array<jpeg_scan_info, 3> script{};
  for (int i = 0; i < info.num_components; ++i) {
    info.comp_info[i].h_samp_factor = coding.sampling[i] >> 4;
    info.comp_info[i].v_samp_factor = coding.sampling[i] & 15;
    script[i] = {1, {i}, 0, 63, 0, 0};
  }
  if (coding.scans == Scans::progressive) jpeg_simple_progression(&info);
  if (coding.scans == Scans::one_per_component) {
    info.scan_info = script.data();
    info.num_scans = info.num_components;
  }

  jpeg_start_compress(&info, TRUE);
  for (int y = 0; y < image.rows; ++y) {
    auto* row = const_cast<JSAMPROW>(image.ptr(y));
    jpeg_write_scanlines(&info, &row, 1);
  }
  jpeg_finish_compress(&info);
  jpeg_destroy_compress(&info);
  augmill::Bytes file(memory, memory + size);
  std::free(memory);
  return file;
}

cv::Mat decode(const augmill::Bytes& file, int channels, int scale_num) {
  jpeg_decompress_struct info{};
  jpeg_error_mgr errors{};
  info.err = jpeg_std_error(&errors);
  errors.output_message = [](j_common_ptr) {};
  jpeg_create_decompress(&info);
  jpeg_mem_src(&info, file.data(), file.size());
  jpeg_read_header(&info, TRUE);
  info.out_color_space = channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  info.scale_num = scale_num;
  info.scale_denom = 8;
  jpeg_start_decompress(&info);
  cv::Mat image(static_cast<int>(info.output_height), static_cast<int>(info.output_width), CV_8UC(channels));
  for (int y = 0; y < image.rows; ++y) {
    JSAMPROW row = image.ptr(y);
    jpeg_read_scanlines(&info, &row, 1);
  }
  jpeg_destroy_decompress(&info);
  return image;
}

bool same(const cv::Mat& a, const cv::Mat& b) {
  return a.size() == b.size() && a.type() == b.type() && cv::norm(a, b, cv::NORM_INF) == 0;
}

}  // namespace plain
