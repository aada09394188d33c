# As printed in D. Ma, J. Liang, X. Kong and R. He, "Frustratingly easy cross-modal hashing", ACM MM 2016. Its
# released code, and not its text, shows the database and that queries with no hit are skipped.
shared: {metric: map@100, empty_queries: skip}
datasets:
  wiki:
    source: Ma et al. 2016, Table 2 (Wiki)
    bits: [16, 24, 32]
    split: {query: 693, train: 2173, database: 693}
    values:
      image->text:
        CVH:  [0.213, 0.203, 0.196]
        IMH:  [0.204, 0.192, 0.185]
        CMFH: [0.259, 0.276, 0.281]
      text->image:
        CVH:  [0.197, 0.194, 0.183]
        IMH:  [0.212, 0.195, 0.184]
        CMFH: [0.265, 0.286, 0.295]
