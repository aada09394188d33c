"""The one training loop. A neural method adds its head, its loss and its defaults."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import ceil, isfinite
from statistics import fmean
from typing import Annotated, ClassVar, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

from hashbench.core.arrays import Matrix
from hashbench.core.progress import report_step
from hashbench.methods.base import Functions, Views
from hashbench.methods.neural.batches import Batch, Training
from hashbench.methods.neural.devices import claimed_device, device_name, new_tensors_on, repeatable
from hashbench.methods.neural.fine_tuning import ADAMW, FineTunable, one_cycle
from hashbench.methods.neural.held_out import HeldOut
from hashbench.methods.neural.learner import Learner, Loss, gather_parameters
from hashbench.methods.neural.networks import as_array, hash_function, perceptron
from hashbench.methods.neural.optimisers import Adam
from hashbench.methods.neural.pytorch import Module, Optimiser, Schedule, Tensor, torch
from hashbench.methods.parameters import Count, NonNegative, Positive
from hashbench.methods.registry import check_installed

logger = logging.getLogger(__name__)

BatchSize = Annotated[int, Field(ge=2)]
Width = Annotated[int, Field(ge=0)]

EXPLODED = 1e6  # times the first loss
HELD_OUT_CHECKS = 25  # in one fit
SAMPLE_INPUTS = 16  # on which a head and its copy must agree


class NeuralHasher(FineTunable):
    """A network for each view, trained by gradient descent. Write `_loss`, and `_head` if it is not an MLP.

    The model is the last epoch's or, with `held_out`, the one that did best on training items set aside.
    With `fine_tune`, the backbone of each raw view is trained too, and `encode` takes that view's raw rows.
    """

    single_precision = True
    sparse_labels = True
    required_packages = ("torch",)
    optimiser: ClassVar[Callable[..., Optimiser]] = Adam()  # or any class of torch.optim
    schedule_by: ClassVar[Literal["epoch", "step"]] = "epoch"  # how often `_schedule`'s scheduler steps
    whole_batches: ClassVar[bool] = False  # drops an epoch's short last batch

    epochs: Count = 50
    batch_size: BatchSize = 128
    rate: Positive = 1e-3
    weight_decay: NonNegative = 0.0
    hidden: Width = 512  # units; 0 for a linear head
    device: Annotated[str, Field(pattern=r"^(auto|cpu|cuda(:\d+)?)$")] = "auto"
    held_out: Annotated[float, Field(ge=0, le=0.5)] = 0.0  # the share of training items that choose the epoch
    checkpoint_every: Count | None = None  # epochs; keeps those models, for the score by epoch

    # What a method may write.

    def _head(self, position: int, n_inputs: int) -> Module:
        """The network of one view. A bit is 1 where its output is positive.

        Outputs past the first `n_bits` serve only the loss. A layer in evaluation mode stays in it.
        """
        return perceptron(n_inputs, self.hidden, self.n_bits)

    def _prepare(self, training: Training) -> None:
        """Set the attributes that the loss needs. A `torch.nn.Parameter` or `Module` among them is trained.

        They follow the heads to the device. They are dropped after the fit, unless their names end in `_`.
        """

    def _loss(self, outputs: list[Tensor], batch: Batch) -> Loss:
        """The loss, from each view's outputs for the batch: one number, or a dict of terms to add and log."""
        raise NotImplementedError

    def _optimiser(self, parameters: list[Tensor]) -> Optimiser | list[Optimiser]:
        """The optimiser of all that is trained. Of several, only the first has its rate scheduled."""
        kind = ADAMW if self.follows_recipe("optimiser") else type(self).optimiser
        if isinstance(kind, partial) and kind.keywords.keys() & {"lr", "weight_decay"}:
            raise ValueError(
                f"{self.name()}'s `optimiser` sets lr or weight_decay, which its parameters `rate` and "
                "`weight_decay` would override. Set those in its place, as in `rate: float = 0.1`"
            )
        return kind(parameters, lr=self.rate, weight_decay=self.weight_decay)

    def _rate(self, epoch: float) -> float:
        """The learning rate after so many epochs, which need not be whole."""
        return self.rate

    def _schedule(self, optimiser: Optimiser, steps_per_epoch: int) -> Schedule | None:
        """A scheduler of `torch.optim.lr_scheduler`, to use in place of `_rate`."""
        return None

    def _batches(self, training: Training) -> Sequence[Tensor]:
        """The rows of each step of the next epoch."""
        n_items = training.n_items
        size = min(self.batch_size, n_items)
        # Batch normalisation cannot take a batch of one.
        end = n_items - n_items % size if self.whole_batches or n_items % size == 1 else n_items
        return torch.from_numpy(training.rng.permutation(n_items)[:end]).to(training.device).split(size)

    def _views_of(self, batch: Batch) -> Sequence[int]:
        """The positions of the views whose heads this step runs."""
        return range(len(batch.training.features))

    def _learned_codes(self) -> Tensor:
        """The training items' codes as things stand, for a method that `learns_codes`."""
        raise NotImplementedError

    # The loop.

    def _fit(self, views: Views, labels: Matrix, rng: Generator) -> None:
        check_installed(type(self))
        raw, held_out = self._raw_training_rows(views), None
        self.raw_views_ = tuple(raw)
        if self.held_out:
            held_out, kept = HeldOut.drawn(views, raw, labels, self.held_out, rng)
            views, labels = {view: rows[kept] for view, rows in views.items()}, labels[kept]
            raw, self.trained_rows_ = (
                {view: rows[kept] for view, rows in raw.items()},
                self.trained_rows_[kept],
            )
            self.notes_.append(f"its epoch was chosen on {self.held_out:.0%} of the training items, held out")
        by_position = {position: raw[view] for position, view in enumerate(views) if view in raw}
        backbones = {position: rows.load_backbone() for position, rows in by_position.items()}
        lasting = set(vars(self))
        try:
            with claimed_device(self.device) as device, repeatable(device, seed=int(rng.integers(2**63))):
                self.device_ = device_name(device)
                training = Training(list(views.values()), labels, device, rng)
                self._train(list(views), self._with_backbones(training, by_position, backbones), held_out)
        finally:
            for name in set(vars(self)) - lasting:
                if not name.endswith("_"):
                    delattr(self, name)

    def _train(self, views: list[str], training: Training, held_out: HeldOut | None) -> None:
        with new_tensors_on(training.device):
            self._prepare(training)
        heads = [self._head(position, rows.shape[1]) for position, rows in enumerate(training.features)]
        self.epoch_functions_, self._best_score = {}, -np.inf
        parameters = gather_parameters([heads, vars(self)], training.device)
        training, learner = self._resumed(training) or (training, self._learner(training, heads, parameters))
        for epoch in range(len(self.objective_) + 1, self.epochs + 1):
            self._run_epoch(epoch - 1, training, learner)
            self._keep_model(epoch, views, training, learner, held_out)
            self._save_checkpoint(training, learner)
        self._check_gradients(views, learner)

    def _learner(self, training: Training, heads: list[Module], parameters: list[Tensor]) -> Learner:
        backbones = list(training.backbones.values())
        beneath = {tensor for backbone in backbones for tensor in backbone.parameters()}
        parameters = [tensor for tensor in parameters if tensor not in beneath]
        optimisers = self._optimiser(parameters)
        return Learner(
            heads,
            parameters,
            optimisers if isinstance(optimisers, list | tuple) else [optimisers],
            self._backbone_optimiser(backbones, self.weight_decay) if backbones else None,
        )

    def _run_epoch(self, epoch: int, training: Training, learner: Learner) -> None:
        batches, losses, terms = self._batches(training), [], defaultdict(list)
        if epoch == 0:
            self._first_steps = len(batches)
            learner.schedule = self._schedule(learner.optimisers[0], self._first_steps)
        for step, rows in enumerate(batches):
            self._set_rates(learner, training, epoch + step / len(batches), 1 / len(batches))
            batch = Batch(training, rows, epoch, step)
            loss, terms_of_step = learner.step(partial(self._batch_loss, learner.heads, batch))
            self._check_loss(loss, terms_of_step, epoch + 1)
            losses.append(loss)
            for name, value in terms_of_step.items():
                terms[name].append(value)
            if self.schedule_by == "step":
                learner.advance_schedule(loss)
            if training.backbones:  # an epoch may take an hour
                report_step("epoch", epoch + (step + 1) / len(batches), self.epochs, fmean(losses))
        self._record(fmean(losses), self.epochs, "epoch")
        if self.schedule_by == "epoch":
            learner.advance_schedule(self.objective_[-1])
        for name in self.loss_terms_ | terms:  # a term that a step leaves out adds 0 to it
            self.loss_terms_.setdefault(name, [0.0] * epoch).append(sum(terms[name]) / len(losses))

    def _set_rates(self, learner: Learner, training: Training, epoch: float, epochs_per_step: float) -> None:
        cycle = one_cycle((epoch + epochs_per_step / 2) / self.epochs)  # so no step has rate 0
        if training.backbones:
            learner.scale_rate(cycle, of_backbones=True)
        if learner.schedule is None:
            learner.scale_rate(cycle if self.follows_recipe("_rate") else self._rate(epoch) / self.rate)

    def _batch_loss(self, heads: list[Module], batch: Batch) -> Loss:
        outputs = [heads[view](batch.training.inputs_of(view, batch.rows)) for view in self._views_of(batch)]
        with new_tensors_on(batch.training.device):
            return self._loss(outputs, batch)

    def _keep_model(
        self, epoch: int, views: list[str], training: Training, learner: Learner, held_out: HeldOut | None
    ) -> None:
        """Keep this epoch's hash functions if they are asked for, or are the best so far."""
        is_last = epoch == self.epochs
        is_kept = self.checkpoint_every and (is_last or epoch % self.checkpoint_every == 0)
        is_candidate = is_last or (held_out and epoch % ceil(self.epochs / HELD_OUT_CHECKS) == 0)
        if not (is_kept or is_candidate):
            return
        self._check_weights(learner, epoch)
        functions = self._hash_functions(views, training, learner)
        if is_kept:
            self.epoch_functions_ = {**self.epoch_functions_, epoch: functions}
        if is_candidate and (score := held_out.score(functions) if held_out else 0.0) >= self._best_score:
            self._best_score, self.epoch_, self.functions_ = score, epoch, functions
            if self.learns_codes:
                self.codes_ = as_array(self._learned_codes())

    def _hash_functions(self, views: list[str], training: Training, learner: Learner) -> Functions:
        functions: Functions = {}
        for position, view in enumerate(views):
            head = hash_function(
                learner.heads[position], self.n_bits, training.inputs[position][:SAMPLE_INPUTS]
            )
            functions[view] = training.to_head(position).then(head)
        return functions

    # Checkpoints. One pickle holds all that changes, so whatever the parts shared they share again.

    def _save_checkpoint(self, training: Training, learner: Learner) -> None:
        if self._checkpoint_file:
            own = {
                name: value
                for name, value in vars(self).items()
                if name not in ("_raw_items", "_checkpoint_file")
            }
            own["objective_"] = list(self.objective_)
            state = (
                own,
                training.rng,
                training.backbones,
                training.centrings,
                learner.heads,
                learner.own_parameters,
                learner.state(),
            )
            self._checkpoint_file.save(state, self, training.device)

    def _resumed(self, training: Training) -> tuple[Training, Learner] | None:
        if not self._checkpoint_file or not (state := self._checkpoint_file.load(self, training.device)):
            return None
        own, rng, backbones, centrings, heads, parameters, learner_state = state
        self.objective_.extend(own.pop("objective_"))
        vars(self).update(own)
        training = replace(training, rng=rng, backbones=backbones, centrings=centrings)
        learner = self._learner(training, heads, parameters)
        learner.schedule = self._schedule(learner.optimisers[0], self._first_steps)
        learner.resume(learner_state)
        logger.warning("%s goes on from its checkpoint after epoch %d.", self.name(), len(self.objective_))
        return training, learner

    # Signs that training went wrong.

    def _check_loss(self, loss: float, terms: dict[str, float], epoch: int) -> None:
        first = vars(self).setdefault("_first_loss", loss)
        if not isfinite(loss) or abs(loss) > EXPLODED * (1 + abs(first)):
            parts = ", ".join(f"{name} {value:.3g}" for name, value in terms.items())
            raise self._diverged(epoch, f"its loss is {loss:.3g}" + (f" ({parts})" if parts else ""))

    def _check_weights(self, learner: Learner, epoch: int) -> None:
        if not all(tensor.isfinite().all() for tensor in learner.parameters if tensor.grad is not None):
            raise self._diverged(epoch, "its weights are no longer finite")

    def _diverged(self, epoch: int, sign: str) -> FloatingPointError:
        return FloatingPointError(
            f"{self.name()} diverged in epoch {epoch} of {self.epochs}: {sign}. "
            f"Try a `rate` below {self.rate:.3g}"
            + (", or a lower `backbone_rate`" if self.moves_backbones() else "")
        )

    def _check_gradients(self, views: list[str], learner: Learner) -> None:
        """Judged over the whole fit, since a loss may leave a head alone for some epochs."""
        hashed = {
            view: head
            for view, head in zip(views, learner.heads, strict=True)
            if self.cross_modal or view == self.view_
        }
        idle = [view for view, head in hashed.items() if head in learner.without_gradient]
        if len(idle) == len(hashed):
            raise ValueError(
                f"{self.name()} learned nothing: no weight of its network got a gradient from the loss. "
                "sign, round, comparisons and detach pass none, so give the loss the outputs or their tanh"
            )
        for view in idle:
            if any(weights.requires_grad for weights in hashed[view].parameters()):
                self.notes_.append(f"no weight of its {view} network got a gradient, so that is untrained")
