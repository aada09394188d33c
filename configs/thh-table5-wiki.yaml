extends: thh-table3-wiki
title: THH Table V, encoding time on Wiki
assumptions:
  - The assumptions of the config thh-table3-wiki apply here too.
  - The table's values were not available to us. Times from another machine would not be comparable anyway.
bits: 128
report: {timing: true, figures: []}
