import numpy as np
import pytest

import rocclr_py as rc

SOURCE = r"""__global__ void k(int* lengths, const char* nothing) {
    int t = threadIdx.x, *own = lengths + 4 * t;
    own[0] = printf("plain\n");
    own[1] = printf("%d%% %hhx %lld %c %p\n", t * 99, 0x1ff, -(1ll << 40), 'a' + t, lengths);
    own[2] = printf("%g %.2f %*.*e %a\n", 0.5f * t, 9.999, 12 * t, t, 1e100, 0.1);
    own[3] = printf("%-*s|%.2s|%3s|%y %d\n", 4 * t, "ab", "xyz", nothing);
}"""


@pytest.mark.parametrize("dialect", ["vector", "scalar"])
def test_printf_returns_its_count_of_characters(dialect, capsys):
    with rc.Runtime("cpu", dialect=dialect):
        lengths = rc.zeros((3, 4), np.int32)
        rc.Program(SOURCE).kernel("k")[1, 3](lengths, None)
        got = lengths.numpy()
    lines = capsys.readouterr().out.splitlines(keepends=True)
    assert sorted(got.ravel().tolist()) == sorted(map(len, lines))


def test_the_count_is_that_of_the_text_for_any_number(capsys):
    source = """__global__ void k(int* lengths, const char (*formats)[16], const long* words) {
        lengths[blockIdx.x] = printf(formats[blockIdx.x], words[blockIdx.x]);
    }"""
    random, count = np.random.default_rng(1), 3000
    edges = [0, 0.5, 2.5, 9.5, 99.5, 0.99999995, 999999.5, 9.9999999e99, 1e-4, 9.9999e-5, np.inf]
    reals = random.choice([*edges, 5e-324, 1.7e308, -1, 1e5, 0.125], count).view(np.int64)
    words = random.integers(-(2**63), 2**63, count) >> random.choice([0, 0, 35, 60], count)
    words = np.where(random.random(count) < 0.6, reals, words)
    choices = (
        ["", "", "+", " #", "#", "-0"],
        ["", "", "7"],
        ["", "", ".", ".1", ".3", ".17", ".40"],
        [*"ffeEgggGaAdoxu", "hhd", "hx", "lld", "zo"],
    )
    formats = [f"%{''.join(map(random.choice, choices))}\n" for _ in range(count)]
    with rc.Runtime("cpu", threads=1):
        lengths, texts = rc.zeros(count, np.int32), np.array(formats, "S16").view(np.uint8)
        rc.Program(source).kernel("k")[count, 1](lengths, rc.to_device(texts), rc.to_device(words))
        got = lengths.numpy().tolist()
    assert got == list(map(len, capsys.readouterr().out.splitlines(keepends=True)))
