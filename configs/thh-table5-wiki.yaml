extends: thh-table3-wiki
title: THH Table V, encoding time on Wiki
assumptions:
  - Those of thh-table3-wiki hold here too.
  - The table's values were not available to us. Times from another machine would not be comparable anyway.
bits: 128
report: {timing: true, figures: []}
