title: PRH and three untuned supervised methods, against a database that training never saw
assumptions:
  - Every method has its default parameters.
  - Posterior ranks by PRH's probabilities, without hashing. It shows what PRH could reach if its codes lost nothing.
  - hashbench's published results use copies of MIRFlickr's photos (Huiskes and Lew, 2008) that are cropped square to
    128 px, from the GitHub repositories VilleAR/dlproject and VilleAR/IDL_Image_Classification_Project.
dataset:
  - wiki
  - {name: mirflickr-rebuilt, preprocess: {text: {pca: 500}}}
  - {name: mirflickr-dinov2, preprocess: {image: l2, text: {pca: 500}}}
split: unseen-database
views: [image, text]
tasks: [image->text, text->image]
bits: [16, 64]
seeds: [0, 1, 2, 3, 4]
methods: [{name: scratch, bits: 64}, {name: batch, bits: 64}, {name: alech, bits: 64}, prh, posterior]
report: {ours: PRH, decimals: 3, figures: []}
