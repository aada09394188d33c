# Scores of the methods' original code, or of the nearest copy that circulates, with ties in database order.
# A score is [mean, deviation of one run] for each code length, over 3 seeds unless noted; 0 if deterministic.
# `seconds` is the processor time of one fit on one thread. `tolerance` replaces the usual least tolerance.

- label: LSH
  method: lsh
  repository: dengcai78/MatlabFunc
  commit: "97504df0f597c1980ab76ddc0c9c5d669043c6c9"
  datasets:
    wiki:
      bits: [16, 32, 64, 128]
      seconds: [0.001, 0.001, 0.001, 0.002]
      scores:
        image->image encoded map: [[0.1184, 0.0017], [0.1212, 0.0013], [0.1243, 0.0014], [0.1258, 0.0016]]
        image->image encoded map@100: [[0.1653, 0.0019], [0.1746, 0.0033], [0.1815, 0.0007], [0.1850, 0.0036]]
    digits:  # deviations are from 30 seeds
      bits: [16, 32]
      seconds: [0.001, 0.001]
      scores:
        image->image encoded map: [[0.3755, 0.026], [0.4875, 0.021]]
        image->image encoded map@100: [[0.5664, 0.026], [0.7066, 0.017]]
- label: SKLSH
  method: sklsh
  repository: willard-yuan/hashing-baseline-for-image-retrieval
  commit: "822837884bdb5d44e297015d05ad081cea695a56"
  datasets:
    wiki:
      bits: [16, 32, 64, 128]
      seconds: [0.000, 0.000, 0.000, 0.000]
      scores:
        image->image encoded map: [[0.1144, 0.0008], [0.1162, 0.0006], [0.1182, 0.0005], [0.1196, 0.001]]
        image->image encoded map@100: [[0.1537, 0.0017], [0.1617, 0.001], [0.1696, 0.003], [0.1752, 0.0013]]
    digits:  # deviations are from 30 seeds
      bits: [16, 32]
      seconds: [0.000, 0.000]
      scores:
        image->image encoded map: [[0.2194, 0.034], [0.3255, 0.029]]
        image->image encoded map@100: [[0.3636, 0.048], [0.5360, 0.032]]
- label: SPH
  method: sph
  repository: willard-yuan/hashing-baseline-for-image-retrieval
  commit: "822837884bdb5d44e297015d05ad081cea695a56"
  datasets:
    wiki:
      bits: [16, 32, 64, 128]
      seconds: [0.010, 0.013, 0.022, 0.045]
      scores:
        image->image encoded map: [[0.1176, 0], [0.1190, 0], [0.1185, 0], [0.1199, 0]]
        image->image encoded map@100: [[0.1646, 0], [0.1702, 0], [0.1715, 0], [0.1752, 0]]
    digits:
      bits: [16, 32]
      seconds: [0.006, 0.008]
      scores:
        image->image encoded map: [[0.3637, 0], [0.3777, 0]]
        image->image encoded map@100: [[0.6202, 0], [0.6676, 0]]
- label: PCAH
  method: pcah
  repository: willard-yuan/hashing-baseline-for-image-retrieval
  commit: "822837884bdb5d44e297015d05ad081cea695a56"
  datasets:
    wiki:
      bits: [16, 32, 64, 128]
      seconds: [0.003, 0.003, 0.004, 0.004]
      scores:
        image->image encoded map: [[0.1243, 0], [0.1225, 0], [0.1209, 0], [0.1192, 0]]
        image->image encoded map@100: [[0.1788, 0], [0.1792, 0], [0.1809, 0], [0.1812, 0]]
    digits:
      bits: [16, 32]
      seconds: [0.002, 0.002]
      scores:
        image->image encoded map: [[0.3444, 0], [0.2912, 0]]
        image->image encoded map@100: [[0.6042, 0], [0.5920, 0]]
