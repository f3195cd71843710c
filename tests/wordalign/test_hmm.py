import numpy as np
import pytest

from mtpipe.jit import compiled
from mtpipe.wordalign import hmm, table
from mtpipe.wordalign.hmm import FAR, FIRST, MIN_JUMP


@compiled
def infer(trellis, emitted, given, jump_counts):
    likelihood = hmm.forward(trellis, emitted, given)
    hmm.backward(trellis, emitted, given, jump_counts)
    return likelihood


def by_matrices(emission, null, jumps):
    """The likelihood and posteriors, from plain products of matrices. State 0 is the start."""
    emitted, given = emission.shape

    def moves(j):
        near = sum(jumps[j, k] * np.eye(given + 2, k=MIN_JUMP + k) for k in range(FAR))
        return (near + jumps[j, FAR] / given)[:-1]

    linking = [moves(j)[:, :-1] * np.append(0, emission[j]) for j in range(emitted)]
    steps = [link + weight * np.eye(given + 1) for link, weight in zip(linking, null)]
    alphas, betas = [np.eye(given + 1)[0]], [moves(emitted)[:, -1]]
    for j in range(emitted):
        alphas.append(alphas[-1] @ steps[j])
        betas.insert(0, steps[-1 - j] @ betas[0])
    links = [(alphas[j] @ linking[j] * betas[j + 1])[1:] for j in range(emitted)]
    return betas[0][0], np.array(links) / betas[0][0]


def test_forward_backward_matches_matrix_products():
    random = np.random.default_rng(0)
    trellis = hmm.new_trellis(20, 50)  # reused, so each pair meets the last one's leavings
    for given in (50, 1, 15, 16, 2, 31, 14, 32, 17, 7):
        emitted = random.integers(1, 21)
        emission, null = random.lognormal(0, 2, (emitted, given)), random.random(emitted)
        jumps = random.dirichlet(np.ones(FAR + 1), emitted + 1)
        trellis.emission[:emitted, FIRST : FIRST + given] = emission
        trellis.null[:emitted], trellis.jumps[: emitted + 1] = null, jumps
        counts = np.zeros((emitted, FAR + 1), np.float32)
        found = infer(trellis, emitted, given, counts)
        likelihood, posterior = by_matrices(emission, null, jumps)
        assert found == pytest.approx(np.log(likelihood), abs=1e-4)
        assert trellis.posterior[:emitted, FIRST : FIRST + given] == pytest.approx(
            posterior, abs=1e-5
        )
        for k in range(FAR + 1):  # an expected count is the derivative by that log weight
            raised = jumps.copy()
            raised[emitted // 2, k] *= 2
            expected = by_matrices(emission, null, raised)[0] / likelihood - 1
            assert counts[emitted // 2, k] == pytest.approx(expected, abs=1e-5)


def test_table_drops_only_a_few_small_counts():
    random = np.random.default_rng(0)
    keys, absent = random.integers(0, 2**64, (2, 20_000), np.uint64)
    counts = random.random(len(keys), np.float32)
    slots = table.new_table(len(keys))
    table.insert(slots, keys, counts)
    found = np.array([table.look_up(slots, key) for key in keys])
    assert np.all((found == counts) | (found == 0))
    assert np.mean(found == 0) < 0.01 and counts[found == 0].mean() < 0.25
    assert not any(table.look_up(slots, key) for key in absent[:1000])
