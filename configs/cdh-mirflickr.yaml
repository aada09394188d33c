extends: cdh
title: CDH at 16 bits and unsupervised cross-modal methods at 64, on MIRFlickr
assumptions:
  - The database holds items that training never saw.
  - CDH and the neural methods have their defaults. The neural ones train their original loss on the frozen features.
  - The shallow rivals choose their preprocessing and parameters by the labels of held-out training items. CDH sees no label.
  - hashbench's published results use copies of MIRFlickr's photos (Huiskes and Lew, 2008) that are cropped square to
    128 px, from the GitHub repositories VilleAR/dlproject and VilleAR/IDL_Image_Classification_Project.
dataset:
  - {name: mirflickr-rebuilt, preprocess: {text: {pca: 500}}}
  - {name: mirflickr-dinov2, preprocess: {image: l2, text: {pca: 500}}}
seeds: [0, 1, 2, 3, 4]
