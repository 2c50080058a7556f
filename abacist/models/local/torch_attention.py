"""Attention for a pass that holds many sequences, over a cache whose cells they share."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import transformers

from abacist.models.local.engine import Row
from abacist.models.local.writing import common_length

NAME = "abacist"


@dataclass(frozen=True)
class View:
    """Some rows of a pass, the cells that any of them sees, and which sees which."""

    rows: slice | torch.Tensor
    cells: torch.Tensor
    mask: torch.Tensor | None = None


@dataclass(frozen=True)
class Pass:
    cache: torch.Tensor
    """By layer, keys then values, cell, head and width."""
    new_cells: torch.Tensor
    own: list[View]
    """They cover the rows in order."""
    common: list[View]
    """Starts that several sequences share, such as a system prompt. These cells are left out of `own`."""

    @classmethod
    def of(cls, rows: Sequence[Row], paths: Mapping[int, list[int]], cache: torch.Tensor, sharing: int) -> "Pass":
        """`paths` has each sequence's cells in order. `sharing` query heads have the same keys."""
        new_cells = torch.tensor([paths[row.sequence][row.position] for row in rows], device=cache.device)

        def view(first: int, run: Sequence[Row], skipped: int) -> View:
            seen = {sequence: np.array(paths[sequence][skipped:]) for sequence in {row.sequence for row in run}}
            cells = np.unique(np.concatenate(list(seen.values())))
            sees = np.array([np.isin(cells, seen[row.sequence][: row.position + 1 - skipped]) for row in run])
            mask = None if sees.all() else torch.from_numpy(np.where(sees, 0, -np.inf)).to(cache).repeat(sharing, 1)
            return View(slice(first, first + len(run)), torch.from_numpy(cells).to(cache.device), mask)

        if not cache.is_cpu:  # There the number of calls counts for more than the size of each.
            return cls(cache, new_cells, [view(0, rows, 0)], [])

        runs = [list(run) for _, run in itertools.groupby(rows, key=lambda row: row.sequence)]
        starts = _common_starts([paths[run[0].sequence][: run[0].position] for run in runs])
        sharers: dict[tuple[int, ...], list[int]] = defaultdict(list)
        own, first = [], 0
        for run, start in zip(runs, starts, strict=True):
            own.append(view(first, run, len(start)))
            sharers[start] += range(first, first := first + len(run))
        common = [View(torch.tensor(indices), torch.tensor(start)) for start, indices in sharers.items() if start]
        return cls(cache, new_cells, own, common)


def _common_starts(paths: list[list[int]]) -> list[tuple[int, ...]]:
    """For each path, the start that it has in common with all others that begin at the same cell."""
    families = defaultdict(list)
    for path in filter(None, paths):
        families[path[0]].append(path)
    starts = {
        cell: tuple(eldest[: min((common_length(eldest, other) for other in others), default=0)])
        for cell, (eldest, *others) in families.items()
    }
    return [starts[path[0]] if path else () for path in paths]


def _attend(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, _: None, **options: Any
) -> tuple[torch.Tensor, None]:
    """Takes (1, heads, rows, width) and gives (1, rows, heads, width), as Transformers asks."""
    this, scale = options["this_pass"], options["scaling"]
    keys, values = this.cache[module.layer_idx]
    keys[this.new_cells], values[this.new_cells] = key[0].transpose(0, 1), value[0].transpose(0, 1)
    _batch, heads, _rows, width = query.shape

    def inputs(view: View) -> list[torch.Tensor]:
        # Query heads that share their keys are laid out as more rows, so that the keys aren't copied for each.
        queries = query[:, :, view.rows].reshape(1, key.shape[1], -1, width)
        return [queries, *(each.index_select(0, view.cells).transpose(0, 1)[None] for each in (keys, values))]

    def with_weight(view: View) -> tuple[torch.Tensor, torch.Tensor]:
        # The public function calls this, and drops the logarithm of softmax's sum, which is needed to join two parts.
        attention = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu
        part, weight = attention(*inputs(view), attn_mask=view.mask, scale=scale)
        return part.reshape(1, heads, -1, width), weight.reshape(1, heads, -1, 1)

    if not this.common:
        attention = torch.nn.functional.scaled_dot_product_attention
        parts = [attention(*inputs(view), view.mask, scale=scale).reshape(1, heads, -1, width) for view in this.own]
        return torch.cat(parts, dim=2).transpose(1, 2), None
    joined, weights = (torch.cat(each, dim=2).float() for each in zip(*map(with_weight, this.own), strict=True))
    for view in this.common:
        part, weight = with_weight(view)
        share = torch.sigmoid(weight - weights[:, :, view.rows])
        joined[:, :, view.rows] = torch.lerp(joined[:, :, view.rows], part.float(), share)
    return joined.to(query).transpose(1, 2), None


transformers.AttentionInterface.register(NAME, _attend)
