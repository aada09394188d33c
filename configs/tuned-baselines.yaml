extends: leaderboard
title: Each shallow baseline at its defaults, and tuned
assumptions:
  - There is one seed, so a small change may be chance.
  - Every tuned row may spend eight fits on held-out training items. A method with nothing to tune is left out.
  - MIRFlickr's features are made from 128 px copies of its photos.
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