- label: LSI
  method: lsi
  repository: lgbwust/STH
  commit: "84fe8572f0796fc20095f53357248b646e9de74c"
  datasets:
    wiki:
      bits: [16, 32, 64, 128]
      seconds: [0.051, 0.084, 0.146, 0.157]
      scores:
        image->image encoded map: [[0.1243, 0], [0.1231, 0], [0.1214, 0], [0.1197, 0]]
        image->image encoded map@100: [[0.1808, 0.0001], [0.1803, 0.0001], [0.1828, 0.0001], [0.1822, 0.0002]]
    digits:
      bits: [16, 32]
      seconds: [0.020, 0.027]
      scores:
        image->image encoded map: [[0.3405, 0], [0.2913, 0.0001]]
        image->image encoded map@100: [[0.6006, 0.0001], [0.5957, 0.0003]]
- label: AGH
  method: agh
  repository: ColumbiaDVMM/Anchor-Graph-Hashing
  commit: "b15951cae22da2ce16078449001dd7fae8dde6b1"
  datasets:
    wiki:
      bits: [16, 32, 64, 128]
      seconds: [0.100, 0.087, 0.083, 0.086]
      scores:
        image->image encoded map: [[0.1218, 0.0016], [0.1213, 0.0009], [0.1199, 0.0011], [0.1187, 0.0011]]
        image->image encoded map@100: [[0.1700, 0.0032], [0.1729, 0.0005], [0.1756, 0.0007], [0.1761, 0.0008]]
    digits:  # deviations are from 30 seeds
      bits: [16, 32]
      seconds: [0.065, 0.058]
      scores:
        image->image encoded map: [[0.7204, 0.036], [0.5645, 0.034]]
        image->image encoded map@100: [[0.9349, 0.013], [0.9201, 0.013]]
- label: AGH, two layers
  method: agh
  params: {layers: 2}
  repository: ColumbiaDVMM/Anchor-Graph-Hashing
  commit: "b15951cae22da2ce16078449001dd7fae8dde6b1"
  datasets:
    wiki:
      bits: [16, 32, 64, 128]
      seconds: [0.104, 0.098, 0.111, 0.134]
      scores:
        image->image encoded map: [[0.1201, 0.0021], [0.1214, 0.002], [0.1207, 0.0013], [0.1197, 0.0011]]
        image->image encoded map@100: [[0.1671, 0.0065], [0.1726, 0.0024], [0.1739, 0.0017], [0.1759, 0.0012]]
    digits:  # deviations are from 30 seeds
      bits: [16, 32]
      seconds: [0.072, 0.069]
      scores:
        image->image encoded map: [[0.8341, 0.018], [0.8178, 0.024]]
        image->image encoded map@100: [[0.9392, 0.013], [0.9577, 0.008]]
- label: AGH, s = 5
  method: agh
  params: {s: 5}
  repository: ColumbiaDVMM/Anchor-Graph-Hashing
  commit: "b15951cae22da2ce16078449001dd7fae8dde6b1"
  datasets:
    wiki:
      bits: [16, 32, 64, 128]
      seconds: [0.099, 0.087, 0.090, 0.094]
      scores:
        image->image encoded map: [[0.1238, 0.0011], [0.1219, 0.0014], [0.1210, 0.0011], [0.1200, 0.001]]
        image->image encoded map@100: [[0.1684, 0.002], [0.1727, 0.0014], [0.1746, 0.0018], [0.1778, 0.0036]]
    digits:
      bits: [16, 32]
      seconds: [0.062, 0.057]
      scores:
        image->image encoded map: [[0.7149, 0.0252], [0.5363, 0.0028]]
        image->image encoded map@100: [[0.9204, 0.0066], [0.9025, 0.003]]
