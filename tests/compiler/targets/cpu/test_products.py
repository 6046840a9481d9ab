import re

import numpy as np
import pytest


@pytest.mark.parametrize(("name", "dtype"), [("unsigned", np.uint32), ("int", np.int32)])
def test_the_low_half_of_a_wide_product_is_a_narrow_one(run, kernel, c_of, name, dtype):
    body = "size_t p = long(x[t]) * 0xd2511f53ul; o[t] = p, o[64 + t] = p >> 32;"
    source = kernel(f"{name}* x, unsigned* o", body)
    x = np.random.default_rng(0).integers(0, 2**32, 64).astype(dtype)
    _, got = run(source, 1, 64, x, np.zeros(128, np.uint32))
    products = [int(each) * 0xD2511F53 for each in x]
    assert got.tolist() == [each >> shift & 0xFFFFFFFF for shift in (0, 32) for each in products]
    assert re.search(r"\* \(\(vu32\)\(\(u32\)0xd2511f53u", c_of(source))
