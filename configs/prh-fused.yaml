title: PRH at 16 bits and supervised methods at 64, with fused database codes, on Wiki
assumptions:
  - The database holds items that training never saw. Each has one code, which is made from both its views.
  - PRH has its defaults. The shallow rivals choose their preprocessing and parameters on held-out training items.
  - The neural methods have their defaults, and train their original loss on the frozen features.
  - Posterior ranks by PRH's probabilities, without hashing. It shows what PRH could reach if its codes lost nothing.
dataset: wiki
split: unseen-database
views: [image, text]
tasks: [image->text, text->image]
database_codes: fused
bits: [16, 64]
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
methods:
  - {name: scm, bits: 64, tune: auto}
  - {name: smfh, bits: 64, tune: auto}
  - {name: iisph, bits: 64, tune: auto}
  - {name: cmdh, bits: 64, tune: auto}
  - {name: scratch, bits: 64, tune: auto}
  - {name: dlfh, bits: 64, tune: auto}
  - {name: batch, bits: 64, tune: auto}
  - {name: seph, bits: 64, tune: auto}
  - {name: hdmfh, bits: 64, tune: auto}
  - {name: lcmfh, bits: 64, tune: auto}
  - {name: srlch, bits: 64, tune: auto}
  - {name: fddh, bits: 64, tune: auto}
  - {name: alech, bits: 64, tune: auto}
  - {name: amsh, bits: 64, tune: auto}
  - {name: hcch, bits: 64, tune: auto}
  - {name: lemon, bits: 64, tune: auto}
  - {name: doch, bits: 64, tune: auto}
  - {name: dcmh, bits: 64}
  - {name: dcmh-adam, bits: 64}
  - {name: dsph, bits: 64}
  - {name: dnph, bits: 64}
  - {name: dnph-nospread, bits: 64}
  - prh
  - posterior
report:
  ours: PRH
  decimals: 3
  figures: []
  claims:
    - statement: With fused database codes, PRH at 16 bits beats 22 rivals at 64 bits, for image queries
      better: PRH
      bits: 16
      than_bits: 64
      tasks: image->text
    - statement: With fused database codes, PRH at 16 bits beats 22 rivals at 64 bits, for text queries
      better: PRH
      bits: 16
      than_bits: 64
      tasks: text->image
