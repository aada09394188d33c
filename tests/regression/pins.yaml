# The scores in pins.csv. After a change that is meant to move them, run `make pins`.
dataset:
  - {name: mfeat, views: [pix, fou], tasks: [pix->pix, pix->fou, fou->pix]}
  - {name: wiki, tasks: [image->image, image->text, text->image]}
bits: 16
database_codes: [encoded, learned]
methods: [
  random, exact, sign, pq, opq,
  lsh, sklsh, sph, pcah, lsi, agh, srh, sth, itq, ksh, sdh, thh, mgh, uhgh, phgh, mhgh,
  cvh, chmis, imh, scm, cmfh, smfh, lssh, fsh, iisph, cmdh, scratch, dlfh, batch, seph, hdmfh,
  jimfh, lcmfh, srlch, fddh, alech, amsh, lemon, doch, ocmfh, classifier, prh, posterior, tdh, cdh,

  # Smaller than their defaults, to keep the tests quick.
  {name: hcch, params: {anchors: 200, hidden: 50}},
  {name: dpsh, params: &brief {epochs: 3, device: cpu}},
  {name: csq, params: *brief},
  {name: orthohash, params: *brief},
  {name: bihalf, params: *brief},
  {name: dcmh, params: *brief},
  {name: dcmh-adam, params: *brief},
  {name: dsph, params: *brief},
  {name: dnph, params: *brief},
  {name: dnph-nospread, params: *brief},
  {name: djsrh, params: *brief},
  {name: jdsh, params: *brief},
  {name: ucch, params: *brief},

  # Settings that reach other code. At THH's default mu, no graph changes any bit.
  {name: agh, params: {layers: 2}},
  {name: mgh, params: &graph {reading: graph_only}},
  {name: uhgh, params: *graph},
  {name: phgh, params: *graph},
  {name: mhgh, params: *graph},
  {name: thh, params: {mu: 0.1}},
  {name: thh, params: {gamma: 1e-4}},
  {name: hdmfh, params: {alpha: 10, mu: 1}},
]
report: {figures: []}
