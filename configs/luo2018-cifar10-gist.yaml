extends: luo2018-mnist
title: Luo et al. 2018, Table 1, mAP on CIFAR-10 with rebuilt GIST
assumptions:
  - Those of luo2018-mnist hold here too.
  - The GIST and the photos are those of moran2015grh-cifar10-gist, and not the source's.
dataset: cifar10-gist
