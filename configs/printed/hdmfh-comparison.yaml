# As printed in J. Gao, W. Zhang, Z. Chen and F. Zhong, "HDMFH: hypergraph based discrete matrix
# factorization hashing for multimodal retrieval". The paper names no features, cut-off or database. The
# metric and the database below are assumed, and its features are taken to be the catalogue's.
shared: {metric: map, database_codes: learned, bits: [8, 16, 32, 64], proposed: HDMFH}
datasets:
  pascal-voc:
    source: HDMFH Table 2 (Pascal VOC)
    split: {query: 2841, train: 2808, database: 2808}  # Table 1 has 2481, taken to be a slip
    rebuilt:
      name: pascal-voc-rebuilt
      items: 5649
      classes: 20
      variant: 512-d GIST at 128 px and 20 tags, extracted by hashbench
    rebuilt_rows: {image->text: [CMDH, SCRATCH, HDMFH]}  # the others depend on tags that it lacks
    values:
      text->image:
        CVH:     [0.1253, 0.1298, 0.1363, 0.1482]
        CMFH:    [0.3685, 0.4663, 0.4558, 0.4304]
        SMFH:    [0.3943, 0.5493, 0.6856, 0.6618]
        LSSH:    [0.4554, 0.5403, 0.6013, 0.6182]
        FSH:     [0.1723, 0.2161, 0.3229, 0.3901]
        IISPH:   [0.2971, 0.4352, 0.5004, 0.5915]
        CMDH:    [0.8498, 0.8938, 0.9063, 0.9067]
        SCRATCH: [0.6301, 0.8235, 0.8993, 0.9151]
        HDMFH:   [0.8743, 0.9069, 0.9237, 0.9283]
      image->text:
        CVH:     [0.1253, 0.1253, 0.1256, 0.1231]
        CMFH:    [0.1717, 0.1826, 0.1646, 0.1639]
        SMFH:    [0.1808, 0.2129, 0.2404, 0.2395]
        LSSH:    [0.2325, 0.2498, 0.2659, 0.2792]
        FSH:     [0.1549, 0.1658, 0.2337, 0.2541]
        IISPH:   [0.1724, 0.2046, 0.1989, 0.2066]
        CMDH:    [0.2111, 0.2842, 0.3070, 0.3276]
        SCRATCH: [0.2575, 0.3090, 0.3625, 0.3942]
        HDMFH:   [0.3502, 0.3847, 0.4173, 0.4380]
  mirflickr:
    source: HDMFH Table 2 (MIRFlickr)
    split: {query: 836, train: 5000, database: 5000}
    rebuilt:
      name: mirflickr-rebuilt
      items: 16738
      classes: 24
      variant: 150-d edge histograms and 1,386 tags, extracted by hashbench
    values:
      text->image:
        CVH:     [0.5786, 0.5736, 0.5699, 0.5674]
        CMFH:    [0.5919, 0.5929, 0.5943, 0.5957]
        SMFH:    [0.5981, 0.6055, 0.6117, 0.6208]
        LSSH:    [0.5922, 0.5893, 0.5910, 0.5934]
        FSH:     [0.5781, 0.5825, 0.5861, 0.5904]
        IISPH:   [0.5966, 0.5983, 0.5952, 0.5919]
        CMDH:    [0.6308, 0.6366, 0.6387, 0.6934]
        SCRATCH: [0.6904, 0.7253, 0.7165, 0.7660]
        HDMFH:   [0.7302, 0.7796, 0.7818, 0.7827]
      image->text:
        CVH:     [0.5785, 0.5739, 0.5699, 0.5673]
        CMFH:    [0.5837, 0.5815, 0.5862, 0.5859]
        SMFH:    [0.5854, 0.5916, 0.5945, 0.5972]
        LSSH:    [0.5761, 0.5768, 0.5783, 0.5799]
        FSH:     [0.5835, 0.5905, 0.5901, 0.6004]
        IISPH:   [0.5853, 0.5852, 0.5832, 0.5801]
        CMDH:    [0.5821, 0.5859, 0.6043, 0.6379]
        SCRATCH: [0.6533, 0.6787, 0.6674, 0.7046]
        HDMFH:   [0.6714, 0.7012, 0.7098, 0.7080]
  nus-wide:
    source: HDMFH Table 2 (NUS-WIDE)
    split: {query: 1000, train: 5000, database: 5000}
    values:
      text->image:
        CVH:     [0.3718, 0.3644, 0.3587, 0.3561]
        CMFH:    [0.3803, 0.3842, 0.3903, 0.3971]
        SMFH:    [0.3780, 0.3866, 0.3887, 0.3947]
        LSSH:    [0.4116, 0.4215, 0.4200, 0.4253]
        FSH:     [0.3692, 0.3829, 0.3797, 0.3893]
        IISPH:   [0.3871, 0.4002, 0.4081, 0.4094]
        CMDH:    [0.6571, 0.7014, 0.7261, 0.7317]
        SCRATCH: [0.6387, 0.5971, 0.6786, 0.7342]
        HDMFH:   [0.6867, 0.7247, 0.7556, 0.7643]
      image->text:
        CVH:     [0.3767, 0.3670, 0.3602, 0.3555]
        CMFH:    [0.3814, 0.3826, 0.3885, 0.3938]
        SMFH:    [0.3768, 0.3889, 0.3849, 0.3909]
        LSSH:    [0.3926, 0.3932, 0.3952, 0.3969]
        FSH:     [0.3691, 0.3859, 0.3801, 0.3894]
        IISPH:   [0.3807, 0.3913, 0.3976, 0.3982]
        CMDH:    [0.5459, 0.6006, 0.6039, 0.6284]
        SCRATCH: [0.5529, 0.5197, 0.5811, 0.6214]
        HDMFH:   [0.5691, 0.6017, 0.6167, 0.6287]
  xmedia:
    source: HDMFH Table 3
    database_codes: encoded  # with learned codes, scores could not depend on the medium searched
    split: {query: 200, train: 800, database: 800}
    values:
      text->image:
        FSH:     [0.0886, 0.0951, 0.1047, 0.1120]
        SCRATCH: [0.0797, 0.0894, 0.0940, 0.0938]
        HDMFH:   [0.1152, 0.1260, 0.1551, 0.1705]
      image->text:
        FSH:     [0.0820, 0.0871, 0.0932, 0.0978]
        SCRATCH: [0.0717, 0.0822, 0.0811, 0.0716]
        HDMFH:   [0.0844, 0.0983, 0.1177, 0.1320]
      text->audio:
        FSH:     [0.0844, 0.0898, 0.1015, 0.1084]
        SCRATCH: [0.0878, 0.0971, 0.1031, 0.1064]
        HDMFH:   [0.1018, 0.1151, 0.1267, 0.1371]
      audio->text:
        FSH:     [0.0847, 0.0867, 0.0938, 0.1002]
        SCRATCH: [0.0797, 0.0908, 0.0815, 0.0763]
        HDMFH:   [0.0905, 0.0985, 0.1044, 0.1154]
      image->audio:
        FSH:     [0.0885, 0.0924, 0.1078, 0.1116]
        SCRATCH: [0.0780, 0.0885, 0.0867, 0.0969]
        HDMFH:   [0.1063, 0.1267, 0.1515, 0.1594]
      audio->image:
        FSH:     [0.0971, 0.1017, 0.1092, 0.1211]
        SCRATCH: [0.0777, 0.0836, 0.0889, 0.0856]
        HDMFH:   [0.1342, 0.1429, 0.1777, 0.1992]
