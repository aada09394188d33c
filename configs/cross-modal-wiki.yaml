title: Cross-modal methods on Wiki, with learned and with encoded database codes
assumptions:
  - Every method has its default parameters.
  - The training set is the database. It is searched once with the codes that training gave it, and once with codes
    from the hash functions. Scores of the two kinds are not comparable.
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