- label: AGH, two layers, s = 5
  method: agh
  params: {layers: 2, s: 5}
  repository: ColumbiaDVMM/Anchor-Graph-Hashing
  commit: "b15951cae22da2ce16078449001dd7fae8dde6b1"
  datasets:
    wiki:
      bits: [16, 32, 64, 128]
      seconds: [0.107, 0.100, 0.107, 0.130]
      scores:
        image->image encoded map: [[0.1222, 0.0004], [0.1233, 0.0009], [0.1217, 0.0009], [0.1210, 0.0009]]
        image->image encoded map@100: [[0.1679, 0.0015], [0.1709, 0.0028], [0.1734, 0.0012], [0.1746, 0.0001]]
    digits:
      bits: [16, 32]
      seconds: [0.070, 0.070]
      scores:
        image->image encoded map: [[0.8058, 0.0131], [0.8189, 0.0261]]
        image->image encoded map@100: [[0.9034, 0.0336], [0.9496, 0.0018]]
- label: STH
  method: sth
  repository: lgbwust/STH
  commit: "84fe8572f0796fc20095f53357248b646e9de74c"
  datasets:
    wiki:
      bits: [16, 32, 64, 128]
      seconds: [0.619, 0.804, 1.161, 1.805]
      scores:
        image->image encoded map: [[0.1224, 0], [0.1230, 0.0001], [0.1214, 0], [0.1208, 0.0001]]
        image->image encoded map@100: [[0.1777, 0.0003], [0.1812, 0.0006], [0.1821, 0.0006], [0.1840, 0.0006]]
        image->image learned map: [[0.1217, 0.0001], [0.1221, 0.0001], [0.1205, 0], [0.1193, 0.0001]]
        image->image learned map@100: [[0.1697, 0.0004], [0.1767, 0.0007], [0.1786, 0.0003], [0.1774, 0.0004]]
    digits:
      bits: [16, 32]
      seconds: [0.282, 0.343]
      scores:
        image->image encoded map: [[0.5604, 0.0011], [0.4704, 0.001]]
        image->image encoded map@100: [[0.7709, 0.0014], [0.7492, 0.0009]]
        image->image learned map: [[0.5877, 0.0013], [0.4539, 0.0004]]
        image->image learned map@100: [[0.7910, 0.0009], [0.7422, 0.0009]]
- label: ITQ
  method: itq
  repository: dengcai78/MatlabFunc
  commit: "97504df0f597c1980ab76ddc0c9c5d669043c6c9"
  datasets:
    wiki:
      bits: [16, 32, 64, 128]
      seconds: [0.017, 0.038, 0.111, 0.522]
      scores:
        image->image encoded map: [[0.1248, 0.0004], [0.1262, 0.0002], [0.1273, 0.0007], [0.1284, 0.0003]]
        image->image encoded map@100: [[0.1737, 0.0039], [0.1812, 0.0005], [0.1845, 0.0021], [0.1890, 0.0012]]
    digits:  # deviations are from 30 seeds
      bits: [16, 32]
      seconds: [0.011, 0.027]
      scores:
        image->image encoded map: [[0.6403, 0.012], [0.6615, 0.005]]
        image->image encoded map@100: [[0.8197, 0.009], [0.8522, 0.005]]
- label: CVH
  method: cvh
  repository: LynnHongLiu/FSH
  commit: "de7f82e757a1cb5877fa953b623c408e69743fc0"
  datasets:
    wiki:
      bits: [8, 16, 32, 64]
      seconds: [0.01, 0.01, 0.01, 0.01]
      scores:
        image->image encoded map: [[0.1336, 0], [0.1234, 0], [0.1188, 0], [0.1170, 0]]
        image->text encoded map: [[0.1895, 0], [0.1740, 0], [0.1621, 0], [0.1581, 0]]
        text->image encoded map: [[0.1864, 0], [0.1557, 0], [0.1356, 0], [0.1260, 0]]
- label: IMH, beta = 1
  method: imh
  params: {beta: 1}
  repository: BMC-SDNU/Cross-Modal-Hashing-Retrieval
  commit: "0196e313aad0a93ebf93e1150f024d6a07f8363a"
  datasets:
    wiki:
      bits: [16, 32, 64]
      seconds: [13.73, 12.89, 13.08]
      scores:
        image->image encoded map: [[0.1226, 0], [0.1239, 0], [0.1252, 0]]
        image->text encoded map: [[0.1526, 0], [0.1212, 0], [0.1154, 0]]
        image->text learned map: [[0.1364, 0], [0.1249, 0], [0.1199, 0]]
        text->image encoded map: [[0.1340, 0], [0.1047, 0], [0.0958, 0]]
        text->image learned map: [[0.3062, 0], [0.2536, 0], [0.2139, 0]]
