# Each part of the method switched off in turn, on the main comparison's data.
extends: paper.yaml
bits: 32
methods:
  - {name: method.py:CCH, grid: {root: [false, true], kernel: [false, true]}}
report:
  decimals: 3
  names: {pix: pixel, fou: Fourier, root: Square root, kernel: Kernel}
  tables: [{kind: ablation, caption: "Ablation of CCH at 32 bits: mean mAP and its standard deviation over five runs"}]
  figures: []
