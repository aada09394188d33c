title: True neighbours kept by hash codes and quantisers, on DINOv2 features of MIRFlickr
assumptions:
  - The items that are relevant to a query are its 100 nearest neighbours by the uncompressed features. So exact
    search scores 1 by definition.
  - hashbench's published results use copies of MIRFlickr's photos (Huiskes and Lew, 2008) that are cropped square to
    128 px, from the GitHub repositories VilleAR/dlproject and VilleAR/IDL_Image_Classification_Project.
dataset: mirflickr-dinov2
split: {query: 836, train: 5000, database: rest}
views: [image]
preprocess: {image: []}   # the true neighbours are those of the features as stored
relevance: {neighbours: 100}
metrics: [recall@100, map]
bits: [16, 32, 64, 128, 256]
seeds: [0, 1, 2, 3, 4]
methods:
  - lsh
  - itq
  - pq
  - sign
  - exact
report:
  figures: [bits]
