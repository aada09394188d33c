# As printed in D. Ma, J. Liang, R. He and X. Kong, "Nonlinear discrete cross-modal hashing for visual-textual
# data", IEEE MultiMedia 2017. That queries with no hit are skipped is assumed.
shared: {metric: map@50, empty_queries: skip}
datasets:
  wiki:
    source: Ma et al. 2017, Table 2 (Wiki)
    bits: [16, 24, 32, 64]
    split: {query: 693, train: 2173, database: 693}
    values:
      image->text:
        CVH:  [0.2705, 0.2604, 0.2602, 0.2468]
        CMFH: [0.3247, 0.3401, 0.3481, 0.3585]
        IMH:  [0.2399, 0.2355, 0.2333, 0.2143]
      text->image:
        CVH:  [0.2313, 0.2321, 0.2201, 0.2012]
        CMFH: [0.3063, 0.3296, 0.3398, 0.3267]
        IMH:  [0.2436, 0.2291, 0.2162, 0.2040]
  mirflickr:
    source: Ma et al. 2017, Table 4 (MIRFlickr)
    bits: [16, 24, 32, 64]
    split: {query: 836, train: 15902, database: 836}
    values:
      image->text:
        CVH:  [0.6374, 0.6323, 0.6288, 0.6179]
        CMFH: [0.5702, 0.5713, 0.5665, 0.5645]
        IMH:  [0.6338, 0.6268, 0.6363, 0.6171]
      text->image:
        CVH:  [0.6348, 0.6332, 0.6283, 0.6113]
        CMFH: [0.5691, 0.5724, 0.5711, 0.5707]
        IMH:  [0.6376, 0.6273, 0.6303, 0.6169]
