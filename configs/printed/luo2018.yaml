# As printed in X. Luo, L. Nie, X. He, Y. Wu, Z.-D. Chen and X.-S. Xu, "Fast scalable supervised hashing",
# SIGIR 2018. It does not state the database, which is taken to be the training set, encoded.
datasets:
  mnist:
    source: Luo et al. 2018, Table 1 (MNIST)
    bits: [16, 32, 64, 96]
    split: {query: 1000, train: 69000, database: 69000}
    values:
      image->image:
        KSH: [0.8017, 0.8233, 0.8390, 0.8400]
        SDH: [0.8718, 0.8873, 0.8958, 0.8972]
  cifar10:
    source: Luo et al. 2018, Table 1 (CIFAR-10)
    bits: [16, 32, 64, 96]
    split: {query: 1000, train: 59000, database: 59000}
    rebuilt:
      name: cifar10-gist
      items: 60000
      classes: 10
      variant: 512-d GIST at 32 px, extracted by hashbench
    values:
      image->image:
        KSH: [0.2626, 0.2897, 0.3108, 0.3185]
        SDH: [0.3525, 0.3788, 0.3986, 0.4135]
