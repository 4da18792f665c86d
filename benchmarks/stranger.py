"""A third party's map, which nothing in retrobench was tuned on."""

import retrobench


class Cusp:
    """x → 1 − 2√|x| on [−1, 1]."""

    domain = retrobench.Interval(-1, 1)

    def step(self, x, xp):
        return 1 - 2 * xp.sqrt(xp.abs(x))

    def branches(self, y, xp):
        size = (1 - y) * (1 - y) / 4
        return [-size, size]

    def derivative(self, x, xp):
        return -xp.sqrt(xp.abs(x)) / x


@retrobench.hookimpl
def retrobench_maps():
    return {"cusp": Cusp}
