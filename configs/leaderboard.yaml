title: Leaderboard, against a database that training never saw
assumptions:
  - There is one seed, so a small gap between two methods may be chance.
  - Every method has its default parameters, and the same features, splits and seeds.
  - Neural methods train their original loss on the frozen features, and are scored at their last epoch.
  - MIRFlickr's features are made from 128 px copies of its photos. The pretrained ones are DINOv2-small's.
dataset:
  - wiki
  - {name: mirflickr-rebuilt, preprocess: {text: {pca: 500}}}
  - {name: mirflickr-dinov2, preprocess: {image: l2, text: {pca: 500}}}
split: unseen-database
views: [image, text]
tasks: [image->text, text->image, image->image]
bits: 64
seeds: [0]  # the networks take about 20 minutes of one core for each seed
methods: [
  random, exact, sign, pq, opq,
  lsh, sklsh, sph, pcah, lsi, agh, srh, sth, itq, ksh, sdh, thh, mgh, uhgh, phgh, mhgh,
  cvh, chmis, imh, scm, cmfh, smfh, lssh, fsh, iisph, cmdh, scratch, dlfh, batch, seph, hdmfh,
  jimfh, lcmfh, srlch, fddh, alech, amsh, hcch, lemon, doch, ocmfh,
  classifier, prh, posterior, tdh,
  dpsh, csq, orthohash, bihalf, dcmh, dcmh-adam, dsph, dnph, dnph-nospread, djsrh, jdsh, ucch,
]
report: {leaderboard: true, decimals: 3, figures: [time-accuracy]}