- label: CMFH
  method: cmfh
  source: the authors' solveCMFH.m, version 1.0, from a repository that is not identified
  datasets:
    wiki:
      bits: [8, 16, 32, 64]
      seconds: [0.14, 0.17, 0.25, 0.36]
      scores:
        image->image encoded map: [[0.1446, 0.0012], [0.1434, 0.0013], [0.1475, 0.0012], [0.1497, 0.0004]]
        image->text encoded map: [[0.2173, 0.0083], [0.2241, 0.0068], [0.2394, 0.0017], [0.2494, 0.0049]]
        image->text learned map: [[0.2164, 0.0087], [0.2171, 0.0059], [0.2310, 0.0014], [0.2408, 0.0039]]
        text->image encoded map: [[0.1976, 0.0053], [0.2065, 0.0043], [0.2225, 0.0034], [0.2360, 0.001]]
        text->image learned map: [[0.4700, 0.0302], [0.4852, 0.003], [0.5133, 0.0026], [0.5332, 0.003]]
- label: SMFH
  method: smfh
  repository: BMC-SDNU/Cross-Modal-Hashing-Retrieval
  commit: "0196e313aad0a93ebf93e1150f024d6a07f8363a"
  datasets:
    wiki:
      bits: [8, 16, 32, 64]
      seconds: [7.24, 7.41, 7.76, 7.75]
      scores:
        image->text encoded map: [[0.2292, 0.0057], [0.2507, 0.0069], [0.2541, 0.0064], [0.2620, 0.0014]]
        image->text learned map: [[0.2554, 0.0062], [0.2790, 0.007], [0.2828, 0.0075], [0.2929, 0.0015]]
        text->image encoded map: [[0.2171, 0.0049], [0.2370, 0.0047], [0.2506, 0.003], [0.2588, 0.0023]]
        text->image learned map: [[0.5795, 0.0204], [0.6077, 0.0054], [0.6281, 0.005], [0.6373, 0.0046]]
- label: LSSH
  method: lssh
  repository: BMC-SDNU/Cross-Modal-Hashing-Retrieval
  commit: "0196e313aad0a93ebf93e1150f024d6a07f8363a"
  datasets:
    wiki:
      bits: [16, 32, 64]
      seconds: [77.19, 84.88, 91.41]
      scores:
        image->text encoded map: [[0.2106, 0.0066], [0.2265, 0.0036], [0.2277, 0.0034]]
        image->text learned map: [[0.2053, 0.0053], [0.2232, 0.0025], [0.2261, 0.0041]]
        text->image encoded map: [[0.2804, 0.0065], [0.3703, 0.0081], [0.4191, 0.0072]]
        text->image learned map: [[0.5051, 0.0065], [0.5313, 0.0057], [0.5412, 0.0019]]
- label: FSH
  method: fsh
  repository: LynnHongLiu/FSH
  commit: "de7f82e757a1cb5877fa953b623c408e69743fc0"
  datasets:
    wiki:
      bits: [8, 16, 32, 64]
      seconds: [2.18, 2.18, 2.24, 2.46]
      scores:
        image->text encoded map: [[0.2214, 0.0112], [0.2359, 0.0068], [0.2436, 0.0106], [0.2509, 0.0036]]
        image->text learned map: [[0.2059, 0.0091], [0.2200, 0.0047], [0.2289, 0.0094], [0.2356, 0.0013]]
        text->image encoded map: [[0.2069, 0.0041], [0.2356, 0.0082], [0.2428, 0.007], [0.2547, 0.006]]
        text->image learned map: [[0.4039, 0.0149], [0.4623, 0.0186], [0.4712, 0.024], [0.4899, 0.0089]]
