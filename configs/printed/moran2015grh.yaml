# As printed in S. Moran and V. Lavrenko, "Graph regularised hashing", ECIR 2015. Its SH is our SPH.
# Its STH is a supervised variant that we lack, and is left out.
datasets:
  mnist:
    source: Moran and Lavrenko, ECIR 2015, Table 2 (MNIST)
    bits: [16, 32, 48, 64]
    split: {query: 1000, train: 1000, database: 69000}
    values:
      image->image:
        LSH:  [0.2151, 0.2704, 0.3003, 0.3147]
        PCAH: [0.2683, 0.2459, 0.2257, 0.2128]
        SPH:  [0.2709, 0.2626, 0.2468, 0.2510]
        AGH:  [0.5254, 0.5583, 0.5415, 0.5310]
        KSH:  [0.7577, 0.8011, 0.8202, 0.8268]
  cifar10:
    source: Moran and Lavrenko, ECIR 2015, Table 1 (CIFAR-10)
    bits: [16, 32, 48, 64]
    split: {query: 1000, train: 1000, database: 59000}
    rebuilt:
      name: cifar10-gist
      items: 60000
      classes: 10
      variant: 512-d GIST at 32 px, extracted by hashbench
    values:
      image->image:
        LSH:  [0.1290, 0.1394, 0.1463, 0.1525]
        PCAH: [0.1322, 0.1291, 0.1256, 0.1234]
        SPH:  [0.1306, 0.1296, 0.1346, 0.1314]
        AGH:  [0.1616, 0.1577, 0.1599, 0.1588]
        KSH:  [0.2440, 0.2730, 0.2827, 0.2905]
