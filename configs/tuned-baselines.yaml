extends: leaderboard
title: What tuning gains for the shallow baselines
assumptions:
  - Every tuned row chooses its preprocessing, and then one of up to eight settings of its parameters, on held-out
    training items. THH's graph ablations, and the methods with no parameters to tune, are left out.
  - The database holds items that training never saw.
  - hashbench's published results use copies of MIRFlickr's photos (Huiskes and Lew, 2008) that are cropped square to
    128 px, from the GitHub repositories VilleAR/dlproject and VilleAR/IDL_Image_Classification_Project.
dataset:
  - wiki
  - {name: mirflickr-rebuilt, preprocess: {text: {pca: 500}}}
methods: [
  sklsh, {name: sklsh, tune: auto},
  agh, {name: agh, tune: auto},
  srh, {name: srh, tune: auto},
  sth, {name: sth, tune: auto},
  ksh, {name: ksh, tune: auto},
  sdh, {name: sdh, tune: auto},
  thh, {name: thh, tune: auto},
  cvh, {name: cvh, tune: auto},
  chmis, {name: chmis, tune: auto},
  imh, {name: imh, tune: auto},
  scm, {name: scm, tune: auto},
  cmfh, {name: cmfh, tune: auto},
  smfh, {name: smfh, tune: auto},
  lssh, {name: lssh, tune: auto},
  fsh, {name: fsh, tune: auto},
  iisph, {name: iisph, tune: auto},
  cmdh, {name: cmdh, tune: auto},
  scratch, {name: scratch, tune: auto},
  dlfh, {name: dlfh, tune: auto},
  batch, {name: batch, tune: auto},
  seph, {name: seph, tune: auto},
  hdmfh, {name: hdmfh, tune: auto},
  jimfh, {name: jimfh, tune: auto},
  lcmfh, {name: lcmfh, tune: auto},
  srlch, {name: srlch, tune: auto},
  fddh, {name: fddh, tune: auto},
  alech, {name: alech, tune: auto},
  amsh, {name: amsh, tune: auto},
  hcch, {name: hcch, tune: auto},
  lemon, {name: lemon, tune: auto},
  doch, {name: doch, tune: auto},
  ocmfh, {name: ocmfh, tune: auto},
]
report: {decimals: 3, figures: []}
