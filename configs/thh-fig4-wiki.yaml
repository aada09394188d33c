extends: thh-table3-wiki
title: THH Fig. 4, precision against scope on Wiki
assumptions:
  - The assumptions of the config thh-table3-wiki apply here too.
  - The figure's values were not available to us, so none is shown beside ours.
report: {figures: [precision-scope]}
