title: What each part of CDH adds, on Wiki, against a database that training never saw
assumptions:
  - CDH gives each view a weight as a teacher. The row "equal teachers" makes the weights equal, and the next two
    rows learn from one view alone.
  - The row "no roles" leaves out the networks that encode queries and database items differently.
dataset: wiki
split: unseen-database
tasks: [image->text, text->image]
bits: 16
seeds: [0, 1, 2, 3, 4]
methods:
  - {name: cdh, label: CDH}
  - {name: cdh, label: equal teachers, params: {contrast: 0}}
  - {name: cdh, label: text teaches, params: {teacher: text}}
  - {name: cdh, label: image teaches, params: {teacher: image}}
  - {name: cdh, label: no roles, params: {updates: 0}}
report: {ours: CDH, decimals: 3, figures: []}
