"""Methods that hash every view into one space."""

METHODS = {
    "cvh": "cvh:CVH",
    "chmis": "chmis:CHMIS",
    "imh": "imh:IMH",
    "cmfh": "cmfh:CMFH",
    "smfh": "smfh:SMFH",
    "lssh": "lssh:LSSH",
    "fsh": "fsh:FSH",
    "iisph": "iisph:IISPH",
    "cmdh": "cmdh:CMDH",
    "scratch": "scratch:SCRATCH",
    "dlfh": "dlfh:DLFH",
    "batch": "batch:BATCH",
    "seph": "seph:SePH",
    "hdmfh": "hdmfh:HDMFH",
}
