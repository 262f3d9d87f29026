import gzip
import struct
import subprocess
import unittest
import zlib

import numpy as np
from common import CLEAT, CliTest, limit_files, npy


def vecs(array):
    return b"".join(struct.pack("<i", len(row)) + row.tobytes() for row in array)


def counted(array):
    return struct.pack("<II", *array.shape) + array.tobytes()


def idx(array):
    code = {"u1": 8, "i4": 12, "f4": 13}[array.dtype.str[1:]]
    header = struct.pack(f">2x2B{array.ndim}I", code, array.ndim, *array.shape)
    return header + array.astype(array.dtype.newbyteorder(">")).tobytes()


FORMATS = {
    "x.npy": ("f4", npy), "x.bvecs": ("u1", vecs), "x.fvecs": ("f4", vecs), "x.ivecs": ("i4", vecs),
    "x.u8bin": ("u1", counted), "x.fbin": ("f4", counted), "x.ibin": ("i4", counted),
    "x.idx": ("f4", idx), "x-idx2-ubyte": ("u1", idx),
}  # fmt: skip


class BinaryFiles(CliTest):
    def sample(self, dtype, shape=(6, 7)):
        return self.random.integers(0, 128, shape).astype(dtype)

    def test_each_format_both_ways(self):
        for name, (dtype, encode) in FORMATS.items():
            for suffix, pack, unpack in (
                ("", bytes, bytes),
                (".gz", gzip.compress, gzip.decompress),
            ):
                with self.subTest(name + suffix):
                    array, path = self.sample(dtype), name + suffix
                    self.write(path, pack(encode(array)))
                    self.assert_same(self.result("copy", f"{path}[2:5]"), array[2:5])
                    self.cleat("copy", self.save("in.npy", array[::-1].astype("f4")), "-o", path)
                    self.assertEqual(
                        unpack((self.folder / path).read_bytes()), encode(array[::-1].copy())
                    )

    def test_each_format_cut_short(self):
        for name, (dtype, encode) in FORMATS.items():
            whole = encode(self.sample(dtype))
            for length in (0, 3, 10, len(whole) - 1):
                with self.subTest(name, length=length):
                    self.refused(["copy", self.write(name, whole[:length])], name)

    def test_npy_in_every_form(self):
        array = self.sample("i2", (3, 4, 5))
        forms = [
            npy(array, (2, 0)),
            npy(array, (3, 0)),
            npy(array.astype(">i2")),
            npy(np.asfortranarray(array.astype(">i2"))),
        ]
        for contents in forms:
            self.assert_same(
                self.result("copy", self.write("no extension", contents) + "[1:]"), array[1:]
            )
        for other in (
            np.array(3.5),
            np.zeros((0, 4), "u8"),
            np.zeros((4, 0), "f2"),
            np.array([np.nan, -0.0]),
        ):
            self.assert_same(self.result("copy", self.save("x.npy", other), "--verify"), other)
        self.assertEqual(self.cleat("copy", self.save("x.npy", [[True, False]])).stdout, "1,0\n")
        self.refused(["copy", self.save("x.npy", np.zeros(2, complex))], "'<c16'")

    def test_ground_truth_distances_are_passed_over(self):
        ids = self.sample("i4")
        self.write("truth.ibin", counted(ids) + self.sample("f4").tobytes())
        self.assert_same(self.result("copy", "truth.ibin"), ids)

    def test_values_must_fit_exactly(self):
        array = self.sample("f4")
        self.write("sift.fvecs", vecs(array))
        self.assertEqual(
            self.cleat("ssd", "sift.fvecs[3]", self.save("b.npy", array[3].astype("i8"))).stdout,
            "0\n",
        )
        array[4, 2] = 0.5
        self.write("sift.fvecs", vecs(array))
        self.refused(["sad", "sift.fvecs", "b.npy"], "sift.fvecs: row 5, column 3", "0.5", "uint8")
        self.refused(
            ["copy", self.save("big.npy", [[1, 2**24 + 1]]), "--type", "f32"],
            "column 2",
            "16777217",
        )

    def test_lying_headers(self):
        self.write("x.u8bin", struct.pack("<II", 4 * 10**9, 128) + bytes(100))
        self.refused(["copy", "x.u8bin"], "4000000000x128", "512000000000 bytes", "100 follow")
        self.write("x.npy.gz", gzip.compress(npy(np.zeros(3)) + bytes(5)))
        self.refused(["copy", "x.npy.gz"], "24 bytes", "29 follow")
        self.write("x.idx", b"\0\0\x08\x03" + b"\xff" * 12)
        self.refused(["copy", "x.idx"], "more than can be counted")
        self.write(
            "x.bvecs", struct.pack("<i4B", 4, 1, 2, 3, 4) + struct.pack("<i4B", 9, 1, 2, 3, 4)
        )
        self.refused(["copy", "x.bvecs"], "row 2 claims a width of 9", "has 4")
        self.write("x.fvecs", struct.pack("<i", -1))
        self.refused(["copy", "x.fvecs"], "width of -1")

    def test_damaged_gzip(self):
        packed = gzip.compress(npy(self.sample("f4", (100, 100))))
        self.refused(["copy", self.write("x.gz", packed[:-20]) + "[0]"], "x.gz", "cut short")
        self.refused(["copy", self.write("x.gz", packed[:-6] + b"??" + packed[-4:])], "damaged")

    def test_gzip_bomb(self):
        packer = zlib.compressobj(wbits=31)
        member = packer.compress(b"0\n" * 2**24) + packer.flush()
        self.refused(["copy", self.write("x.csv.gz", member * 1000)], "gzip bomb", "gunzip")

    def test_what_is_no_array(self):
        self.refused(["copy", "absent.npy"], "absent.npy", "No such file")
        self.refused(["copy", "."], "folder")
        np.savez(self.folder / "x.npz", np.zeros(3))
        self.refused(["copy", "x.npz"], "zip archive")
        self.refused(["copy", self.write("x.dat", bytes(range(256)))], "not text")

    def test_a_failure_leaves_the_old_output(self):
        self.save("wide.npy", np.arange(100000).reshape(-1, 10))
        self.write("out.u8bin", "old"), self.write("out.csv", "old")
        self.refused(["copy", "wide.npy", "-o", "out.u8bin"], "row 26, column 7", "256", "uint8")

        self.refused(
            ["iota", "2000x1000", "-o", "out.csv"], "out.csv", "too large", preexec_fn=limit_files
        )
        self.assertEqual(
            {p.name for p in self.folder.iterdir()}, {"wide.npy", "out.u8bin", "out.csv"}
        )
        self.assertEqual(
            {(self.folder / name).read_text() for name in ("out.u8bin", "out.csv")}, {"old"}
        )
        self.refused(["iota", "3", "-o", "/dev/full"], "No space")
        self.refused(["iota", "3", "-o", "absent/x.csv"], "absent/x.csv", "folder")
        self.refused(["iota", "3", "-o", "x.xlsx"], ".npy, .csv")

    def test_a_redirected_stream_is_appended_to(self):
        log = self.folder / self.write("log", "old\n")
        with log.open("a") as stream:
            subprocess.run([CLEAT, "iota", "1x2", "-o", "/dev/stdout"], stdout=stream, check=True)
        self.assertEqual(log.read_text(), "old\n0,1\n")

    def test_output_keeps_links_and_modes(self):
        target = self.folder / self.write("target.csv", "old")
        target.chmod(0o600)
        (self.folder / "link.csv").symlink_to(target)
        self.cleat("iota", "1x2", "-o", "link.csv")
        self.assertEqual((target.read_text(), target.stat().st_mode & 0o777), ("0,1\n", 0o600))


if __name__ == "__main__":
    unittest.main()
