"""ProNE: a sparse factorisation, then spectral propagation. All of it is in float32."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.special import iv
from threadpoolctl import threadpool_info

from citebench import Floats, Ints

_EXPONENT = 0.75
_POWER_ITERATIONS = 5
_OVERSAMPLING = 10
_ROWS_AT_ONCE = 8192
# Smaller terms and directions are lost in float32 anyway.
_NEGLIGIBLE = 1e-6
# These keep a log and a quotient finite for a node with no link, in float64 and in float32.
_SMALLEST_SHARE = 1e-300
_SHORTEST_LENGTH = 1e-30


def adjacency(first: Ints, second: Ints, nodes: int) -> sparse.csr_array:
    """The links between the rows `first` and `second` of a graph with a number of `nodes`.

    The matrix is symmetric, 0 or 1, and without loops. Shape: (nodes, nodes).
    """
    apart = first != second
    ends = first[apart].astype(np.int32), second[apart].astype(np.int32)
    directed = sparse.csr_array((np.ones(len(ends[0]), bool), ends), shape=(nodes, nodes))
    return sparse.csr_array(directed + directed.T, dtype=np.float32)


def embed(
    links: sparse.csr_array,
    width: int = 128,
    order: int = 10,
    mu: float = 0.2,
    theta: float = 0.5,
    seed: int = 0,
) -> Floats:
    """Embed a graph.

    Parameters
    ----------
    links
        Its `adjacency`.
    width
        The length of a vector. A tiny graph gets shorter ones.
    order, mu, theta
        The terms of the filter's series, its centre and its sharpness. Order 1 is no filter.
    seed
        Of the randomised SVD.

    Returns
    -------
    A vector of length 1 for each node, or of 0 for a node with no link. Shape: (nodes, width).
    """
    start, _ = factorise(links, width, seed)
    return start if order == 1 else propagate(links, start, order, mu, theta)


def factorise(links: sparse.csr_array, width: int, seed: int) -> tuple[Floats, Floats]:
    """Stage 1: a randomised SVD of ln P_ij - ln q_j on the `links`, drawn with a `seed`.

    P is a random walk's step, and q the distribution of negative samples. Returns unit(U S^½) in
    the shape (nodes, `width`), and the singular values S.
    """
    degrees = np.diff(links.indptr)
    step = 1 / np.maximum(degrees, 1)
    noise = (links @ step) ** _EXPONENT
    log_step = np.log(step)
    log_noise = np.log(np.maximum(noise / max(noise.sum(), _SMALLEST_SHARE), _SMALLEST_SHARE))

    def on_links(of_row: Floats, of_column: Floats) -> Callable[[Floats], Floats]:
        values = np.repeat(of_row.astype(np.float32), degrees)
        values += of_column.astype(np.float32)[links.indices]
        return _multiplier(sparse.csr_array((values, links.indices, links.indptr), links.shape))

    # The links are symmetric, so the transpose is the same matrix with the two terms swapped.
    matrix = on_links(log_step, -log_noise)
    transposed = on_links(-log_noise, log_step)
    shape = (len(degrees), width + _OVERSAMPLING)
    basis: Floats = np.random.default_rng(seed).standard_normal(shape, np.float32)
    for multiply in (matrix, *(transposed, matrix) * _POWER_ITERATIONS):
        basis = multiply(basis)
        singular, axes = _spectrum(basis)
        basis = basis @ (axes / singular).astype(np.float32)
    singular, axes = _spectrum(transposed(basis))
    scaled_axes = (axes * np.sqrt(singular))[:, :width].astype(np.float32)
    return _unit(basis @ scaled_axes), singular[:width]


def propagate(
    links: sparse.csr_array, start: Floats, order: int, mu: float, theta: float
) -> Floats:
    """Stage 2: a Chebyshev series of a band-pass filter, and the thin SVD of its result.

    It spreads the vectors `start`, (nodes, width), along the `links`. `order`, `mu` and `theta` are
    as for `embed`. Returns vectors of length 1, in the same shape.
    """
    identity = sparse.eye_array(links.shape[0], dtype=np.float32, format="csr")
    looped = links + identity
    walk = sparse.diags_array(1 / looped.sum(axis=1)) @ looped
    # The Laplacian, less mu.
    shifted = _multiplier(sparse.csr_array((1 - mu) * identity - walk, dtype=np.float32))
    term: Floats = shifted(shifted(start)) / 2 - start
    before = start
    filtered = float(1 - iv(0, theta)) * start + float(2 * iv(1, theta)) * term
    for number in range(2, order):
        weight = float(2 * (-1) ** number * iv(number, theta))
        if abs(weight) < _NEGLIGIBLE:
            break
        following = shifted(shifted(term))
        # In place, since each of these is half a gigabyte at a million nodes.
        for subtracted in (term, term, before):
            following -= subtracted
        before, term = term, following
        filtered -= weight * term
    result = _multiplier(looped)(filtered)
    singular, axes = _spectrum(result)
    return _unit(result @ (axes / np.sqrt(singular)).astype(np.float32))


def _multiplier(matrix: sparse.csr_array) -> Callable[[Floats], Floats]:
    """A product with dense columns, on as many threads as the dense products have."""
    threads = max((pool["num_threads"] for pool in threadpool_info()), default=1)
    bounds = [*range(0, matrix.shape[0], _ROWS_AT_ONCE), matrix.shape[0]]
    block_rows = [slice(low, high) for low, high in pairwise(bounds)]
    blocks = [matrix[rows] for rows in block_rows]

    def multiply(dense: Floats) -> Floats:
        product = np.empty_like(dense)

        def fill(rows: slice, block: sparse.csr_array) -> None:
            product[rows] = block @ dense

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(fill, block_rows, blocks))
        return product

    return multiply


def _spectrum(tall: Floats) -> tuple[Floats, Floats]:
    """The singular values that are not lost in rounding, largest first, and their right vectors."""
    gram = np.zeros((tall.shape[1],) * 2)
    for start in range(0, len(tall), _ROWS_AT_ONCE):
        rows = tall[start : start + _ROWS_AT_ONCE]
        gram += rows.T @ rows
    squares, axes = np.linalg.eigh(gram)
    kept = np.flatnonzero(squares > _NEGLIGIBLE * squares.max(initial=0))[::-1]
    return np.sqrt(squares[kept]), axes[:, kept]


def _unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    vectors /= np.maximum(lengths, _SHORTEST_LENGTH)[:, None]
    return vectors
