extends: hdmfh-table2-pascal-voc
title: HDMFH Table 2, image to text on Pascal VOC with rebuilt features
assumptions:
  - The cut-off, the database and the split are as in hdmfh-table2-pascal-voc.
  - The tags of Hwang and Grauman are missing. The name of each photo's class stands in for its text, so the
    text here is the label itself, and no real text.
  - With learned database codes, a supervised method's image->text score depends little on the text. So those 12
    cells are judged. The other 60 depend on the tags, and are not run.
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
