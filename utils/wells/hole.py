"""Hole enlargement, and the bit size where it was not recorded."""

import numpy as np
import pandas as pd

from utils.wells.curves import mask_impossible_values

COMMON_BITS = (36.0, 26.0, 17.5, 12.25, 8.5, 6.0)
RARER_BITS = (30.0, 22.0, 20.0, 16.0, 14.75, 10.625, 9.875, 8.75, 7.875, 6.75, 6.5, 4.75)
BITS = np.array(sorted(COMMON_BITS + RARER_BITS, reverse=True))
BLOCK_METRES = 2.0
MIN_CALIPER_INCHES = 4.5  # a caliper that reads less is closed
# Costs are per block, in units of one block that is not in gauge.
RARER_BIT_CREDIT = 0.6
OVER_GAUGE_COST = 0.4
NEW_SECTION_COST = 20.0
GAP_METRES, NEW_SECTION_COST_AFTER_GAP = 50.0, 5.0  # a long break in the caliper often hides a casing point
UNDER_GAUGE_COST = 5.0
MUD_CAKE_INCHES = 0.4
# Over the bit: where the credit ends, and the cost is full.
OUT_OF_GAUGE_INCHES, MAX_OVER_GAUGE_INCHES = 1.5, 6.0
MAX_NEXT_BIT_RATIO = 0.88  # the next bit must pass through the casing that lines the section above


def compute_enlargement(logs: pd.DataFrame, infer: bool = True) -> pd.Series:
    """Return caliper minus bit size, in inches. With `infer`, a missing bit size is inferred from the caliper.

    >>> compute_enlargement(pd.DataFrame({"CALI": [8.5, 8.75, 12.0, 8.5]})).tolist()
    [0.0, 0.25, 3.5, 0.0]
    """
    hole = mask_impossible_values(logs.reindex(columns=["CALI", "BS"]))
    caliper, bit = hole["CALI"], hole["BS"]
    if infer and (caliper.notna() & bit.isna()).any():
        bit = bit.fillna(infer_bit_size(caliper))
    return caliper - bit


def infer_bit_size(caliper: pd.Series) -> pd.Series:
    """Return the most likely standard bit size at each depth, in inches; NaN where there is no caliper.

    A hole can be wider than its bit but hardly narrower, and bits get smaller with depth in a few long
    sections. Dynamic programming finds the sequence of bits that best obeys those rules.

    >>> hole = np.repeat([12.4, 16.0, 12.5, 8.6, 12.6, 8.5], [300, 40, 100, 200, 40, 200])
    >>> bits = infer_bit_size(pd.Series(hole, index=1000.0 + np.arange(880)))
    >>> bits.drop_duplicates().to_dict()
    {1000.0: 12.25, 1440.0: 8.5}
    """
    is_valid = (caliper > MIN_CALIPER_INCHES).to_numpy()
    bits = np.full(len(caliper), np.nan)
    if is_valid.any():
        block_numbers, block = np.unique(
            caliper.index[is_valid].to_numpy(dtype=float) // BLOCK_METRES, return_inverse=True
        )
        blocks = caliper[is_valid].groupby(block)
        is_after_gap = np.diff(block_numbers, prepend=block_numbers[0]) * BLOCK_METRES > GAP_METRES
        misfit = _compute_misfit(blocks.min().to_numpy(), blocks.max().to_numpy())
        path = _find_cheapest_path(
            misfit, np.where(is_after_gap, NEW_SECTION_COST_AFTER_GAP, NEW_SECTION_COST)
        )
        bits[is_valid] = BITS[path][block]
    return pd.Series(bits, index=caliper.index, name="BS")


def _compute_misfit(min_caliper: np.ndarray, max_caliper: np.ndarray) -> np.ndarray:
    """Return the cost of each bit size (columns) for each block (rows), which is zero for a smooth in-gauge hole."""
    in_gauge = 1 - np.clip((max_caliper[:, None] - BITS) / OUT_OF_GAUGE_INCHES, 0, 1)
    credit = in_gauge * np.where(np.isin(BITS, RARER_BITS), RARER_BIT_CREDIT, 1)
    excess = min_caliper[:, None] - BITS
    over_gauge, under_gauge = (
        np.clip(excess / MAX_OVER_GAUGE_INCHES, 0, 1),
        np.clip(-excess - MUD_CAKE_INCHES, 0, 1),
    )
    return 1 - credit + OVER_GAUGE_COST * over_gauge + UNDER_GAUGE_COST * under_gauge


def _find_cheapest_path(misfit: np.ndarray, new_section_cost: np.ndarray) -> np.ndarray:
    transition_cost = np.where(BITS[:, None] <= MAX_NEXT_BIT_RATIO * BITS, 1.0, np.inf)  # [to, from]
    np.fill_diagonal(transition_cost, 0)
    total, predecessors = np.zeros(len(BITS)), np.zeros(misfit.shape, dtype=int)
    for block, cost in enumerate(misfit):
        costs = total + new_section_cost[block] * transition_cost
        predecessors[block], total = costs.argmin(axis=1), costs.min(axis=1) + cost
    path = [total.argmin()]
    for choices in predecessors[:0:-1]:
        path.append(choices[path[-1]])
    return np.array(path[::-1])
