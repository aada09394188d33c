# As printed in S. Moran and V. Lavrenko, "Graph regularised hashing", ECIR 2015: its row with 2,000 training items.
datasets:
  cifar10:
    source: Moran and Lavrenko, ECIR 2015, Table 1 (CIFAR-10, 2,000 items)
    bits: [16, 32, 48, 64]
    split: {query: 1000, train: 2000, database: 59000}
    rebuilt:
      name: cifar10-gist
      items: 60000
      classes: 10
      variant: 512-d GIST at 32 px, extracted by hashbench
    values:
      image->image:
        KSH: [0.2721, 0.3006, 0.3119, 0.3236]
