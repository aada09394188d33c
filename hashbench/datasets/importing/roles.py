"""Deciding which variables are the labels and which are the views. In doubt, the user is asked."""

import shlex
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from hashbench.core.arrays import Matrix, RowSource, View, dense, stored_values
from hashbench.core.errors import InputError, suggest
from hashbench.core.labels import as_multi_hot
from hashbench.datasets.dataset import ROLES
from hashbench.datasets.importing.choices import Choices
from hashbench.datasets.importing.label_text import label_array
from hashbench.datasets.importing.matrices import loaded
from hashbench.datasets.importing.names import SURE, WHOLE, Name, parse_name, parse_names
from hashbench.datasets.importing.variables import Contents

NO_NAME = "features"  # for a view whose variables are called only train and test


@dataclass(eq=False)
class Family:
    """One matrix that may come in parts, such as I_tr, I_te and I_db."""

    name: Name
    variables: dict[str, str] = field(default_factory=dict)  # by part
    values: dict[str, View] = field(default_factory=dict)

    def __str__(self) -> str:
        return ",".join(self.variables[part] for part in self.parts)

    @property
    def parts(self) -> list[str]:
        """Those that make up the dataset: its split if it has one, or else the whole."""
        split = [part for part in ROLES if part in self.variables]
        if len(split) > 1 or WHOLE not in self.variables:
            return split or list(self.variables)
        return [WHOLE]

    @property
    def first(self) -> View:
        """Its first part, which stands for all where only their kind matters."""
        return self.values[self.parts[0]]


def is_vector(value: View) -> bool:
    """MATLAB's vectors have two axes."""
    return value.ndim == 1 or (value.ndim == 2 and min(value.shape) == 1)


def _is_matrix(value: View) -> bool:
    return value.ndim == 2 and min(value.shape) > 1 and value.dtype.kind in "biuf"


def _could_be_labels(value: View) -> bool:
    if value.ndim not in (1, 2) or max(value.shape) < 2:
        return False
    if value.dtype.kind in "UO":
        return is_vector(value)
    if isinstance(value, RowSource):
        return False
    values = stored_values(value)
    if is_vector(value):
        return bool((values == np.rint(values)).all())
    return all(
        np.isin(some, (-1, 0, 1)).all() for some in (values[:64], values)
    )  # features fail on a few rows


def _is_one_hot(value: View) -> bool:
    return _could_be_labels(value) and any(
        ((loaded(value) == 1).sum(axis=axis) == 1).all() for axis in (0, 1)
    )


def _agree(one: View, other: View) -> bool:
    """Whether they put items in the same classes, as numbers, names or a matrix either way round."""

    def readings(value: Matrix) -> list[tuple[list[bytes], list[str]]]:
        if value.dtype.kind == "U":
            value = label_array(np.ravel(value).tolist(), "", in_table=True)
        forms = [dense(value).ravel()] if is_vector(value) else [value, value.T]
        return [
            ([marks.tobytes() for marks in hot.T if marks.any()], names)
            for hot, names in map(as_multi_hot, forms)
        ]

    try:
        pairs = [(mine, theirs) for mine in readings(loaded(one)) for theirs in readings(loaded(other))]
    except InputError:
        return False
    # In one form they must number classes alike: two files may each be sorted by class, in another order.
    one_form = is_vector(one) == is_vector(other)
    return any(
        mine == theirs if one_form and names == other_names else sorted(mine) == sorted(theirs)
        for (mine, names), (theirs, other_names) in pairs
    )


