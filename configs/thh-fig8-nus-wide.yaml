extends: thh-table4-nus-wide
title: THH Fig. 8, sensitivity to parameters on NUS-WIDE
assumptions:
  - The assumptions of the config thh-table4-nus-wide apply here too.
  - The figure's values were not available to us, so none is shown beside ours.
bits: 128
methods:
  - {name: thh, label: THH (a), grid: {mu: [1e2], beta: &range [1e-4, 1e-2, 1, 1e2, 1e4], gamma: *range}}
  - {name: thh, label: THH (b), grid: {beta: [1e2], mu: *range, gamma: *range}}
  - {name: thh, label: THH (c), grid: {gamma: [1e4], mu: *range, beta: *range}}
  - name: thh
    label: THH (d)
    params: {mu: 1e2, beta: 1e2, gamma: 1e4}
    grid: {topics_per_item: [1, 2, 4, 6, 8, 10, 12]}
report: {figures: [sensitivity]}
