#include "codec/jpeg/tables.hpp"

#include "codec/error_trap.hpp"
#include "codec/jpeg/libjpeg.hpp"

namespace augmill {

std::array<ComponentTables, 2> standard_tables(int quality) {
  struct Compressor : jpeg_compress_struct {
    ~Compressor() { jpeg_destroy_compress(this); }
  } info{};
  ErrorTrap trap;
  jpeg_error_mgr errors{};
  info.err = jpeg_std_error(&errors);
  info.client_data = &trap;
  errors.error_exit = [](j_common_ptr failed) {
    static_cast<ErrorTrap*>(failed->client_data)->fail("cannot encode the JPEG: ", jpeg_message(failed).data());
  };
  trap.call([&] {
    jpeg_create_compress(&info);
    info.input_components = 3;
    info.in_color_space = JCS_RGB;
    jpeg_set_defaults(&info);
    jpeg_set_quality(&info, quality, /*force_baseline=*/TRUE);
  });
  const auto tables = [&](int i) {
    return tables_of(*info.quant_tbl_ptrs[i], *info.dc_huff_tbl_ptrs[i], *info.ac_huff_tbl_ptrs[i]);
  };
  return {tables(0), tables(1)};
}

}  // namespace augmill