class Roles:
    """The `labels`, if there are any, and the `views` by name."""

    def __init__(self, contents: Contents, choices: Choices) -> None:
        self.contents, self.choices = contents, choices
        self.families: list[Family] = []
        latest: dict[str, Family] = {}
        for variable, name in parse_names(contents.variables).items():
            value = contents.variables[variable]
            if name.family not in latest or name.part in latest[name.family].variables:
                self.families.append(Family(name))
                latest[name.family] = self.families[-1]
            latest[name.family].variables[name.part], latest[name.family].values[name.part] = variable, value
        self.views = {view: self._named(text, f"--view {view}") for view, text in choices.views.items()}
        for variable, other in contents.unreadable.items():
            name = parse_name(variable)
            is_view = not self.views and (name.suggests_features or variable in contents.alone)
            if is_view or (name.is_labels and not choices.labels and not choices.no_labels):
                raise InputError(f"{contents.place}: {variable} holds {other.reason}.")
        self.labels = self._named(choices.labels, "--labels") if choices.labels else self._find_labels()
        self.views = self.views or self._find_views()

    def _named(self, text: str, option: str) -> Family:
        """The family of a variable, or of a name without its part (`I` for I_tr), or a list of the parts."""
        known = self.contents.variables
        names = [text] if text in known else [name.strip() for name in text.split(",")]
        if 1 < len(names) <= len(ROLES) and all(name in known for name in names):
            parts = [name.part for name in parse_names(names).values()]
            variables = dict(
                zip(parts if len(set(parts) & set(ROLES)) == len(names) else ROLES, names, strict=False)
            )
            return Family(
                parse_name(names[0]), variables, {part: known[name] for part, name in variables.items()}
            )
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

    def _free(self) -> list[Family]:
        """Those that no --view has taken."""
        taken = {variable for family in self.views.values() for variable in family.variables.values()}
        return [family for family in self.families if taken.isdisjoint(family.variables.values())]

    def _possible_labels(self) -> list[Family]:
        """Vectors if there are any, since tags are a 0/1 matrix too. A name may rule one out."""
        possible = [
            family
            for family in self._free()
            if is_vector(family.first) or not family.name.suggests_features
            if not (family.name.is_ids or family.name.is_rows or family.name.is_split_column)
            if _could_be_labels(family.first) and not self._is_beside_vectors(family)
        ]
        return [family for family in possible if is_vector(family.first)] or possible

    def _is_beside_vectors(self, family: Family) -> bool:
        """Tables of embeddings have many other columns, which count only under a usual heading."""
        table = self.contents.tables.get(family.variables[family.parts[0]])
        return table is not None and table.has_vectors

    def _doubt(self, problem: str, labels: Family | None = None) -> InputError:
        """With options to copy. They fill in only what names and values leave no doubt about."""
        possible = [labels] if labels else self._possible_labels()
        matrices = [
            f for f in self.families if f not in possible and _is_matrix(f.first) and not f.name.is_labels
        ]
        views = [
            f"--view {shlex.quote(f'{f.name.view or f.name.stem or NO_NAME}={f}')}" for f in matrices[:6]
        ]
        chosen = shlex.quote(str(possible[0])) if len(possible) == 1 else "VARIABLE"
        if self.contents.tables and not any(_is_matrix(family.first) for family in self.families):
            remedy = "For a list of photos and their text, use `hashbench data extract`."
        elif self.contents.tables and not (possible and views):
            remedy = "Add a file of labels or --no-labels, or name their column, such as: --label-column last"
        elif len(self.families) < 2:
            remedy = "Give both features and labels, which may be in separate files, or add --no-labels."
        else:
            remedy = (
                f"Say which is which, such as: {' '.join(views) or '--view NAME=VARIABLE'} --labels {chosen}"
            )
        return self.contents.doubt(problem, remedy)

    def _find_labels(self) -> Family | None:
        if self.choices.no_labels:
            return None
        picked = {table.label_column for table in self.contents.tables.values()}
        candidates = [
            family
            for family in self._free()
            if family.name.is_labels and max(family.first.shape or [0]) > 1 and not _names_classes(family)
        ]
        # Y has the lower rank: it is the text in XAll/YAll/LAll, and the labels nearly everywhere else.
        candidates = (
            [family for family in candidates if picked.intersection(family.variables.values())]
            or [family for family in candidates if family.name.rank("labels") == SURE]
            or candidates
        )
        if not candidates:
            tables = [
                self.contents.variables.get(name, np.empty(0))
                for name, table in self.contents.tables.items()
                if not table.has_vectors
            ]
            has_whole_numbers = any((np.rint(t) == t).all(axis=0).any() for t in tables if _is_matrix(t))
            if self._possible_labels() or has_whole_numbers:
                raise self._doubt("no variable has a usual name for labels.")
            return None
        labels = max(candidates, key=lambda family: len(family.parts))
        for other in candidates:
            is_rival = other is not labels and other.parts == labels.parts
            if is_rival and not all(_agree(labels.values[part], other.values[part]) for part in labels.parts):
                raise self._doubt(f"both {labels} and {other} could be the labels, and they differ.", labels)
        if labels.parts == [WHOLE] and "query" in labels.variables:
            raise self.contents.doubt(
                f"{labels} may label every item, or only the training items.",
                f"If every item, add --labels {labels}. "
                f"If not: --view image=TRAIN,QUERY --labels {labels},{labels.variables['query']}",
            )
        values, n_matrices = labels.first, sum(_is_matrix(family.first) for family in self.families)
        if labels.name.word != "y" or self.views or is_vector(values) or _is_one_hot(values):
            return labels
        if n_matrices < 3 or not _could_be_labels(values):
            raise self._doubt(
                f"{labels} may be text features or labels, and nothing else is named as labels."
            )
        return labels

    def _find_views(self) -> dict[str, Family]:
        labels, alone = self.labels, self.contents.alone
        has_x = any(family.name.word == "x" for family in self.families)
        matrices = [
            family
            for family in self.families
            if str(family) != str(labels)
            if _is_matrix(family.first) or (family.name.suggests_features and family.first.ndim > 2)
            if not family.name.is_labels or (family.name.word == "y" and not _is_one_hot(family.first))
        ]
        # What is surely a view must fit the labels. Other matrices count only if they happen to.
        sure = [
            family
            for family in matrices
            if family.name.suggests_features
            or len(family.parts) > 1
            or str(family) in alone
            or (family.name.word == "y" and has_x)
        ]
        guide = labels or max(sure or matrices, key=lambda family: len(family.parts), default=None)
        fitting = [family for family in matrices if guide and _fits(family, guide)]
        if guide and len(guide.parts) > 1 and set(sure) & set(fitting):
            sure = [family for family in sure if family.parts != [WHOLE] or str(family) in alone]
        others = [family for family in fitting if family not in sure]
        if sure and not any(family.name.entry for family in sure):
            # Beside features that are named as such, an n x n matrix is a graph and one-hot rows are labels.
            sure += [f for f in others if len(set(f.first.shape)) == 2 and not _is_one_hot(f.first)]
        if not (views := [family for family in matrices if family in (sure or others)]):
            rows = f" with a row for each label in {labels}" if labels else ""
            raise self._doubt(f"there is no matrix of features{rows}.", labels)
        for family in views:
            if labels and not family.name.suggests_features and _is_one_hot(family.first):
                raise self._doubt(f"{family} looks like labels, not features.", labels)
        return dict(zip(self._view_names(views), views, strict=True))

    def _view_names(self, views: list[Family]) -> list[str]:
        words = [family.name.word for family in views]
        usual = {"x": "image", "y": "text"} if "y" in words else {}
        usual |= {"a": "audio"} if "i" in words or "t" in words else {}
        stated = [family.first for family in self.families if family.name.word in ("viewname", "viewnames")]
        if stated and all(family.name.entry for family in views) and stated[0].shape == (len(views),):
            names = [str(name).strip().lower().replace(" ", "_") for name in loaded(stated[0])]
        else:
            names = [
                f"{name.stem}{name.entry}" if name.entry else name.view or usual.get(name.word, name.stem)
                for name in (family.name for family in views)
            ]
        shared = Counter(names)
        names = [
            (name if shared[name] == 1 else family.name.family.replace(".", "_")) or NO_NAME
            for name, family in zip(names, views, strict=True)
        ]
        if len(set(names)) < len(names):
            raise self._doubt("two variables would be the same view.", self.labels)
        return names


def _names_classes(family: Family) -> bool:
    if not family.name.is_class_names or family.first.dtype == object or not is_vector(family.first):
        return False
    return len(np.unique(dense(loaded(family.first)))) == max(family.first.shape)


def _fits(family: Family, guide: Family) -> bool:
    """Whether each of the guide's parts shares a length with the family's."""
    return all(
        part in family.values and set(family.values[part].shape) & set(guide.values[part].shape) - {1}
        for part in guide.parts
    )
