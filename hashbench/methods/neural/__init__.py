"""Networks, on frozen features or on a backbone that they fine-tune. Only training imports PyTorch."""

METHODS = {
    "dpsh": "dpsh:DPSH",
    "csq": "csq:CSQ",
    "orthohash": "orthohash:OrthoHash",
    "bihalf": "bihalf:BiHalf",
    "dcmh": "dcmh:DCMH",
    "dcmh-adam": "dcmh:DCMHAdam",
    "dsph": "dsph:DSPH",
    "dnph": "dnph:DNPH",
    "dnph-nospread": "dnph:DNPHNoSpread",
    "djsrh": "djsrh:DJSRH",
    "jdsh": "jdsh:JDSH",
    "ucch": "ucch:UCCH",
}
