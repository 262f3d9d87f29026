"""`cleat nearest` for each type and metric, on seeded hostile data, against NumPy in float64.

Each type, metric and variant has its own kernels, so only some of them run by default. EVERY=1 runs
them all, and SEED draws other data."""

import itertools
import os
import unittest

import numpy as np
from common import CLEAT, SANITIZED, CliTest

EVERY = bool(os.environ.get("EVERY"))
SEED = int(os.environ.get("SEED", "1"))
WIDTH, K = 21, 6
LARGEST_FIRST = ("ip", "cosine")


def with_some(random, x, share, value):
    x[random.random(len(x)) < share] = value
    return x


def not_finite(random, x):
    for value in (np.nan, np.inf, -np.inf):
        x[random.random(x.shape) < 0.0005] = value
    x[-1], x[-2, 3], x[-3, 5] = 0, np.nan, np.inf  # these are queries
    return with_some(random, x, 0.03, 0)


# Each makes rows from normal ones.
KINDS = {
    "normal": lambda random, x: x,
    "far from zero": lambda random, x: 1000 + x / 100,
    "past half's range": lambda random, x: x * 1e12,
    "all magnitudes": lambda random, x: x * 10.0 ** random.integers(-30, 30, (len(x), 1)),
    "outliers": lambda random, x: x * np.where(random.random((len(x), 1)) < 0.01, 1e4, 1),
    "heavy tails": lambda random, x: random.standard_cauchy(x.shape),
    "duplicates": lambda random, x: x[random.integers(0, 5, len(x))],
    "tight clusters": lambda random, x: x[random.integers(0, 4, len(x))] + x / 1e4,
    "one cluster in noise": lambda random, x: with_some(random, x, 0.3, x[0]) + x[::-1] / 1e3,
    "few values": lambda random, x: random.integers(-1, 2, x.shape) * 1.0,
    "sorted": lambda random, x: np.sort(x, axis=0),
    "not finite": not_finite,
}


def make_rows(random, kind, count, dtype, width=WIDTH):
    x = KINDS[kind](random, random.standard_normal((count, width)))
    if np.dtype(dtype).kind == "f":
        return x.astype(dtype)
    return (np.nan_to_num(x * 40).clip(-128, 127) + (dtype == "uint8") * 128).astype(dtype)


def all_distances(base, queries, metric):
    if metric == "hamming":
        differing = (queries[:, None] ^ base).view(np.uint8)
        return np.unpackbits(differing, axis=2).sum(axis=2, dtype=np.uint32)
    a, b = queries.astype(np.float64)[:, None], base.astype(np.float64)
    if metric not in LARGEST_FIRST:
        sums = (np.abs(a - b) ** (2 if metric == "ssd" else 1)).sum(axis=2)
        return sums.astype(np.float32 if base.dtype.kind == "f" else np.uint32)
    lengths = np.sqrt((a * a).sum(axis=2) * (b * b).sum(axis=1)) if metric == "cosine" else 1
    return ((a * b).sum(axis=2) / np.where(lengths == 0, 1, lengths)).astype(np.float32)


def best_first(distances, metric):
    """NumPy too puts NaN last."""
    return np.argsort(-distances if metric in LARGEST_FIRST else distances, axis=1, kind="stable")


