extends: tdh
title: Text-distilled hashing at its defaults, against tuned rivals
assumptions:
  - CMFH and THH choose their parameters by the labels of held-out training items, which TDH never sees.
  - ITQ has nothing to tune. Rows are scaled to unit length.
  - MIRFlickr's SIFT words are made from 128 px copies of its photos.
tune_by: map@100
bits: 64
seeds: [0, 1]  # few, since each tuned cell takes eight fits
methods:
  - itq
  - {name: cmfh, label: CMFH tuned, tune: auto}
  - {name: thh, label: THH tuned, tune: auto}
  - {name: tdh, label: TDH}
