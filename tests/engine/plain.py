"""The papers' equations in plain float64 NumPy, sharing no code with the engine."""

import itertools

import numpy as np


def distances(samples, nodes, metric="euclidean"):
    """(samples, nodes), over each row's present features. NaN for a row that has no winner."""
    result = np.full((len(samples), len(nodes)), np.nan)
    for i, row in enumerate(np.asarray(samples, float)):
        present = ~np.isnan(row)
        if not present.any():
            continue
        x, w = row[present], np.asarray(nodes, float)[:, present]
        if metric == "euclidean":
            result[i] = np.sqrt(((x - w) ** 2).sum(1) / present.mean())
        elif metric == "manhattan":
            result[i] = np.abs(x - w).sum(1) / present.mean()
        else:
            if metric == "correlation":
                x, w = x - x[0], w - w[:, :1]
                x, w = x - x.mean(), w - w.mean(1, keepdims=True)
            lengths = np.linalg.norm(w, axis=1)
            if x.any():
                result[i] = 1 - w @ x / np.linalg.norm(x) / np.where(lengths, lengths, 1)
    return result


def winners(samples, nodes, metric="euclidean"):
    table = distances(samples, nodes, metric)
    return np.where(np.isnan(table[:, 0]), -1, table.argmin(1))


def lattice_distances(rows, cols, hexagonal=False, toroidal=False):
    """(nodes, nodes) straight-line distances."""
    height = np.sqrt(3) / 2 if hexagonal else 1
    places = np.array(
        [(c + hexagonal * (r % 2) / 2, r * height) for r in range(rows) for c in range(cols)]
    )
    copies = itertools.product((-1, 0, 1), repeat=2) if toroidal else [(0, 0)]
    moved = [places + np.array([a * cols, b * rows * height]) for a, b in copies]
    return np.min([np.linalg.norm(places[:, None] - copy, axis=2) for copy in moved], axis=0)


def path_lengths(straight, allowed=None):
    """(nodes, nodes) steps between nodes one unit apart, through `allowed` nodes only."""
    steps = np.where(np.isclose(straight, 1), 1, np.where(straight == 0, 0, np.inf))
    for via in range(len(steps)) if allowed is None else np.flatnonzero(allowed):
        steps = np.minimum(steps, steps[:, [via]] + steps[[via]])
    return steps


def neighborhood(kind, sigma, straight):
    ratio = np.round(straight / sigma, 12)
    gaussian = np.exp(-((straight / sigma) ** 2) / 2)
    if kind == "reciprocal":
        steps = path_lengths(straight)
        return (steps <= round(sigma, 12)) / (steps + 1)
    return {
        "gaussian": gaussian,
        "cut_gaussian": gaussian * (ratio <= 1),
        "bubble": 1.0 * (ratio <= 1),
        "triangle": np.maximum(1 - ratio, 0),
        "mexican_hat": gaussian * (1 - ratio**2),
    }[kind]


def schedule(first, last, epochs, kind="exponential"):
    u = np.arange(epochs) / (epochs - 1)
    return {
        "exponential": first * (last / first) ** u,
        "linear": first + (last - first) * u,
        "inverse": first / (1 + (first / last - 1) * u),
    }[kind]


def batch_update(samples, nodes, winner, sigma, straight, kind="gaussian", weight=None):
    """Eq. 4 of the XPySom paper, with the whole N×K neighborhood matrix."""
    weight = (winner >= 0) * (1.0 if weight is None else weight)
    present, filled = ~np.isnan(samples), np.nan_to_num(samples)

    def smoothed(name):
        h = neighborhood(name, sigma, straight)[winner] * weight[:, None]
        return h.T @ filled, h.T @ present

    sums, mass = smoothed("gaussian" if kind == "mexican_hat" else kind)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = sums / mass
        if kind == "mexican_hat":
            hat_sums, hat_mass = smoothed(kind)
            mean += (hat_sums - hat_mass * mean) / (2 * mass - hat_mass)
            mean = mean.clip(np.nanmin(samples, 0), np.nanmax(samples, 0))
    return np.where(mass > 0, mean, nodes)


def batch(samples, nodes, sigmas, straight, kind="gaussian", metric="euclidean", weight=None):
    for sigma in sigmas:
        winner = winners(samples, nodes, metric)
        nodes = batch_update(samples, nodes, winner, sigma, straight, kind, weight)
    return nodes


def online(samples, nodes, sigmas, rates, straight, kind="gaussian", metric="euclidean"):
    """Eq. 2 of the XPySom paper, with the rows in order."""
    for sigma, rate in zip(sigmas, rates, strict=True):
        h = neighborhood(kind, sigma, straight)
        for row in samples:
            if (winner := winners([row], nodes, metric)[0]) >= 0:
                nodes = nodes + rate * h[winner][:, None] * np.nan_to_num(row - nodes)
                if kind == "mexican_hat":
                    held = nodes.clip(np.nanmin(samples, 0), np.nanmax(samples, 0))
                    nodes = np.where(np.isnan(row), nodes, held)
    return nodes


def subdivide(grid):
    """Eqs. 1–5 of the log2 paper."""
    finer = np.empty((2 * grid.shape[0] - 1, 2 * grid.shape[1] - 1, grid.shape[2]))
    finer[::2, ::2] = grid
    finer[::2, 1::2] = (grid[:, :-1] + grid[:, 1:]) / 2
    finer[1::2, ::2] = (grid[:-1] + grid[1:]) / 2
    finer[1::2, 1::2] = (grid[:-1, :-1] + grid[:-1, 1:] + grid[1:, :-1] + grid[1:, 1:]) / 4
    return finer


def quartering(row, grid, metric="euclidean"):
    """Eqs. 6–11 of the log2 paper. Returns (row, col)."""
    x1, y1, x2, y2 = 0, 0, len(grid) - 1, len(grid) - 1
    while True:
        corners = [(x1, y1), (x1, y2), (x2, y1), (x2, y2)]
        x, y = corners[distances([row], [grid[c] for c in corners], metric)[0].argmin()]
        if x2 - x1 == 1:
            return x, y
        (x1, x2), (y1, y2) = sorted([x, (x1 + x2) // 2]), sorted([y, (y1 + y2) // 2])


def log2_level(samples, grid, rates, metric="euclidean"):
    """Eq. 12, with the rows in order."""
    grid = grid.copy()
    for rate in rates:
        for row in samples:
            winner = quartering(row, grid, metric)
            grid[winner] += rate * np.nan_to_num(row - grid[winner])
    return grid


def climb(table, start, adjacent):
    """From each row's start, move to the best neighbor while it is nearer."""
    ends = []
    for row, node in zip(table, start, strict=True):
        while row[best := min(np.flatnonzero(adjacent[node]), key=row.__getitem__)] < row[node]:
            node = best
        ends.append(node)
    return np.array(ends)


def label_clusters(winner, labels, straight, reach):
    """Section 4 of the log2 paper, by the paths between all pairs of nodes."""
    total = 0
    for label in set(labels):
        own = np.unique(winner[labels == label])
        allowed = ~np.isin(np.arange(len(straight)), winner)
        allowed[own] = True
        linked = (path_lengths(straight, allowed) <= reach)[np.ix_(own, own)]
        for _ in own:
            linked = linked @ linked
        total += len(np.unique(linked, axis=0))
    return total
