"""Users' text, made safe for each format. For CSV, core.spreadsheets does it."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from markupsafe import escape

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
    **dict.fromkeys("✓✔", r"\ensuremath{\ifdefined\checkmark\checkmark\else\surd\fi}"),
    **dict.fromkeys("✗✘", r"\ensuremath{\times}{}"),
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


# Simple mathematics is what both LaTeX and matplotlib set, and neither can be harmed by: these symbols,
# letters, digits and operators, with one level of braces, subscripts and superscripts.
_SYMBOLS = {
    command[len(r"\ensuremath{") : -1]: symbol
    for symbol, command in _LATEX.items()
    if re.fullmatch(r"\\ensuremath\{\\[A-Za-z]+\}", command)
}
_ATOM = rf"(?:[A-Za-z0-9+\-=(),./<>]|(?:{'|'.join(map(re.escape, _SYMBOLS))})(?![A-Za-z]))"
_UNIT = rf"(?:{_ATOM}|(?:\\math(?:rm|bf|cal))?\{{(?:{_ATOM} *)+\}})"
_FORMULA = re.compile(rf"(\$(?:{_UNIT}(?:_{_UNIT}(?:\^{_UNIT})?|\^{_UNIT}(?:_{_UNIT})?)? *)+\$)")


def plain(text: str) -> str:
    """On one line, with no control character for a terminal or a typesetter to act on."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", unicodedata.normalize("NFC", text))


@lru_cache(4096)
def markdown(text: str, math: bool = False) -> str:
    """For Markdown. Here and below, `math` lets simple mathematics between dollar signs be set as such."""
    return _converted(text, math, _markdown_text, str)


@lru_cache(4096)
def latex(text: str, math: bool = False) -> str:
    """For LaTeX, with no package."""
    return _converted(text, math, _latex_text, str)


def html(text: str, math: bool = False) -> str:
    """For HTML."""
    return _converted(text, math, escape, _html_formula) if math else str(escape(text))


def terminal(text: str, math: bool = False) -> str:
    """For a terminal, in signs that even Windows' code pages have."""
    shown = _converted(text, math, str, lambda formula: re.sub("[{}]", "", _with_symbols(formula)))
    return shown.replace("→", "->").replace("−", "-").replace("✓", "yes")


def mathtext(text: str, math: bool = False) -> str:
    """For matplotlib."""
    return _converted(text, math, lambda words: words.replace("$", r"\$"), str)


def _converted(text: str, math: bool, words: Callable[[str], str], formula: Callable[[str], str]) -> str:
    parts = _FORMULA.split(plain(text)) if math else [plain(text)]
    return "".join(formula(part) if position % 2 else words(part) for position, part in enumerate(parts))


def _with_symbols(formula: str) -> str:
    return re.sub(r"\\[A-Za-z]+", lambda command: _SYMBOLS.get(command[0], ""), formula.strip("$"))


def _html_formula(formula: str) -> str:
    def script(match: re.Match[str]) -> str:
        tag = "sub" if match[1] == "_" else "sup"
        return f"<{tag}>{match[2]}</{tag}>"

    scripted = re.sub(r"([_^])(\{[^}]*\}|&\w+;|.)", script, str(escape(_with_symbols(formula))))
    return re.sub("[{}]", "", scripted)


def _markdown_text(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]|~$#]|^>|^[-+](?= )", r"\\\g<0>", text)
    text = re.sub(r"^(\d+)([.)] )", r"\1\\\2", text)  # or it would begin a numbered list
    return text.replace("&", "&amp;").replace("<", "&lt;")


def _latex_text(text: str) -> str:
    # TeX would join these pairs into one sign.
    pieces = re.split(r"(?<=-)(?=-)|(?<=')(?=')|(?<=,)(?=,)", text)
    return "{}".join("".join(map(_latex_character, piece)) for piece in pieces)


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
    return f"{{\\ifdefined\\Umathchar {character}\\else[U+{ord(character):04X}]\\fi}}"
