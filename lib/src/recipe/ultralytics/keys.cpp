#include "recipe/ultralytics/keys.hpp"

#include <string>

namespace augmill::ultralytics {
namespace {

constexpr std::string_view augmentation_keys =
    " hsv_h hsv_s hsv_v degrees translate scale shear perspective flipud fliplr bgr mosaic mixup cutmix copy_paste"
    " copy_paste_mode auto_augment erasing close_mosaic augmentations crop_fraction rect imgsz ";

constexpr std::string_view trainer_keys =
    " agnostic_nms amp anchor_t anchors angle augment batch box boxes cache cfg channels_last classes cls cls_pw"
    " cls_remap compile conf cos_lr data deterministic device dfl dgrad dis distill_model dlam dlog dnn dropout"
    " dynamic embed end2end epochs exist_ok fl_gamma format fraction freeze half hide_conf hide_labels"
    " image_weights int8 iou iou_t keras kobj label_smoothing line_thickness line_width loss_ota lr0 lrf"
    " mask_ratio max_det min_memory mode model momentum multi_scale name nbs nms obj obj_pw opset optimize"
    " optimizer overlap_mask patience plots pose pretrained profile project quantize resume retina_masks rle save"
    " save_conf save_crop save_dir save_frames save_hybrid save_json save_period save_txt seed session show"
    " show_boxes show_conf show_labels simplify single_cls source split stream_buffer task time tracker v5loader"
    " val verbose vid_stride visualize warmup_bias_lr warmup_epochs warmup_momentum weight_decay workers workspace ";

bool is_word_of(std::string_view words, std::string_view key) {
  return key.find(' ') == std::string_view::npos && words.find(' ' + std::string{key} + ' ') != std::string_view::npos;
}

}  // namespace

bool is_augmentation_key(std::string_view key) { return is_word_of(augmentation_keys, key); }
bool is_trainer_key(std::string_view key) { return is_word_of(trainer_keys, key); }

}  // namespace augmill::ultralytics
