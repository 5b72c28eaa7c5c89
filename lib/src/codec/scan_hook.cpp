#include "codec/scan_hook.hpp"

#include <utility>

// jpegint.h is libjpeg's own, and a new major version may change what it asks of decode_mcu.
#if __has_include(<jpegint.h>) && LIBJPEG_TURBO_VERSION_NUMBER >= 2001000 && LIBJPEG_TURBO_VERSION_NUMBER < 4000000
#include <jpegint.h>
#define AUGMILL_HOOK_SCANS
#endif

namespace augmill {

#ifdef AUGMILL_HOOK_SCANS

namespace {

static_assert(D_MAX_BLOCKS_IN_MCU == ScanDecoder::max_blocks);

HuffmanSpec spec_of(const JHUFF_TBL* table) { return {std::span(table->bits).subspan<1>(), table->huffval}; }

int block_output_size(const jpeg_component_info& component) {
#if JPEG_LIB_VERSION >= 70
  return component.DCT_h_scaled_size;
#else
  return component.DCT_scaled_size;
#endif
}

}  // namespace

void ScanHook::install(jpeg_decompress_struct& info, DecodeMcu callback, int left, int right) {
  columns_ = 0;
  if (info.arith_code != 0 || jpeg_has_multiple_scans(&info) != 0) return;

  std::array<bool, NUM_HUFF_TBLS> dc_built{}, ac_built{};
  for (int i = 0; i < info.blocks_in_MCU; ++i) {
    const jpeg_component_info& component = *info.cur_comp_info[info.MCU_membership[i]];
    const int dc = component.dc_tbl_no, ac = component.ac_tbl_no;
    if (!std::exchange(dc_built[dc], true)) dc_tables_[dc].build_dc(spec_of(info.dc_huff_tbl_ptrs[dc]));
    if (!std::exchange(ac_built[ac], true)) ac_tables_[ac].build_ac(spec_of(info.ac_huff_tbl_ptrs[ac]));
    layout_[i] = {info.MCU_membership[i], &dc_tables_[dc], &ac_tables_[ac],
                  component.component_needed != 0 && block_output_size(component) > 1};
  }
  scan_.start({info.src->next_input_byte, info.src->bytes_in_buffer}, std::span(layout_).first(info.blocks_in_MCU),
              static_cast<int>(info.restart_interval));

  // The MCU of a lone component is one block, whatever its sampling factors say.
  const int mcu_width = static_cast<int>(info.scale_num) * (info.comps_in_scan == 1 ? 1 : info.max_h_samp_factor);
  column_ = 0;
  first_column_ = left / mcu_width;
  end_column_ = (right + mcu_width - 1) / mcu_width;
  columns_ = static_cast<int>(info.MCUs_per_row);
  mcus_left_ = columns_ * static_cast<int>(info.MCU_rows_in_scan);
  info.entropy->decode_mcu = callback;
}

#else

void ScanHook::install(jpeg_decompress_struct&, DecodeMcu, int, int) {}

#endif

}  // namespace augmill
