title: HDMFH Table 2, mAP on Pascal VOC
assumptions:
  - The paper states no cut-off and no database. Its values suggest mAP over the whole ranking, with the
    training items as the database and their learned codes.
  - The paper names no features. They are taken to be the 512-d GIST and 399-d tags in common use.
  - The paper's 2,481 queries are taken to be a misprint for 2,841, the test images that have a single class.
  - The paper reports no number of runs. The baselines keep their default parameters.
dataset: pascal-voc
split: hdmfh
views: [image, text]
tasks: [text->image, image->text]
database_codes: learned
metrics: map
bits: [8, 16, 32, 64]
seeds: [0, 1, 2, 3, 4]
methods:
  - cvh
  - cmfh
  - smfh
  - lssh
  - fsh
  - iisph
  - cmdh
  - scratch
  - {name: hdmfh, params: {lambda: [0.3, 0.7], mu: 1000, alpha: 0.1, beta: 0.1, gamma: 100, theta: 5}}
report:
  printed: hdmfh-comparison
  claims: [{statement: HDMFH beats all eight baselines, better: HDMFH}]
  figures: [bits]
