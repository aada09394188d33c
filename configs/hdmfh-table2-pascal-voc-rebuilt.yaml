extends: hdmfh-table2-pascal-voc
title: HDMFH Table 2, image to text on Pascal VOC with rebuilt features
assumptions:
  - The paper states no cut-off and no database. We score the whole ranking of the training items, with their
    learned codes. The baselines have their default parameters.
  - The paper's 2,481 queries are taken to be a misprint for 2,841, the test images that have a single class.
  - We lack the usual tags, which are Hwang and Grauman's. Each photo's text is instead the name of its class.
  - With learned database codes, the image->text scores of CMDH, SCRATCH and HDMFH depend little on the text. So
    those 12 cells are judged. The table's other 60 cells depend on the tags, and are not run.
  - The images are our 512-d GIST at 128 px. hashbench's published results come from copies of VOC 2007's photos
    (Everingham et al., 2010) of at most 160 px, from the GitHub repositories Zaoyee/F-CNN-pytorch-simple and
    mini-kim0813/practiceTorch.
dataset: pascal-voc-rebuilt
split: standard
tasks: image->text
methods:
  - cmdh
  - scratch
  - {name: hdmfh, params: {lambda: [0.3, 0.7], mu: 1000, alpha: 0.1, beta: 0.1, gamma: 100, theta: 5}}
report:
  printed: hdmfh-comparison
  claims: [{statement: HDMFH beats CMDH and SCRATCH from image to text, better: HDMFH}]
  figures: [bits]
