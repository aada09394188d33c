# As printed in Y. Cao, M. Long, J. Wang, H. Zhu and Q. Wen, "Deep quantization network for efficient image
# retrieval", AAAI 2016, which copies these rows from Lai et al. 2015. Its SH is our SPH. It does not state the
# database, which is taken to be all but the queries, encoded.
datasets:
  cifar10:
    source: Cao et al. 2016, Table 1 (CIFAR-10)
    bits: [12, 24, 32, 48]
    split: {query: 1000, train: 5000, database: 59000}
    rebuilt:
      name: cifar10-gist
      items: 60000
      classes: 10
      variant: 512-d GIST at 32 px, extracted by hashbench
    values:
      image->image:
        SPH: [0.131, 0.135, 0.133, 0.130]
        LSH: [0.121, 0.126, 0.120, 0.120]
        ITQ: [0.162, 0.169, 0.172, 0.175]
        KSH: [0.303, 0.337, 0.346, 0.356]
