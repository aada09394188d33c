extends: thh-table4-nus-wide
title: THH Table V, encoding time on NUS-WIDE
assumptions:
  - Those of thh-table4-nus-wide hold here too.
  - The table's values were not available to us. Times from another machine would not be comparable anyway.
bits: 128
report: {timing: true, figures: []}
