"""Methods that hash one view."""

METHODS = {
    "lsh": "lsh:LSH",
    "sklsh": "sklsh:SKLSH",
    "sph": "sph:SPH",
    "pcah": "pcah:PCAH",
    "lsi": "lsi:LSI",
    "agh": "agh:AGH",
    "srh": "srh:SRH",
    "sth": "sth:STH",
    "itq": "itq:ITQ",
    "ksh": "ksh:KSH",
    "sdh": "sdh:SDH",
}
