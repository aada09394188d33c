title: Ma et al. 2016, Table 2, mAP@100 on Wiki
assumptions:
  - The paper states Wiki's standard split and mAP@100. Its released code, and not its text, shows that the test
    pairs are the database, and that queries with no hit are skipped.
  - It gives no parameters, so methods have their defaults. IMH has a second row with beta 1, as in its commonly shared code.
  - Its linear SePH is a variant that we lack.
dataset: wiki
split: {name: standard, database: query}
views: [image, text]
tasks: [image->text, text->image]
database_codes: encoded
metrics: map@100
empty_queries: skip
bits: [16, 24, 32]
seeds: [0, 1, 2, 3, 4]
methods:
  - cvh
  - {name: imh, label: IMH}
  - {name: imh, label: IMH with beta 1, params: {beta: 1}}
  - cmfh
report: {printed: ma2016dash, figures: []}
