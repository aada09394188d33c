# As printed in D. Mandal and S. Biswas, "Label consistent matrix factorization based hashing for cross-modal
# retrieval", ICIP 2017. It does not say how the database was coded, so `row_codes` is inferred.
datasets:
  wiki:
    source: Mandal and Biswas 2017, Table 1 (Wiki)
    bits: [16, 32, 64, 128]
    split: {query: 693, train: 2173, database: 2173}
    row_codes: {LSSH: learned, CMFH: learned, SMFH: learned, SePH-rnd: fused, SePH-km: fused}
    values:
      image->text:
        CVH:      [0.125, 0.121, 0.121, 0.117]
        IMH:      [0.157, 0.157, 0.156, 0.165]
        LSSH:     [0.214, 0.221, 0.221, 0.221]
        CMFH:     [0.213, 0.225, 0.236, 0.241]
        SePH-rnd: [0.276, 0.296, 0.304, 0.313]
        SePH-km:  [0.278, 0.295, 0.306, 0.313]
        SMFH:     [0.270, 0.286, 0.295, 0.296]
        SCM:      [0.221, 0.233, 0.244, 0.259]
      text->image:
        CVH:      [0.118, 0.103, 0.102, 0.099]
        IMH:      [0.146, 0.131, 0.129, 0.130]
        LSSH:     [0.503, 0.522, 0.529, 0.534]
        CMFH:     [0.488, 0.513, 0.526, 0.537]
        SePH-rnd: [0.631, 0.658, 0.663, 0.669]
        SePH-km:  [0.631, 0.657, 0.664, 0.670]
        SMFH:     [0.605, 0.626, 0.635, 0.642]
        SCM:      [0.213, 0.236, 0.247, 0.257]
