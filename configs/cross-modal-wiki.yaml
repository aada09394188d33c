title: Every cross-modal method on Wiki
assumptions:
  - Every method has its default parameters.
  - The database is searched twice, with its learned codes and encoded anew. The two are never compared.
dataset: wiki
split: standard
views: [image, text]
tasks: [image->text, text->image]
database_codes: [learned, encoded]
metrics: map
bits: [16, 32, 64]
seeds: [0, 1, 2, 3, 4]
methods: [random, cvh, chmis, imh, cmfh, lssh, fsh, scm, smfh, iisph, cmdh, scratch, dlfh, batch, seph,
          hdmfh, classifier, prh]
report: {figures: [bits, precision-scope, time-accuracy]}
