"""From a method's name to its class: built in, installed through an entry point, or in a user's file."""

from importlib import import_module

from hashbench.core.errors import InputError, suggest
from hashbench.methods.base import Hasher

# Each name is also the name of its module. Tables and figures keep this order.
BUILT_IN = {
    "random": "Random",
    "lsh": "LSH",
    "sklsh": "SKLSH",
    "sph": "SPH",
    "pcah": "PCAH",
    "lsi": "LSI",
    "agh": "AGH",
    "srh": "SRH",
    "sth": "STH",
    "itq": "ITQ",
    "mgh": "MGH",
    "uhgh": "UHGH",
    "phgh": "PHGH",
    "mhgh": "MHGH",
    "thh": "THH",
    "cvh": "CVH",
    "chmis": "CHMIS",
    "imh": "IMH",
    "cmfh": "CMFH",
    "smfh": "SMFH",
    "lssh": "LSSH",
    "fsh": "FSH",
    "iisph": "IISPH",
    "cmdh": "CMDH",
    "scratch": "SCRATCH",
    "dlfh": "DLFH",
    "batch": "BATCH",
    "seph": "SePH",
    "hdmfh": "HDMFH",
    "classifier": "Classifier",
    "prh": "PRH",
}


def find_method(name: str) -> type[Hasher]:
    key = name.strip().lower()
    if key not in BUILT_IN:
        raise InputError(f"unknown method {name!r}. {suggest(name, BUILT_IN)}")
    method: type[Hasher] = getattr(import_module(f"hashbench.methods.{key}"), BUILT_IN[key])
    return method
