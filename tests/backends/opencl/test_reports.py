"""printf, assert and trap, which reach the host through a buffer."""

import numpy as np
import pytest

import rocclr_py as rc


def test_strings_of_every_space_are_printed(either, run, capsys):
    body = """
        __shared__ char s[3];
        char own[3] = {'p', char('0' + t), 0};
        s[0] = s[1] = 's', s[2] = 0, o[t] = 'g';
        __syncthreads();
        printf(t ? "%*d%% %s %s\\n" : "%*d %s %s %s\\n", 3, t, own, s, (char*)(o + t));"""
    run(body, 2)
    assert sorted(capsys.readouterr().out.splitlines()) == ["  0 p0 ss g", "  1% p1 ss"]


def test_output_that_does_not_fit_is_an_error(fresh, run, capsys):
    fresh(printf_bytes=1024)
    # A record takes six words, so 21 fit.
    with pytest.raises(rc.HipError, match=r"43 calls of printf .* printf_bytes"):
        run('printf("%d\\n", t);', 64)
    assert len(set(capsys.readouterr().out.split())) == 21
    run('printf("%d\\n", t);', 2)
    assert sorted(capsys.readouterr().out.split()) == ["0", "1"]


def test_a_cpu_has_room_for_far_more_output_than_a_gpu(opencl, run, capsys):
    if opencl.devices[0].is_gpu:
        pytest.skip("a GPU's buffer is small")
    body = """
        __shared__ char line[60001];
        for (int i = t; i <= 60000; i += 64) line[i] = i < 60000 ? 'x' : 0;
        __syncthreads();
        printf("%.1s", line);"""
    run(body, 64, grid=10)
    assert capsys.readouterr().out == "x" * 640


@pytest.mark.parametrize("svm", [True, False])
def test_an_assertion_names_its_kernel_among_several(fresh, svm):
    fresh(svm=svm)
    source = """
        __global__ void fine(int n) { assert(n < 5); }
        __global__ void wrong(int n) { assert(blockIdx.y * 10 + threadIdx.x != n); }"""
    program, first, second = rc.Program(source, name="a.hip"), rc.Stream(), rc.Stream()
    program.kernel("fine")[1, 4, 0, first](1)
    program.kernel("wrong")[(1, 3), 4, 0, first](23)
    second.wait(first)
    with pytest.raises(rc.KernelFault) as caught:
        second.synchronize()
    assert caught.value.message == (
        "a.hip:3: assertion `blockIdx.y * 10 + threadIdx.x != n` failed in kernel wrong, "
        "block (0, 2, 0), thread (3, 0, 0)"
    )
    rc.device().reset()
    assert rc.full(2, 7, np.int32).numpy().tolist() == [7, 7]


def test_a_trap_ends_the_threads_that_wait_for_it(fresh, run):
    fresh()
    body = """
        if (t == 64) { assert(o[1]); atomicExch(o, 1); }
        if (t == 0) while (!atomicAdd(o, 0));"""
    with pytest.raises(rc.KernelFault, match="assertion"):
        run(body, 128)


def test_mistakes_with_shared_memory_show_on_a_cpu(fresh, run):
    if fresh().devices[0].is_gpu:
        pytest.skip("a GPU's shared memory is not checked")
    counter = "__shared__ int n; atomicAdd(&n, 1); __syncthreads(); o[t] = n;"
    assert 64 not in run(counter, 64)
    mirror = "extern __shared__ int s[];\ns[t] += t; __syncthreads();\no[t] = s[63 - t] - s[0];"
    assert run(mirror, 64, shared_bytes=256) == list(range(64))[::-1]
    assert 0 not in run("extern __shared__ int s[]; o[t] = s[t];", 64, shared_bytes=256)
    for size in (0, 252):
        with pytest.raises(rc.KernelFault, match=r"hip:[45].*beyond the launch's dynamic shared"):
            run(mirror, 64, shared_bytes=size)
        rc.device().reset()


def test_a_trap_names_its_line(fresh, run):
    fresh()
    with pytest.raises(rc.KernelFault, match=r"program\.hip:3.*trap in kernel k.*thread \(5,"):
        run("if (t == 5) __builtin_trap();\n__syncthreads();", 8)


def test_printf_returns_its_count_of_characters(opencl, run, capsys):
    lengths = run(r'o[t] = printf("%g|%*s|%x\n", 0.25 * t, 2 * t, "abc", 6 * t);', 4)
    assert sorted(lengths) == sorted(map(len, capsys.readouterr().out.splitlines(keepends=True)))