- label: SCRATCH
  method: scratch
  repository: BMC-SDNU/Cross-Modal-Hashing-Retrieval
  commit: "0196e313aad0a93ebf93e1150f024d6a07f8363a"
  datasets:
    wiki:
      bits: [8, 16, 32, 64]
      seconds: [1.31, 1.39, 1.59, 2.08]
      scores:
        image->text encoded map: [[0.2602, 0.0062], [0.2765, 0.006], [0.2867, 0.0035], [0.2962, 0.002]]
        image->text learned map: [[0.3335, 0.0112], [0.3594, 0.0096], [0.3722, 0.0026], [0.3851, 0.0048]]
        text->image encoded map: [[0.3121, 0.0042], [0.3498, 0.0077], [0.3761, 0.0018], [0.3885, 0.0031]]
        text->image learned map: [[0.6904, 0.0014], [0.7352, 0.0027], [0.7582, 0.0033], [0.7617, 0.0025]]
- label: SCRATCH, linear
  method: scratch
  params: {anchors: null}
  repository: BMC-SDNU/Cross-Modal-Hashing-Retrieval
  commit: "0196e313aad0a93ebf93e1150f024d6a07f8363a"
  datasets:
    wiki:
      bits: [8, 16, 32, 64]
      seconds: [0.13, 0.15, 0.22, 0.33]
      scores:
        image->text encoded map: [[0.2395, 0.0069], [0.2531, 0.0021], [0.2640, 0.0021], [0.2728, 0.0027]]
        image->text learned map: [[0.3172, 0.0073], [0.3482, 0.0031], [0.3689, 0.0057], [0.3841, 0.0031]]
        text->image encoded map: [[0.2275, 0.0031], [0.2513, 0.0068], [0.2653, 0.0019], [0.2765, 0.0007]]
        text->image learned map: [[0.6748, 0.0198], [0.7070, 0.0096], [0.7187, 0.005], [0.7259, 0.006]]
- label: DLFH
  method: dlfh
  repository: jiangqy/DLFH-TIP2019
  commit: "062ac161de2cd75342ee74a47396be6fc846a199"
  datasets:
    wiki:
      bits: [8, 16, 32, 64]
      seconds: [0.16, 0.42, 1.50, 6.37]
      scores:
        image->text encoded map: [[0.1789, 0.0055], [0.2246, 0.0031], [0.2547, 0.0038], [0.2609, 0.0047]]
        image->text learned map: [[0.2184, 0.0062], [0.2829, 0.0101], [0.3314, 0.0133], [0.3529, 0.0108]]
        text->image encoded map: [[0.1596, 0.0093], [0.2151, 0.0017], [0.2484, 0.0039], [0.2678, 0.0054]]
        text->image learned map: [[0.4621, 0.0512], [0.6512, 0.0038], [0.6828, 0.0051], [0.7030, 0.0066]]
- label: BATCH
  method: batch
  repository: yxinwang/BATCH-TKDE2020
  commit: "c14bf449967f908e245e5a171bd4d12240a542f9"
  datasets:
    wiki:
      bits: [8, 16, 32, 64]
      seconds: [0.26, 0.26, 0.27, 0.35]
      scores:
        image->text encoded map: [[0.2596, 0.0072], [0.2712, 0.011], [0.2875, 0.0081], [0.2954, 0.0051]]
        image->text learned map: [[0.3388, 0.0104], [0.3556, 0.019], [0.3761, 0.0155], [0.3885, 0.0023]]
        text->image encoded map: [[0.2920, 0.002], [0.3208, 0.0064], [0.3516, 0.0022], [0.3662, 0.0005]]
        text->image learned map: [[0.7249, 0.0101], [0.7302, 0.0108], [0.7476, 0.0076], [0.7552, 0.0063]]
