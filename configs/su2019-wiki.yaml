title: Su et al. 2019, Table 2, CMFH's mAP@50 on Wiki
assumptions:
  - Only the metric is known. Wiki's standard features and split, and learned database codes, are inferred from
    the printed numbers. So this shows that a protocol can explain them, and not that it was the authors'.
    No cell is counted as a match.
  - Only CMFH is run, for the comparison of four protocols. The table also has CVH, IMH and LSSH.
dataset: wiki
split: standard
views: [image, text]
tasks: [image->text, text->image]
database_codes: learned
metrics: map@50
bits: [16, 32, 64, 128]
seeds: [0, 1, 2, 3, 4]
methods: [cmfh]
report: {printed: su2019, figures: []}