class Properties(CliTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(SEED)
        self.addCleanup(np.seterr, **np.seterr(all="ignore"))
        self.before, self.env = [], {}

    def search(self, metric, k, *args):
        args = ["nearest", *args, f"--metric={metric}", f"-k{k}", "--verify"]
        self.done = self.cleat(*self.before, *args, "-oi.npy", "--distances=d.npy", env=self.env)
        return np.load(self.folder / "i.npy"), np.load(self.folder / "d.npy")

    def assert_best(self, found, distances, order):
        """A float may be rounded the other way, and only then may the ids differ."""
        ids, got = found
        best = np.take_along_axis(distances, order, axis=1)
        self.assertEqual((got.dtype, got.shape), (best.dtype, best.shape))
        close = {"rtol": 2**-23, "atol": 2**-126} if got.dtype.kind == "f" else {"rtol": 0}
        np.testing.assert_allclose(got, best, **close)
        np.testing.assert_allclose(got, np.take_along_axis(distances, ids, axis=1), **close)
        same = ((got == best) | (best != best)).all(axis=1)
        self.assertGreater(same.mean(), 0.5)
        np.testing.assert_array_equal(ids[same], order[same])

    def check_kinds(self, dtype, metric, queries, kinds=KINDS, rows=2500, width=WIDTH):
        for kind in kinds:
            with self.subTest(dtype=dtype, metric=metric, queries=queries, kind=kind, **self.env):
                count = rows + int(self.random.integers(100))
                made = make_rows(self.random, kind, count, dtype, width)
                base, asked = np.split(made, [-queries])
                found = self.search(metric, K, self.save("b.npy", base), self.save("q.npy", asked))
                distances = all_distances(base, asked, metric)
                self.assert_best(found, distances, best_first(distances, metric)[:, :K])

    def variants(self):
        """Forces each variant of the default device in turn."""
        refused = self.cleat("bench", "add", status=1, env={"CLEAT_VARIANT": "none"})
        names = refused.stderr.strip().partition("it runs: ")[2].split(", ")
        self.assertIn("portable", names)
        for name in names:
            if not name.startswith("hopper"):  # those are for the matrix product
                self.env = {"CLEAT_VARIANT": name}
                yield name

    def check_every(self, **options):
        floats = itertools.product(("float32", "float16"), ("ssd", *LARGEST_FIRST))
        whole = itertools.product(("uint8", "int8"), ("ssd", "sad", "hamming", *LARGEST_FIRST))
        for dtype, metric in (*floats, *whole):
            for _ in self.variants():
                for queries in (3, 40):
                    self.check_kinds(dtype, metric, queries, **options)


@unittest.skipIf(SANITIZED, "the kernels are the same in both builds")
class Kinds(Properties):
    def test_the_filter(self):
        for metric in ("ssd", *LARGEST_FIRST):
            self.check_kinds("float32", metric, 40)

    def test_few_queries(self):
        for metric in ("ssd", *LARGEST_FIRST):
            self.check_kinds("float32", metric, 3, ["far from zero", "not finite"])
        self.check_kinds("float16", "ssd", 3, ["not finite"])
        self.check_kinds("int8", "ip", 3, ["normal"])

    def test_whole_distances(self):
        for dtype, metric in (("int8", "ssd"), ("int8", "sad"), ("uint8", "hamming")):
            for queries in (3, 40):
                self.check_kinds(dtype, metric, queries, ["normal", "duplicates"])


@unittest.skipIf(SANITIZED, "the kernels are the same in both builds")
class Variants(Properties):
    def test_each_variant(self):
        for _ in self.variants():
            self.check_kinds("float16", "cosine", 40, ["one cluster in noise", "not finite"])
            self.check_kinds("float16", "cosine", 3, ["normal"])
            self.check_kinds("uint8", "hamming", 40, ["normal"])
            self.check_kinds("float32", "ssd", 40, ["far from zero"], rows=1000, width=384)
        if EVERY:
            self.check_every()


class Requests(Properties):
    CASES = (("float32", "ssd"), ("float32", "ip"), ("uint8", "hamming"))

    def test_a_set_in_itself(self):
        for (dtype, metric), memory in itertools.product(self.CASES, ("1G", "100K")):
            rows = make_rows(self.random, "normal", 600, dtype)
            rows[::7] = rows[0]  # a duplicate is a neighbour like any other
            distances = all_distances(rows, rows, metric)
            order = best_first(distances, metric)
            others = order[order != np.arange(600)[:, None]].reshape(600, 599)
            found = self.search(metric, K, self.save("b.npy", rows), f"--memory={memory}")
            self.assert_best(found, distances, others[:, :K])

    def test_a_radius(self):
        for (dtype, metric), memory in itertools.product(self.CASES, ("1G", "100K")):
            base, asked = np.split(make_rows(self.random, "normal", 2000, dtype), [-40])
            distances = all_distances(base, asked, metric)
            ids = best_first(distances, metric)[:, :K]
            best = np.take_along_axis(distances, ids, axis=1)
            radius = np.sort(best[:, 2])[20]  # a row at exactly this distance counts
            within = best >= radius if metric == "ip" else best <= radius
            files = self.save("b.npy", base), self.save("q.npy", asked)
            found = self.search(metric, K, *files, f"--radius={radius!s}", f"--memory={memory}")
            self.assert_same(found[0], np.where(within, ids, -1).astype(np.int32))
            worst = {"ssd": np.inf, "ip": -np.inf, "hamming": -1}[metric]
            expected = np.where(within, best.astype(np.float64), worst)
            np.testing.assert_allclose(found[1], expected, rtol=2**-23)
            self.assertIn(f"{within.all(axis=1).sum()} of 40 queries have all", self.done.stderr)

    def test_a_large_k(self):
        base, asked = np.split(make_rows(self.random, "few values", 40009, "float32"), [-9])
        distances = all_distances(base, asked, "ssd")
        files = self.save("b.npy", base), self.save("q.npy", asked)
        for memory in ("1G", "4M"):
            found = self.search("ssd", 4096, *files, f"--memory={memory}")
            self.assert_best(found, distances, best_first(distances, "ssd")[:, :4096])


@unittest.skipIf(SANITIZED, "the kernels are the same in both builds")
class Checked(Properties):
    def search(self, *args):
        found = super().search(*args)
        self.assertRegex(self.done.stderr, r"0 errors, 0 warnings.* (\d+) of \1 launches checked")
        return found

    def test_under_the_checker(self):
        self.before = ["check", "--", CLEAT]
        self.check_kinds("float32", "ip", 9, ["one cluster in noise"], rows=700)
        if EVERY:
            self.check_every(rows=700)


if __name__ == "__main__":
    unittest.main()