- label: SePH
  method: seph
  repository: BMC-SDNU/Cross-Modal-Hashing-Retrieval
  commit: "0196e313aad0a93ebf93e1150f024d6a07f8363a"
  datasets:
    wiki:
      bits: [16, 32, 64]
      seconds: [71.94, 115.57, 165.26]
      scores:
        image->text encoded map: [[0.2676, 0.0058], [0.2772, 0.0067], [0.2901, 0.0051]]
        image->text learned map: [[0.3465, 0.0081], [0.3608, 0.0143], [0.3761, 0.0125]]
        text->image encoded map: [[0.3851, 0.0079], [0.4273, 0.0039], [0.4521, 0.0029]]
        text->image learned map: [[0.7330, 0.0109], [0.7466, 0.0032], [0.7512, 0.0033]]
- label: KSH
  method: ksh
  tolerance: 0.01
  repository: ColumbiaDVMM/Supervised-Hashing-with-Kernels
  commit: "b0acf3b1a83dbea4f4961d731a2a6b13ef441c55"
  datasets:
    wiki:
      bits: [16, 32, 64]
      seconds: [8.13, 18.55, 36.67]
      scores:
        image->image encoded map: [[0.1649, 0.0024], [0.1779, 0.0031], [0.1911, 0.0016]]
        image->image encoded map@100: [[0.2209, 0.0010], [0.2361, 0.0046], [0.2471, 0.0025]]
- label: SDH
  method: sdh
  tolerance: 0.02
  repository: bd622/DiscretHashing
  commit: "bfaafc13dddf9440c2b0a8637f0ba06a270e9aae"
  datasets:
    wiki:
      seeds: 5
      bits: [16, 32, 64]
      seconds: [0.74, 0.99, 1.23]
      scores:
        image->image encoded map: [[0.2229, 0.0092], [0.2337, 0.0044], [0.2434, 0.0066]]
        image->image encoded map@100: [[0.2521, 0.0092], [0.2624, 0.0050], [0.2719, 0.0083]]
        image->image learned map: [[0.3427, 0.0070], [0.3616, 0.0045], [0.3728, 0.0073]]
        image->image learned map@100: [[0.2478, 0.0067], [0.2653, 0.0045], [0.2727, 0.0076]]
- label: JIMFH
  method: jimfh
  repository: Wangdi-Xidian/JIMFH
  commit: "6da3f6d642a9ec6351d29a041891194ee3a46291"
  datasets:
    wiki:
      seeds: 5
      bits: [16, 32, 64]
      seconds: [0.52, 0.59, 1.01]
      scores:
        image->text encoded map: [[0.2320, 0.0048], [0.2437, 0.0069], [0.2534, 0.0028]]
        image->text learned map: [[0.2304, 0.0057], [0.2441, 0.0068], [0.2529, 0.0027]]
        text->image encoded map: [[0.2095, 0.0037], [0.2303, 0.0041], [0.2448, 0.0035]]
        text->image learned map: [[0.5175, 0.0096], [0.5291, 0.0065], [0.5494, 0.0022]]
- label: LCMFH
  method: lcmfh
  repository: Wangdi-Xidian/LCMFH
  commit: "1eaeb078beb293438dd4b74de75ddfb727a391ca"
  datasets:
    wiki:
      seeds: 5
      bits: [16, 32, 64]
      seconds: [0.12, 0.11, 0.15]
      scores:
        image->text encoded map: [[0.2386, 0.0083], [0.2549, 0.0032], [0.2534, 0.0037]]
        image->text learned map: [[0.3137, 0.0268], [0.3467, 0.0079], [0.3558, 0.0130]]
        text->image encoded map: [[0.2351, 0.0035], [0.2510, 0.0031], [0.2579, 0.0029]]
        text->image learned map: [[0.6856, 0.0075], [0.7122, 0.0063], [0.7307, 0.0147]]
