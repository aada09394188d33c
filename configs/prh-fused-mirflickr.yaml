extends: prh-fused
title: PRH at 16 bits and supervised methods at 64, with fused database codes, on MIRFlickr
assumptions:
  - The database holds items that training never saw. Each has one code, which is made from both its views.
  - PRH has its defaults. The shallow rivals choose their preprocessing and parameters on held-out training items.
  - The neural methods have their defaults, and train their original loss on the frozen features.
  - Posterior ranks by PRH's probabilities, without hashing. It shows what PRH could reach if its codes lost nothing.
  - hashbench's published results use copies of MIRFlickr's photos (Huiskes and Lew, 2008) that are cropped square to
    128 px, from the GitHub repositories VilleAR/dlproject and VilleAR/IDL_Image_Classification_Project.
dataset: mirflickr-rebuilt
preprocess: {text: {pca: 500}}
seeds: [0, 1, 2, 3, 4]
