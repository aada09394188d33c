# As printed in L. Zhu, J. Shen, L. Xie and Z. Cheng, "Unsupervised topic hypergraph hashing for efficient
# mobile image retrieval", IEEE Transactions on Cybernetics 47(11), 2017. Split sizes follow from its shares.
shared: {metric: map@100, database_codes: encoded, bits: [16, 32, 64, 128]}
datasets:
  wiki:
    source: THH Table III
    views: {image: 1000, text: 2000}
    split: {query: 143, train: 2723, database: 2723}
    values:
      image->image:
        SKLSH: [0.1433, 0.1530, 0.1501, 0.1681]
        SPH:   [0.1535, 0.1677, 0.1742, 0.1727]
        PCAH:  [0.1641, 0.1771, 0.1752, 0.1702]
        LSI:   [0.1683, 0.1777, 0.1715, 0.1662]
        AGH:   [0.1754, 0.1645, 0.1748, 0.1802]
        SRH:   [0.1696, 0.1786, 0.1796, 0.1747]
        STH:   [0.1740, 0.1706, 0.1718, 0.1745]
        ITQ:   [0.1742, 0.1753, 0.1871, 0.1900]
        CVH:   [0.1730, 0.1791, 0.1689, 0.1668]
        CHMIS: [0.1539, 0.1732, 0.1648, 0.1802]
        IMH:   [0.1647, 0.1605, 0.1676, 0.1766]
        CMFH:  [0.1719, 0.1661, 0.1679, 0.1721]
        THH:   [0.2033, 0.2021, 0.2054, 0.2051]
  nus-wide:
    source: THH Table IV
    views: {image: 500, text: 1000}
    split: {query: 1866, train: 5599, database: 179178}
    values:
      image->image:
        SKLSH: [0.3685, 0.3695, 0.3680, 0.3673]
        SPH:   [0.3430, 0.3910, 0.4415, 0.4583]
        PCAH:  [0.4653, 0.4817, 0.4789, 0.4632]
        LSI:   [0.4645, 0.4803, 0.4746, 0.4600]
        AGH:   [0.4646, 0.4681, 0.4711, 0.4731]
        SRH:   [0.4614, 0.4824, 0.4758, 0.4603]
        STH:   [0.4120, 0.4368, 0.4443, 0.4606]
        ITQ:   [0.4482, 0.4667, 0.4860, 0.4859]
        CVH:   [0.4447, 0.4300, 0.4233, 0.4149]
        CHMIS: [0.4419, 0.4347, 0.4302, 0.4265]
        IMH:   [0.4475, 0.4618, 0.4634, 0.4879]
        CMFH:  [0.4703, 0.4883, 0.4942, 0.4882]
        THH:   [0.5058, 0.5218, 0.5375, 0.5447]