- label: SRLCH
  method: srlch
  repository: llcing/Cross-modal-hashing-SRLCH
  commit: "93a0b7b97b7fddcc045b4293307e0b577e19968f"
  datasets:
    wiki:
      seeds: 5
      bits: [16, 32, 64]
      seconds: [0.28, 0.26, 0.33]
      scores:
        image->text encoded map: [[0.2526, 0.0173], [0.2768, 0.0077], [0.2878, 0.0059]]
        image->text learned map: [[0.3277, 0.0205], [0.3637, 0.0044], [0.3733, 0.0059]]
        text->image encoded map: [[0.3840, 0.0127], [0.4239, 0.0084], [0.4413, 0.0078]]
        text->image learned map: [[0.7222, 0.0105], [0.7279, 0.0075], [0.7420, 0.0066]]
- label: FDDH
  method: fddh
  repository: starxliu/FDDH
  commit: "cfab0182165582b8a3fc5813a65b422954cf0d50"
  datasets:
    wiki:
      seeds: 5
      bits: [16, 32, 64]
      seconds: [0.53, 0.51, 0.53]
      scores:
        image->text encoded map: [[0.2630, 0.0048], [0.2755, 0.0054], [0.2842, 0.0045]]
        image->text learned map: [[0.3376, 0.0063], [0.3546, 0.0082], [0.3667, 0.0066]]
        text->image encoded map: [[0.5304, 0.0101], [0.5625, 0.0040], [0.5822, 0.0061]]
        text->image learned map: [[0.7427, 0.0077], [0.7488, 0.0053], [0.7494, 0.0051]]
- label: ALECH
  method: alech
  repository: czhangnju/ALECH
  commit: "bee3b566e0906398719085de35781373d630c0b7"
  datasets:
    wiki:
      seeds: 5
      bits: [16, 32, 64]
      seconds: [0.60, 0.61, 0.69]
      scores:
        image->text encoded map: [[0.2835, 0.0075], [0.2957, 0.0073], [0.3029, 0.0050]]
        image->text learned map: [[0.3495, 0.0074], [0.3668, 0.0088], [0.3713, 0.0064]]
        text->image encoded map: [[0.4331, 0.0076], [0.4596, 0.0037], [0.4754, 0.0069]]
        text->image learned map: [[0.7410, 0.0076], [0.7404, 0.0050], [0.7415, 0.0044]]
- label: AMSH
  method: amsh
  repository: LKYLKYZ/AMSH
  commit: "84070c9cac84c89aee39f608b5b3006ff1e8e91e"
  datasets:
    wiki:
      bits: [16, 32, 64]
      seconds: [6.35, 6.45, 6.94]
      scores:
        image->text encoded map: [[0.2473, 0.0025], [0.2650, 0.0040], [0.2796, 0.0018]]
        image->text learned map: [[0.3192, 0.0031], [0.3471, 0.0088], [0.3666, 0.0065]]
        text->image encoded map: [[0.3756, 0.0043], [0.4218, 0.0052], [0.4505, 0.0030]]
        text->image learned map: [[0.7036, 0.0052], [0.7114, 0.0038], [0.7255, 0.0050]]
- label: HCCH
  method: hcch
  cell_tolerances: {text->image encoded map: 0.04}
  repository: sunyuan-cs/HCCH
  commit: "a332e6f5ca698acb2af6d652715534105352d243"
  datasets:
    wiki:
      bits: [16, 32, 64]
      seconds: [37.18, 37.30, 38.44]
      scores:
        image->text encoded map: [[0.2929, 0.0056], [0.2956, 0.0104], [0.3018, 0.0060]]
        image->text learned map: [[0.3528, 0.0088], [0.3655, 0.0114], [0.3715, 0.0062]]
        text->image encoded map: [[0.4199, 0.0197], [0.4425, 0.0090], [0.4590, 0.0074]]
        text->image learned map: [[0.7433, 0.0064], [0.7469, 0.0049], [0.7485, 0.0072]]
