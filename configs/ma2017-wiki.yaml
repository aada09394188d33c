extends: ma2016dash-wiki
title: Ma et al. 2017, Table 2, mAP@50 on Wiki
assumptions:
  - The paper states mAP@50, with the test set as the database.
  - Queries with no hit are taken to be skipped, as in the code of the same authors' paper of 2016.
  - It gives no parameters, so methods have their defaults. IMH has a second row with beta 1, as in its commonly shared code.
metrics: map@50
bits: [16, 24, 32, 64]
report: {printed: ma2017, figures: []}
