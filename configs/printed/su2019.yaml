# Table 2 of S. Su, Z. Zhong and C. Zhang's paper on DJSRH, ICCV 2019, as the README of their code shows it.
# It gives only the metric. The features, the split and the learned codes are inferred from these very numbers.
shared: {metric: map@50, database_codes: learned, protocol_known: false}
datasets:
  wiki:
    source: Su et al. 2019, Table 2 (Wiki)
    bits: [16, 32, 64, 128]
    split: {query: 693, train: 2173, database: 2173}
    values:
      image->text:
        CMFH: [0.251, 0.253, 0.259, 0.263]
      text->image:
        CMFH: [0.595, 0.601, 0.616, 0.622]
