extends: thh-table4-nus-wide
title: THH Table V, encoding time on NUS-WIDE
assumptions:
  - The assumptions of the config thh-table4-nus-wide apply here too.
  - The table's values were not available to us. Times from another machine would not be comparable anyway.
bits: 128
report: {timing: true, figures: []}