- label: HCCH, exact
  method: hcch
  params: {exact: true}
  repository: sunyuan-cs/HCCH
  commit: "a332e6f5ca698acb2af6d652715534105352d243"
  datasets:
    wiki:
      bits: [16, 32, 64]
      seconds: [6.53, 7.09, 8.22]
      scores:
        image->text encoded map: [[0.3350, 0.0069], [0.3467, 0.0022], [0.3551, 0.0050]]
        image->text learned map: [[0.3617, 0.0074], [0.3741, 0.0053], [0.3848, 0.0031]]
        text->image encoded map: [[0.6409, 0.0028], [0.6458, 0.0020], [0.6579, 0.0036]]
        text->image learned map: [[0.7449, 0.0044], [0.7418, 0.0064], [0.7482, 0.0100]]
- label: LEMON, chunks of 500
  method: lemon
  params: {chunk: 500}
  repository: yxinwang/LEMON-MM2020
  commit: "80989e4c5e8fd2df655274acb74e1971ccd54bec"
  datasets:
    wiki:
      seeds: 5
      bits: [16, 32, 64]
      seconds: [0.02, 0.03, 0.06]
      scores:
        image->text encoded map: [[0.2142, 0.0125], [0.2280, 0.0119], [0.2255, 0.0067]]
        image->text learned map: [[0.3041, 0.0103], [0.3216, 0.0164], [0.3244, 0.0098]]
        text->image encoded map: [[0.1969, 0.0058], [0.2088, 0.0034], [0.2193, 0.0013]]
        text->image learned map: [[0.6923, 0.0123], [0.7006, 0.0143], [0.7063, 0.0036]]
- label: LEMON, chunks of 500, centred
  method: lemon
  params: {chunk: 500, centre: true}
  repository: yxinwang/LEMON-MM2020
  commit: "80989e4c5e8fd2df655274acb74e1971ccd54bec"
  datasets:
    wiki:
      seeds: 5
      bits: [16, 32, 64]
      seconds: [0.02, 0.03, 0.06]
      scores:
        image->text encoded map: [[0.2514, 0.0076], [0.2608, 0.0045], [0.2649, 0.0054]]
        image->text learned map: [[0.3352, 0.0067], [0.3582, 0.0069], [0.3635, 0.0104]]
        text->image encoded map: [[0.2074, 0.0046], [0.2194, 0.0018], [0.2237, 0.0020]]
        text->image learned map: [[0.6925, 0.0103], [0.7067, 0.0090], [0.7156, 0.0092]]
- label: DOCH, chunks of 500
  method: doch
  params: {chunk: 500}
  repository: yw-zhan/DOCH
  commit: "555641abf120151a826d105d2ec528404787f5ea"
  datasets:
    wiki:
      seeds: 5
      bits: [16, 32, 64]
      seconds: [0.88, 1.95, 4.22]
      scores:
        image->text encoded map: [[0.2295, 0.0067], [0.2418, 0.0050], [0.2552, 0.0060]]
        image->text learned map: [[0.2669, 0.0074], [0.2740, 0.0105], [0.2803, 0.0052]]
        text->image encoded map: [[0.2174, 0.0067], [0.2423, 0.0040], [0.2576, 0.0049]]
        text->image learned map: [[0.6546, 0.0134], [0.6752, 0.0060], [0.6773, 0.0040]]
- label: OCMFH, chunks of 500
  method: ocmfh
  params: {chunk: 500}
  repository: Wangdi-Xidian/OCMFH
  commit: "18e0754c5f75951166b0c2ea47f2cc8b423b3e9d"
  datasets:
    wiki:
      seeds: 5
      bits: [16, 32, 64]
      seconds: [0.09, 0.13, 0.22]
      scores:
        image->text encoded map: [[0.2169, 0.0056], [0.2289, 0.0054], [0.2448, 0.0028]]
        image->text learned map: [[0.2093, 0.0063], [0.2168, 0.0050], [0.2280, 0.0027]]
        text->image encoded map: [[0.1978, 0.0064], [0.2146, 0.0040], [0.2302, 0.0028]]
        text->image learned map: [[0.4903, 0.0087], [0.5048, 0.0126], [0.5182, 0.0079]]
