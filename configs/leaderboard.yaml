title: Leaderboard, against a database that training never saw
assumptions:
  - Every method has its default parameters, and the same features, splits and seeds.
  - That favours hashbench's own methods, which choose their own scaling and kernel, and whose defaults were developed
    on Wiki and MIRFlickr. The configs cdh and prh-fused compare CDH and PRH with tuned rivals.
  - Neural methods train their original loss on the frozen features, and are scored at their last epoch. The defaults
    of DCMH-adam were chosen on Wiki's queries, so its scores there are optimistic.
  - hashbench's published results use copies of MIRFlickr's photos (Huiskes and Lew, 2008) that are cropped square to
    128 px, from the GitHub repositories VilleAR/dlproject and VilleAR/IDL_Image_Classification_Project.
dataset:
  - wiki
  - {name: mirflickr-rebuilt, preprocess: {text: {pca: 500}}}
  - {name: mirflickr-dinov2, preprocess: {image: l2, text: {pca: 500}}}
split: unseen-database
views: [image, text]
tasks: [image->text, text->image, image->image]
bits: 64
seeds: [0, 1, 2]  # each takes about half an hour of one core
methods: [
  random, exact, sign, pq, opq,
  lsh, sklsh, sph, pcah, lsi, agh, srh, sth, itq, ksh, sdh, thh, mgh, uhgh, phgh, mhgh,
  cvh, chmis, imh, scm, cmfh, smfh, lssh, fsh, iisph, cmdh, scratch, dlfh, batch, seph, hdmfh,
  jimfh, lcmfh, srlch, fddh, alech, amsh, hcch, lemon, doch, ocmfh,
  classifier, prh, posterior, cdh, tdh,
  dpsh, csq, orthohash, bihalf, dcmh, dcmh-adam, dsph, dnph, dnph-nospread, djsrh, jdsh, ucch,
]
report: {leaderboard: true, decimals: 3, figures: [time-accuracy]}
