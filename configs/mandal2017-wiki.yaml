title: Mandal and Biswas 2017, Table 1, mAP on Wiki
assumptions:
  - The paper states Wiki's standard features and split, the training set as the database, and full mAP.
  - It does not say how the database was coded. That is inferred from the printed numbers, as learned codes
    for CMFH, SMFH and LSSH, fused codes for SePH, and encoded ones for the rest.
  - It gives no parameters, so methods have their defaults. SePH-km is taken to have 30 rounds of k-means.
  - IMH has a second row with beta 1, as in its commonly shared code.
dataset: wiki
split: standard
views: [image, text]
tasks: [image->text, text->image]
database_codes: encoded
metrics: map
bits: [16, 32, 64, 128]
seeds: [0, 1, 2, 3, 4]
methods:
  - cvh
  - {name: imh, label: IMH}
  - {name: imh, label: IMH with beta 1, params: {beta: 1}}
  - {name: lssh, database_codes: learned}
  - {name: cmfh, database_codes: learned}
  - scm
  - {name: smfh, database_codes: learned}
  - {name: seph, label: SePH-rnd, database_codes: fused}
  - {name: seph, label: SePH-km, database_codes: fused, params: {kmeans_rounds: 30}}
report: {printed: mandal2017, figures: [bits]}
