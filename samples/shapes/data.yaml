train: images/train
val: images/val
names: [disc, triangle, star, arrow]
