extends: thh-table3-wiki
title: THH Table III, mAP on features extracted from Wiki's raw release
assumptions:
  - "The dataset comes from the raw images and texts: hashbench data extract WIKI_FOLDER --name wiki-extracted"
  - It has the paper's sizes (1,000 visual words, 2,000 text words). The paper does not say how it made its own.
  - Queries are drawn from the photos that did not make the visual words. The text words are the training items'.
  - The baselines keep their default parameters. The paper tuned them, and does not give the values.
dataset: wiki-extracted
