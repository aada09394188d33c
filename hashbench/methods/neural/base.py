"""The one training loop. A neural method adds its head, its loss and its defaults."""

import multiprocessing
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from math import isfinite
from typing import Annotated, ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field
from tqdm import tqdm

from hashbench.core.arrays import Floats
from hashbench.core.errors import InputError
from hashbench.methods.base import Functions, Hasher, Views
from hashbench.methods.neural.held_out import HeldOut
from hashbench.methods.neural.losses import WrittenOut
from hashbench.methods.neural.networks import Gradients, ModuleHead, NetworkInput, Perceptron, as_array
from hashbench.methods.neural.optimisers import SGD, Adam, Descent
from hashbench.methods.neural.pytorch import Module, Tensor, torch
from hashbench.methods.parameters import Count, NonNegative, Positive
from hashbench.methods.registry import check_installed

BatchSize = Annotated[int, Field(ge=2)]
Width = Annotated[int, Field(ge=0)]

MEASURED_EVERY = 32  # steps. Reading a loss makes a GPU wait, and some cost more than their gradients
EXPLODED = 1e6  # times the first loss
HELD_OUT_CHECKS = 25  # in one fit
_QUIET_SECONDS = 5  # before a fit shows its progress

_ONE_FIT_AT_A_TIME = threading.RLock()  # PyTorch's generator and thread count belong to the process


@dataclass(frozen=True)
class Training:
    """The training items, on the device. Lists follow the order of the views."""

    inputs: list[Tensor]  # centred and scaled, as the heads are given them
    features: list[Floats]  # as they came, in NumPy
    labels: Tensor
    rng: Generator

    def tensor(self, array: object) -> Tensor:
        """A single-precision copy of `array`, on the device."""
        return torch.tensor(array, dtype=torch.float32, device=self.labels.device)


@dataclass(slots=True)
class Batch:
    """The items of one step."""

    training: Training
    rows: Tensor  # their positions among the training items
    epoch: int  # from 0
    step: int  # within the epoch

    @property
    def labels(self) -> Tensor:
        """0/1, items by classes."""
        return self.training.labels.index_select(0, self.rows)


@dataclass(frozen=True)
class _Learner:
    heads: list[Perceptron | ModuleHead]
    tensors: list[Tensor]  # all that are trained
    descent: Descent

    def differentiated(
        self, loss: "Tensor | WrittenOut", outputs: list[Tensor]
    ) -> tuple[WrittenOut, Gradients]:
        """The loss with its gradients at the outputs, and those of the tensors that it uses directly."""
        if isinstance(loss, WrittenOut):
            return loss, []
        watched = [tensor for tensor in self.tensors if tensor.requires_grad]
        found = torch.autograd.grad(loss, outputs + watched, retain_graph=True, materialize_grads=True)
        direct = list(zip(watched, found[len(outputs) :], strict=True))
        return WrittenOut(found[: len(outputs)], loss.detach), direct


