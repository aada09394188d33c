extends: thh-table4-mirflickr-sift
title: THH's comparison (Table IV), on MIRFlickr with DINOv2 features
assumptions:
  - Those of thh-table4-mirflickr-sift hold here too, the 128 px photos among them.
  - Only the SIFT words are replaced, by DINOv2-small's output at 126 px.
dataset: mirflickr-dinov2
