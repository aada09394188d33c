# As printed in S. Moran and V. Lavrenko, "Regularised cross-modal hashing", SIGIR 2015.
datasets:
  wiki:
    source: Moran and Lavrenko, SIGIR 2015, Table 1 (Wiki)
    bits: [24, 48, 64]
    split: {query: 573, train: 574, database: 2293}
    values:
      image->text:
        CVH: [0.1570, 0.1519, 0.1538]
        IMH: [0.1881, 0.1892, 0.1897]
      text->image:
        CVH: [0.1284, 0.1176, 0.1185]
        IMH: [0.1507, 0.1514, 0.1491]
