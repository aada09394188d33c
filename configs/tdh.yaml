title: Text-distilled hashing on THH's task, against a database that training never saw
assumptions:
  - No method sees labels, and text is used only in training. Feature vectors are scaled to unit length.
  - The rivals have their default parameters, which favours TDH, since it chooses its own scaling and kernel. The
    config tdh-tuned tunes them.
  - TDH joins the topics that it predicts for an image with a visual description. The last two rows use almost only
    one of the two.
  - hashbench's published results use copies of MIRFlickr's photos (Huiskes and Lew, 2008) that are cropped square to
    128 px, from the GitHub repositories VilleAR/dlproject and VilleAR/IDL_Image_Classification_Project.
dataset: [wiki, corel5k, mirflickr-sift]
split: unseen-database
preprocess: {all: l2}
views: [image, text]
tasks: image->image
metrics: map@100
bits: [16, 64]
seeds: [0, 1, 2, 3, 4]
methods:
  - random
  - itq
  - cmfh
  - thh
  - {name: tdh, label: TDH}
  - {name: tdh, label: topics alone, params: {visual_weight: 0}}
  - {name: tdh, label: images alone, params: {visual_weight: 100}}
report: {ours: TDH, decimals: 3, figures: []}
