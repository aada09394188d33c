extends: thh-table4-nus-wide
title: THH Fig. 5, precision against scope on NUS-WIDE
assumptions:
  - Those of thh-table4-nus-wide hold here too.
  - The figure's values were not available to us, so none is shown beside ours.
report: {figures: [precision-scope]}
