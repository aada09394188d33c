extends: thh-table4-mirflickr-sift
title: THH's comparison (Table IV), on MIRFlickr with DINOv2 features
assumptions:
  - The assumptions of the config thh-table4-mirflickr-sift apply here too.
  - hashbench's published results use copies of MIRFlickr's photos (Huiskes and Lew, 2008) that are cropped square to
    128 px, from the GitHub repositories VilleAR/dlproject and VilleAR/IDL_Image_Classification_Project.
  - Only the SIFT words are replaced, by DINOv2-small's output at 126 px.
dataset: mirflickr-dinov2
