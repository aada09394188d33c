"""Users' text, made safe for each format. Jinja does it for HTML, and core.spreadsheets for CSV."""

import re
import unicodedata

_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # or a line break before them reads an option
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "‘": "{`}",
    "’": "{'}",
    "“": "{``}",
    "”": "{''}",
    "…": r"\dots{}",
    "°": r"\textdegree{}",
    **{
        letter: f"\\{name}{{}}"
        for letter, name in zip("ßæÆœŒøØłŁı", "ss ae AE oe OE o O l L i".split(), strict=True)  # noqa: SIM905
    },
    **{
        symbol: f"\\ensuremath{{{command}}}"
        for symbol, command in {
            "−": "-",
            "²": "^2",
            "³": "^3",
            "±": r"\pm",
            "×": r"\times",
            "·": r"\cdot",
            "→": r"\rightarrow",
            "†": r"\dagger",
            "≤": r"\leq",
            "≥": r"\geq",
            "≈": r"\approx",
            "∞": r"\infty",
            "ℓ": r"\ell",
            "µ": r"\mu",
            **{
                letter: "\\" + unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
                for letter in "αβγδεζηθικλμνξπρστυφχψω"
            },
            **{
                letter: "\\" + unicodedata.name(letter).split()[-1].title().replace("Lamda", "Lambda")
                for letter in "ΓΔΘΛΞΠΣΦΨΩ"
            },
        }.items()
    },
}
# The accents that every font encoding of LaTeX has.
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)


def plain(text: str) -> str:
    """On one line, with no control character for a terminal or a typesetter to act on."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", unicodedata.normalize("NFC", text))


def code_point(character: str) -> str:
    """What stands for a character that no font at hand can draw."""
    return f"[U+{ord(character):04X}]"


def markdown(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]|~$#]|^>", r"\\\g<0>", plain(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;")


def latex(text: str) -> str:
    escaped = "".join(map(_latex_character, plain(text)))
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)  # TeX would join these pairs into one sign


def _latex_character(character: str) -> str:
    if character in _LATEX or character.isascii():
        return _LATEX.get(character, character)
    if character.isspace():
        return " "
    base, *accents = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and all(accent in _ACCENTS for accent in accents):
        for accent in accents:
            base = f"\\{_ACCENTS[accent]}{{{base}}}"
        return base
    # XeTeX and LuaTeX, which alone define \Umathchar, take any character. pdfTeX would stop at it.
    return f"{{\\ifdefined\\Umathchar {character}\\else{code_point(character)}\\fi}}"
