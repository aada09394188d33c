"""Deciding which variables are the labels and which are the views. In doubt, the user is asked."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from hashbench.core.arrays import Matrix, dense, stored_values
from hashbench.core.errors import InputError, suggest
from hashbench.datasets.dataset import ROLES
from hashbench.datasets.formats.choices import Choices
from hashbench.datasets.formats.gathering import Contents
from hashbench.datasets.formats.naming import WHOLE, Name, parse_name


@dataclass
class Family:
    """One matrix that may come in parts, such as I_tr, I_te and I_db."""

    name: Name
    variables: dict[str, str] = field(default_factory=dict)  # by part

    def __str__(self) -> str:
        return ",".join(self.variables[part] for part in self.parts)

    @property
    def parts(self) -> list[str]:
        """Those that make up the dataset: its split if it has one, or else the whole."""
        split = [part for part in ROLES if part in self.variables]
        if len(split) > 1 or WHOLE not in self.variables:
            return split or list(self.variables)
        return [WHOLE]


def is_vector(value: Matrix) -> bool:
    return value.ndim == 1 or (value.ndim == 2 and min(value.shape) == 1)


def _is_matrix(value: Matrix) -> bool:
    return value.ndim == 2 and min(value.shape) > 1 and value.dtype.kind in "biuf"


def _could_be_labels(value: Matrix) -> bool:
    if value.ndim not in (1, 2) or max(value.shape) < 2:
        return False
    if value.dtype.kind in "UO":
        return is_vector(value)
    values = stored_values(value)
    return bool((values == np.rint(values)).all() if is_vector(value) else np.isin(values, (-1, 0, 1)).all())


def _is_one_hot(value: Matrix) -> bool:
    return _could_be_labels(value) and any(((value == 1).sum(axis=axis) == 1).all() for axis in (0, 1))


class Roles:
    def __init__(self, contents: Contents, choices: Choices) -> None:
        self.contents, self.choices = contents, choices
        self.families: list[Family] = []
        by_key: dict[str, Family] = {}
        for variable in contents.variables:
            name = parse_name(variable)
            if name.family not in by_key or name.part in by_key[name.family].variables:
                by_key[name.family] = Family(name)
                self.families.append(by_key[name.family])
            by_key[name.family].variables[name.part] = variable
        self.views = {view: self.named(text, f"--view {view}") for view, text in choices.views.items()}
        self._refuse_unreadable()
        self.labels = self._labels()
        self.views = self.views or self._find_views()

    def first(self, family: Family) -> Matrix:
        return self.contents.variables[family.variables[family.parts[0]]]

    def named(self, text: str, option: str) -> Family:
        """The family of a variable, or of a name without its part (`I` for I_tr), or a list of the parts."""
        known = self.contents.variables
        names = [text] if text in known else [name.strip() for name in text.split(",")]
        if 1 < len(names) <= len(ROLES) and all(name in known for name in names):
            parts = [parse_name(name).part for name in names]
            parts = parts if len(set(parts) & set(ROLES)) == len(names) else list(ROLES)
            return Family(parse_name(names[0]), dict(zip(parts, names, strict=False)))
        wanted = parse_name(text.rpartition(".")[0] if text.rpartition(".")[0] in known else text)
        for matches in (
            [family for family in self.families if text in family.variables.values()],
            [family for family in self.families if family.name.family == wanted.family],
            [family for family in self.families if family.name.family.endswith(f".{wanted.family}")],
        ):
            if len(matches) == 1 and (text in known or wanted.part == WHOLE):
                return matches[0]
        missing = next((name for name in names if name not in known), text)
        hint = suggest(missing, known)
        raise self.contents.doubt(
            f"{option}: there is no usable variable {missing!r}.",
            hint if hint.startswith("Did") else "Name one of them.",
        )

    def _refuse_unreadable(self) -> None:
        for variable, value in self.contents.unreadable.items():
            name = parse_name(variable)
            is_view = name.suggests_features or variable in self.contents.alone
            if (is_view and not self.views) or (name.is_labels and not self.choices.labels):
                raise InputError(f"{self.contents.place}: {variable} holds {value.reason}.")

    def _remedy(self, labels: Family | None = None) -> str:
        """Options to copy and adjust, with the likeliest variables filled in."""
        possible = [f for f in self.families if _could_be_labels(self.first(f)) and not f.name.is_ids]
        labels = labels or min(possible, key=lambda family: not is_vector(self.first(family)), default=None)
        matrices = [f for f in self.families if f is not labels and _is_matrix(self.first(f))]
        if not matrices and not self.contents.from_text:
            return "Give both features and labels. They may be in separate files."
        pairs = zip(("image", "text", "audio"), matrices, strict=False)
        options = [f"--view {_quoted(f'{view}={family}')}" for view, family in pairs]
        if self.contents.from_text and not matrices:
            return "For a list of photos and their text, use `hashbench data extract`."
        if labels is None and self.contents.from_text:
            return "Add a file of labels, or say which column holds them, such as: --label-column last"
        return (
            f"Say which is which, such as: {' '.join(options)} --labels {_quoted(str(labels or 'VARIABLE'))}"
        )

    def _labels(self) -> Family:
        if self.choices.labels:
            return self.named(self.choices.labels, "--labels")
        taken = [variable for family in self.views.values() for variable in family.variables.values()]
        candidates = [
            family
            for family in self.families
            if family.name.is_labels
            and not self._names_classes(family)
            and max(self.first(family).shape or [0]) > 1
            if not set(taken) & set(family.variables.values())
        ]
        # Y is the text in XAll/YAll/LAll, and the labels nearly everywhere else.
        candidates = [family for family in candidates if family.name.word != "y"] or candidates
        if not candidates:
            raise self.contents.doubt("no variable has a usual name for labels.", self._remedy())
        labels = max(candidates, key=lambda family: len(family.parts))
        for other in candidates:
            if other is not labels and other.parts == labels.parts and not self._same(labels, other):
                raise self.contents.doubt(
                    f"both {labels} and {other} could be the labels.", self._remedy(labels)
                )
        if labels.parts == [WHOLE] and "query" in labels.variables:
            both = f"{labels},{labels.variables['query']}"
            raise self.contents.doubt(
                f"{labels} may label every item, or only the training items.",
                f"If every item, add --labels {labels}. If not: --view image=TRAIN,QUERY --labels {both}",
            )
        values = self.first(labels)
        if labels.name.word == "y" and not self.views and not (is_vector(values) or _is_one_hot(values)):
            n_matrices = sum(_is_matrix(self.first(family)) for family in self.families)
            if n_matrices < 3 or not _could_be_labels(values):
                raise self.contents.doubt(
                    f"{labels} may be text features or labels, and no other variable is named as labels.",
                    self._remedy(),
                )
        return labels

    def _names_classes(self, family: Family) -> bool:
        values = self.first(family)
        return (
            family.name.is_class_names
            and values.dtype != object
            and is_vector(values)
            and len(np.unique(dense(values))) == values.size
        )

    def _same(self, one: Family, other: Family) -> bool:
        values = self.contents.variables
        pairs = [
            (dense(values[one.variables[part]]), dense(values[other.variables[part]])) for part in one.parts
        ]
        return all(
            a.dtype != object != b.dtype and np.array_equal(a.squeeze(), b.squeeze()) for a, b in pairs
        )

    def _fits(self, family: Family) -> bool:
        values = self.contents.variables
        return all(
            part in family.variables
            and (set(values[family.variables[part]].shape) & set(values[self.labels.variables[part]].shape))
            - {1}
            for part in self.labels.parts
        )

    def _find_views(self) -> dict[str, Family]:
        has_x = any(family.name.word == "x" for family in self.families)
        matrices = [
            family
            for family in self.families
            if str(family) != str(self.labels)
            if _is_matrix(self.first(family))
            or (family.name.suggests_features and self.first(family).ndim > 2)
            if not family.name.is_labels or (family.name.word == "y" and not _is_one_hot(self.first(family)))
        ]
        # What is surely a view must fit the labels. Other matrices count only if they happen to.
        sure = [
            family
            for family in matrices
            if family.name.suggests_features
            or len(family.parts) > 1
            or str(family) in self.contents.alone
            or (family.name.word == "y" and has_x)
        ]
        if len(self.labels.parts) > 1 and any(self._fits(family) for family in sure):
            sure = [
                family for family in sure if family.parts != [WHOLE] or str(family) in self.contents.alone
            ]
        others = [family for family in matrices if family not in sure and self._fits(family)]
        if sure and others and not any(family.name.entry for family in sure):
            # Beside features that are named as such, an n x n matrix is a graph and one-hot rows are labels.
            values = map(self.first, others)
            kept = [len(set(value.shape)) == 2 and not _is_one_hot(value) for value in values]
            sure += [family for family, keep in zip(others, kept, strict=True) if keep]
        views = [family for family in matrices if family in (sure or others)]
        if not views:
            raise self.contents.doubt(
                f"no matrix of features has a row for each label in {self.labels}.", self._remedy(self.labels)
            )
        for family in views:
            if not family.name.suggests_features and _is_one_hot(self.first(family)):
                raise self.contents.doubt(
                    f"{family} looks like labels, not features.", self._remedy(self.labels)
                )
        return dict(zip(self._view_names(views), views, strict=True))

    def _view_names(self, views: list[Family]) -> list[str]:
        words = [family.name.word for family in views]
        usual = {"x": "image", "y": "text"} if "y" in words else {}
        usual |= {"a": "audio"} if "i" in words or "t" in words else {}
        stated = [
            value for key, value in self.contents.variables.items() if parse_name(key).word in _VIEW_NAMES
        ]
        if stated and all(family.name.entry for family in views) and stated[0].shape == (len(views),):
            names = [str(name).strip().lower().replace(" ", "_") for name in stated[0]]
        else:
            names = [
                f"{name.stem}{name.entry}" if name.entry else name.view or usual.get(name.word, name.stem)
                for name in (family.name for family in views)
            ]
        shared = Counter(names)
        names = [
            (name if shared[name] == 1 else family.name.family.replace(".", "_")) or "features"
            for name, family in zip(names, views, strict=True)
        ]
        if len(set(names)) < len(names):
            raise self.contents.doubt("two variables would be the same view.", self._remedy(self.labels))
        return names


_VIEW_NAMES = ("viewname", "viewnames")


def _quoted(argument: str) -> str:
    return f'"{argument}"' if set(argument) & set(" {}()") else argument
