extends: thh-table4-nus-wide
title: THH Fig. 5, precision against scope on NUS-WIDE
assumptions:
  - The assumptions of the config thh-table4-nus-wide apply here too.
  - The figure's values were not available to us, so none is shown beside ours.
report: {figures: [precision-scope]}
