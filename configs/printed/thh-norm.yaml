# As printed in L. Zhu, J. Shen, L. Xie and Z. Cheng, "Unsupervised topic hypergraph hashing for efficient
# mobile image retrieval", IEEE Transactions on Cybernetics 47(11), 2017. Split sizes follow from its shares.
shared: {metric: map@100, database_codes: encoded, bits: [16, 32, 64, 128]}
datasets:
  wiki:
    source: THH Table VI (Wiki)
    views: {image: 1000, text: 2000}
    split: {query: 143, train: 2723, database: 2723}
    values:
      image->image:
        THH-F: [0.1799, 0.1859, 0.1901, 0.1901]
        THH:   [0.2033, 0.2021, 0.2054, 0.2051]
  nus-wide:
    source: THH Table VI (NUS-WIDE)
    views: {image: 500, text: 1000}
    split: {query: 1866, train: 5599, database: 179178}
    values:
      image->image:
        THH-F: [0.4899, 0.5130, 0.5236, 0.5277]
        THH:   [0.5058, 0.5218, 0.5375, 0.5447]
