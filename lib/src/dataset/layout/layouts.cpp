#include "dataset/layout/layouts.hpp"

#include <array>

namespace augmill {

// dataset/layout/infer.hpp finds the layouts that are not here. A row is needed where the names alone must decide:
// between several sets of masks, for a name that inference cannot split, or to say that a file is harmless. A harmless
// row, or one of lists, applies if any file matches its first pattern.
std::span<const KnownLayout> known_layouts() {
  constexpr std::string_view images = "{top}/images/{sub}/{id}.*", voc = "{top}/JPEGImages/{sub}/{id}.*";
  constexpr std::string_view anywhere = "{sub}/{id}.*";
  constexpr std::string_view cityscapes = "**/{id}_leftImg8bit.*", drive = "{top}/images/{id}_{split}.*";
  constexpr std::string_view nnunet = "{top}/images{group}/{id}_0000.*", pets = "**/annotations/trimaps/*";
  constexpr std::string_view tiny = "**/train/{class}/images/{class}_*";
  static constexpr auto rows = std::to_array<KnownLayout>({
      {"Pascal VOC", Role::mask, voc, "{top}/SegmentationClass/{sub}/{id}.*", "SegmentationClass", true},
      {"Pascal VOC", Role::mask, voc, "{top}/SegmentationObject/{sub}/{id}.*", "SegmentationObject", true},
      {"LabelMe", Role::mask, voc, "{top}/SegmentationClassPNG/{sub}/{id}.*", "SegmentationClassPNG", true},
      {"LabelMe", Role::mask, voc, "{top}/SegmentationObjectPNG/{sub}/{id}.*", "SegmentationObjectPNG", true},
      {"LabelMe", Role::harmless, voc, "**/Segmentation*Visualization/**"},
      {"LabelMe", Role::harmless, voc, "**/AnnotationsVisualization/**"},
      {"LabelMe", Role::harmless, voc, "**/Segmentation*Npy/**"},
      {"Cityscapes", Role::mask, cityscapes, "**/{id}_gtFine_labelIds.png", "masks"},
      {"Cityscapes", Role::harmless, "**/*_gtFine_labelIds.png", "**/*_gtFine_*"},
      {"Cityscapes", Role::mask, cityscapes, "**/{id}_gtFine_labelTrainIds.png", "masks"},
      {"Cityscapes", Role::harmless, "**/*_gtFine_labelTrainIds.png", "**/*_gtFine_*"},
      {"DRIVE", Role::mask, drive, "{top}/1st_manual/{id}_manual1.*", "masks"},
      {"DRIVE", Role::pair, drive, "{top}/mask/{id}_{split}_mask.*", "field_of_view"},
      {"DRIVE", Role::harmless, "**/1st_manual/*", "**/2nd_manual/*"},
      {"nnU-Net", Role::mask, nnunet, "{top}/labels{group}/{id}.*", "masks"},
      {"nnU-Net", Role::pair, nnunet, "{top}/images{group}/{id}_0001.*", "channel_1"},
      {"nnU-Net", Role::pair, nnunet, "{top}/images{group}/{id}_0002.*", "channel_2"},
      {"nnU-Net", Role::pair, nnunet, "{top}/images{group}/{id}_0003.*", "channel_3"},
      {"Oxford Pets", Role::mask, images, "{top}/annotations/trimaps/{sub}/{id}.png", "masks"},
      {"Oxford Pets", Role::harmless, pets, "**/images/*.mat"},
      {"Oxford Pets", Role::list, pets, "**/annotations/*.txt"},
      {"MVTec AD", Role::mask, "{top}/test/{class}/{id}.*", "{top}/ground_truth/{class}/{id}_mask.*", "masks", true},
      {"ISIC", Role::harmless, "**/ISIC_*", "**/ISIC_*_superpixels.png"},
      {"Kvasir-SEG", Role::harmless, "**/masks/*", "**/kavsir_bboxes.json"},
      {"Kvasir-SEG", Role::harmless, "**/kavsir_bboxes.json", "**/bbox/*.csv"},
      {"Tiny ImageNet", Role::harmless, tiny, "**/train/{class}/{class}_boxes.txt"},
      {"Tiny ImageNet", Role::list, tiny, "**/val/val_annotations.txt"},
      {"Ultralytics", Role::mask, images, "{top}/masks/{sub}/{id}.*", "masks"},
      {"Ultralytics", Role::pair, images, "{top}/depth/{sub}/{id}.*", "depth"},
      {"Data Science Bowl", Role::mask, "{top}/{id}/images/{id}.*", "{top}/{id}/masks/*.*", "masks"},
      {"BUSI", Role::mask, "{sub}/{id}).*", "{sub}/{id})_mask*.png", "masks"},
      {"LabelMe", Role::harmless, "**/label.png", "**/label_viz.png"},
      {"LabelMe", Role::mask, "{top}/img.png", "{top}/label.png", "masks"},
      {"A folder for each sample", Role::mask, "{top}/image.*", "{top}/mask.*", "masks"},
      {"Roboflow", Role::mask, anywhere, "{sub}/{id}_mask.png", "masks"},

      {"Ultralytics", Role::annotation, images, "{top}/labels/{sub}/{id}.*"},
      {"Pascal VOC", Role::annotation, voc, "{top}/Annotations/{sub}/{id}.*"},
      {"Pascal VOC", Role::annotation, images, "{top}/annotations/{sub}/{id}.*"},
      {"DOTA", Role::annotation, images, "{top}/labelTxt/{sub}/{id}.*"},
      {"MMRotate", Role::annotation, images, "{top}/annfiles/{sub}/{id}.*"},
      {"LabelMe", Role::annotation, anywhere, anywhere},
      {"Darknet", Role::annotation, voc, "{top}/labels/{sub}/{id}.*"},
  });
  return rows;
}

}  // namespace augmill