class NeuralHasher(Hasher):
    """A network for each view, trained by gradient descent. Write `_loss`, and `_head` if it is not an MLP.

    The model is the last epoch's or, with `held_out`, the one that did best on training items set aside.
    """

    single_precision = True
    required_packages = ("torch",)
    optimiser: ClassVar[SGD | Adam] = Adam()
    own_optimiser: ClassVar[SGD | Adam | None] = None  # for what `_prepare` makes; by default `optimiser`
    whole_batches: ClassVar[bool] = False  # drops an epoch's short last batch

    epochs: Count = 50
    batch_size: BatchSize = 128
    rate: Positive = 1e-3
    weight_decay: NonNegative = 0.0
    hidden: Width = 512  # units; 0 for a linear head
    device: Annotated[str, Field(pattern=r"^(auto|cpu|cuda(:\d+)?)$")] = "auto"
    held_out: Annotated[float, Field(ge=0, le=0.5)] = 0.0  # the share of training items that choose the epoch
    checkpoint_every: Count | None = None  # epochs; keeps those models, for the score by epoch

    def _head(self, position: int, n_inputs: int) -> "Perceptron | Module":
        """The network of one view. A bit is 1 where its output is positive.

        Outputs past the first `n_bits` serve only the loss.
        """
        return Perceptron(n_inputs, self.hidden, self.n_bits)

    def _prepare(self, training: Training) -> None:
        """Set the attributes that the loss needs. A `torch.nn.Parameter` or `Module` among them is trained.

        They are dropped after the fit, unless their names end in an underscore.
        """

    def _loss(self, outputs: list[Tensor], batch: Batch) -> "Tensor | WrittenOut":
        """One number, from each view's outputs for the batch."""
        raise NotImplementedError

    def _rate(self, epoch: float) -> float:
        """The learning rate after so many epochs, which need not be whole."""
        return self.rate

    def _batches(self, training: Training) -> Sequence[Tensor]:
        """The rows of each step of the next epoch."""
        n_items = len(training.labels)
        size = min(self.batch_size, n_items)
        # Batch normalisation cannot take a batch of one.
        end = n_items - n_items % size if self.whole_batches or n_items % size == 1 else n_items
        return (
            torch.from_numpy(training.rng.permutation(n_items)[:end]).to(training.labels.device).split(size)
        )

    def _views_of(self, batch: Batch) -> Sequence[int]:
        """The positions of the views whose heads this step runs."""
        return range(len(batch.training.inputs))

    def _learned_codes(self) -> Tensor:
        """Of the training items as things stand, for a method that `learns_codes`."""
        raise NotImplementedError

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        held_out = None
        if self.held_out:
            held_out, kept = HeldOut.drawn(views, labels, self.held_out, rng)
            views, labels = {view: rows[kept] for view, rows in views.items()}, labels[kept]
            self.trained_rows_ = self.trained_rows_[kept]
        lasting = set(vars(self))
        try:
            with self._on_device(seed=int(rng.integers(2**63))) as device:
                self._train(views, labels, rng, device, held_out)
        finally:
            for name in set(vars(self)) - lasting:
                if not name.endswith("_"):
                    delattr(self, name)

    def _train(
        self, views: Views, labels: Floats, rng: Generator, device: str, held_out: HeldOut | None
    ) -> None:
        scalings = {view: NetworkInput.fitted(rows) for view, rows in views.items()}
        inputs = [torch.from_numpy(scalings[view](rows)).to(device) for view, rows in views.items()]
        targets = torch.tensor(labels, dtype=torch.float32, device=device)
        training = Training(inputs, list(views.values()), targets, rng)
        self._prepare(training)
        made = [self._head(position, rows.shape[1]) for position, rows in enumerate(inputs)]
        heads = [head if isinstance(head, Perceptron) else ModuleHead(head) for head in made]
        learner = self._learner(heads, device)

        def functions() -> Functions:
            return {
                view: scalings[view].then(head.transform(self.n_bits))
                for view, head in zip(views, heads, strict=True)
            }

        self.epoch_functions_ = checkpoints = {}
        best_score, best_epoch = -np.inf, 0
        for epoch in self._epochs_with_progress():
            self._run_epoch(epoch - 1, training, learner)
            is_last = epoch == self.epochs
            if self.checkpoint_every and (is_last or epoch % self.checkpoint_every == 0):
                checkpoints[epoch] = functions()
            if is_last or (held_out and epoch % -(-self.epochs // HELD_OUT_CHECKS) == 0):
                self._check_weights(learner, epoch)
                candidate = functions()
                score = held_out.score(candidate) if held_out else 0.0
                if score >= best_score:
                    best_score, best_epoch, self.functions_ = score, epoch, candidate
                    if self.learns_codes:
                        self.codes_ = as_array(self._learned_codes())
        self.epoch_ = best_epoch
        if held_out:
            self.notes_.append(f"its epoch was chosen on {self.held_out:.0%} of the training items, held out")

    def _epochs_with_progress(self) -> Iterable[int]:
        epochs = range(1, self.epochs + 1)
        if multiprocessing.current_process().name != "MainProcess":  # workers share the run's progress bar
            return epochs
        pause = 0.1 if sys.stderr.isatty() else _QUIET_SECONDS
        return tqdm(epochs, self.name(), unit="epoch", delay=_QUIET_SECONDS, mininterval=pause, leave=False)

    def _run_epoch(self, epoch: int, training: Training, learner: _Learner) -> None:
        batches, losses = self._batches(training), []
        for step, rows in enumerate(batches):
            batch = Batch(training, rows, epoch, step)
            runs = [
                learner.heads[view].run(training.inputs[view].index_select(0, rows))
                for view in self._views_of(batch)
            ]
            outputs = [output.requires_grad_() for output, _ in runs]
            loss, gradients = learner.differentiated(self._loss(outputs, batch), outputs)
            if step % MEASURED_EVERY == 0:
                losses.append(loss.value().item())
                self._check_loss(losses[-1], epoch + 1)
            for (_, backward), gradient in zip(runs, loss.gradients, strict=True):
                gradients += backward(gradient)
            learner.descent.step(gradients, self._rate(epoch + step / len(batches)))
        self.objective_.append(sum(losses) / len(losses))

    def _learner(self, heads: list[Perceptron | ModuleHead], device: str) -> _Learner:
        # Heads may share layers, with each other or with what `_prepare` made.
        of_heads = dict.fromkeys(tensor for head in heads for tensor in head.move_to(device))
        own: dict[Tensor, None] = {}
        for value in vars(self).values():
            if isinstance(value, torch.nn.Module):
                own |= dict.fromkeys(ModuleHead(value).move_to(device))
            elif isinstance(value, torch.nn.Parameter) and value.requires_grad:
                value.data = value.data.to(device)
                own[value] = None
        others = [tensor for tensor in own if tensor not in of_heads]
        groups = [(self.optimiser, list(of_heads)), (self.own_optimiser or self.optimiser, others)]
        return _Learner(heads, [*of_heads, *others], Descent(groups, self.weight_decay))

    def _check_loss(self, loss: float, epoch: int) -> None:
        first = vars(self).setdefault("_first_loss", loss)
        if not isfinite(loss) or abs(loss) > EXPLODED * (1 + abs(first)):
            raise self._diverged(epoch, f"its loss is {loss:.3g}")

    def _check_weights(self, learner: _Learner, epoch: int) -> None:
        if not all(tensor.isfinite().all() for tensor in learner.tensors):
            raise self._diverged(epoch, "its weights are no longer finite")

    def _diverged(self, epoch: int, sign: str) -> FloatingPointError:
        return FloatingPointError(
            f"{self.name()} diverged in epoch {epoch} of {self.epochs}: {sign}. "
            f"Try a `rate` below {self.rate:.3g}"
        )

    @contextmanager
    def _on_device(self, seed: int) -> Iterator[str]:
        """Seeded, and on one thread, whose sums have one order. The caller's settings are put back."""
        check_installed(type(self))
        n_gpus = 0 if self.device == "cpu" else torch.cuda.device_count()
        gpu = int(self.device.partition(":")[2] or 0)
        if self.device.startswith("cuda") and gpu >= n_gpus:
            raise InputError(f"{self.name()}'s device is {self.device}, but PyTorch sees {n_gpus} GPUs here.")
        gpus = [gpu] if n_gpus else []
        self.device_ = torch.cuda.get_device_name(gpu) if gpus else "cpu"
        with _ONE_FIT_AT_A_TIME, torch.random.fork_rng(gpus, device_type="cuda"), torch.enable_grad():
            n_threads = torch.get_num_threads()
            torch.set_num_threads(1)
            torch.set_flush_denormal(True)  # weights that decay towards 0 would be many times slower
            torch.default_generator.manual_seed(seed)
            try:
                if gpus:
                    with torch.cuda.device(gpu):
                        torch.cuda.manual_seed(seed)
                yield f"cuda:{gpu}" if gpus else "cpu"
            finally:
                torch.set_flush_denormal(False)
                torch.set_num_threads(n_threads)
