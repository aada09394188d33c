title: PRH at 16 bits and supervised methods at 64, with 300 training items
assumptions:
  - PRH has its defaults. The rivals choose their preprocessing and parameters on held-out training items.
  - Posterior ranks by PRH's probabilities, without hashing. It shows what PRH could reach if its codes lost nothing.
dataset: mfeat
split: {query: 400, train: 300, database: rest}
views: [pix, fou]
tasks: [pix->fou, fou->pix]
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
  - prh
  - posterior
report:
  ours: PRH
  decimals: 3
  figures: []
  claims:
    - statement: With 300 training items, PRH at 16 bits beats 17 rivals at 64 bits, from pixels to Fourier coefficients
      better: PRH
      bits: 16
      than_bits: 64
      tasks: pix->fou
    - statement: With 300 training items, PRH at 16 bits beats 17 rivals at 64 bits, from Fourier coefficients to pixels
      better: PRH
      bits: 16
      than_bits: 64
      tasks: fou->pix
