import unittest

import numpy as np
from common import CliTest

CLEAN = "1,-2.5,3000\n4,0.125,6\n"

SAVED = {
    "no last line end": CLEAN[:-1],
    "CRLF and a BOM": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "UTF-16": ("größe\tb\tc\n" + CLEAN.replace(",", "\t")).encode("utf-16"),
    "UTF-16 with no BOM": CLEAN.encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "a Latin-1 header": ("größe,b,c\n" + CLEAN).encode("latin-1"),
    "titles": 'Results, 2024\n5" disks\n\n# a comment\n"two\nlines","b ""x""",c\n' + CLEAN,
    "empty rows": "\n,,\n1,-2.5,3000\n  \n4,0.125,6\n,,\n\n",
    "empty columns": ",1,-2.5,3000,,\n,4,0.125,6,\n",
    "row labels": ',a,b,c\n"x",1,-2.5,3000\n1,4,0.125,6\n',
    "semicolons": "sep=;\n1;-2,5;3.000\n4;0,125;6\n",
    "spaces in thousands": "1;\u22122,5;3\u00a0000\n4;,125;6\n",
    "quotes": '"1","-2.5","3,000"\n"4", "0.125" ,"6"\n',
    "columns of blanks": "  1  -2.5e0   3E+3\n +4.0  .125 6.\n",
    "a fence and a remark": "```csv\n#NOTE this\n" + CLEAN + "```\n",
    "padding": CLEAN + "\x1a\0\0",
}


class TextFiles(CliTest):
    def read(self, contents, *options):
        return self.cleat("copy", self.write("x.csv", contents), *options).stdout

    def test_as_people_save_them(self):
        for name, contents in SAVED.items():
            with self.subTest(name):
                self.assertEqual(self.read(contents), CLEAN)

    def test_a_file_of_many_blocks(self):
        array = self.random.integers(-(2**31), 2**31, (9000, 7), dtype=np.int32)
        rows = "".join(f"# \U0001f600\r\n{','.join(map(str, row))}\r\n" for row in array)
        self.write("x.txt", rows.encode("utf-16"))
        self.assert_same(self.result("copy", "x.txt[100:]"), array[100:])

    def test_every_value_survives_writing(self):
        for dtype, name in (
            ("f2", "x.csv"),
            ("f4", "x.tsv"),
            ("f8", "x.txt.gz"),
            ("i8", "x.csv"),
            ("u8", "x.csv"),
        ):
            array = np.frombuffer(self.random.bytes(8000), dtype).reshape(-1, 10)
            self.cleat("copy", self.save("in.npy", array), "-o", name)
            self.assert_same(self.result("copy", name, "--type", array.dtype.name), array)

    def test_the_type_follows_the_values(self):
        self.assertEqual(self.result("copy", self.write("x.csv", "1.0,2e1\n")).dtype, np.int32)
        for contents in ("1,2.5", "1,nan", "1,-Inf", "1e30"):
            self.assertEqual(self.result("copy", self.write("x.csv", contents)).dtype, np.float32)

    def test_the_decimal_mark_is_never_guessed(self):
        self.assertEqual(self.read("1,5\n2,5\n"), "1,5\n2,5\n")
        self.assertEqual(self.read("1,5\n2,5\n", "--decimal", "comma"), "1.5\n2.5\n")
        self.assertEqual(self.read("1,234;5\n"), "1.234,5\n")
        self.refused(["copy", self.write("x.csv", "5;1.234\n")], "column 2", '"1.234"', "--decimal")
        self.assertEqual(self.read("5;1.234\n", "--decimal", "point"), "5,1.234\n")
        self.assertEqual(self.read("5;1.234\n", "--decimal", "comma"), "5,1234\n")
        self.refused(["copy", self.write("x.tsv", "1,234\t5\n")], "--decimal")
        self.refused(
            ["copy", self.write("x.csv", "1,5;2\n3.5;4\n")], "row 2, column 1", "decimal mark"
        )

    def test_mistakes_are_placed(self):
        for contents, parts in (
            ("a,b\n1,2\n3\n", ["row 2 (line 3) has 1 value", "row 1 has 2"]),
            ("1\n2,3\n", ["has 2 values", "row 1 has 1"]),
            ("1,2,3\n4,,6\n", ["row 2, column 2", "empty"]),
            ("1,2,x\n4,5,6\n", ["row 1, column 3", '"x" is not a number']),
            ("1O\n2\n", ['row 1, column 1: "1O"']),
            ("1,2\n#DIV/0!,3\n", ['row 2, column 1: "#DIV/0!"']),
            ("#N/A\n3\n", ['row 1, column 1: "#N/A"']),
            ("NA\n3\n", ['row 1, column 1: "NA"']),
            ("a,b,c\n1,2,\n", ["2 values", "3 columns"]),
            ("1,2\nTotal,3\n", ['"Total"']),
            ("1,2\n3,\x1b[31m\n", ["\\x1b[31m"]),
            ("1,3000000000\n", ["column 2", "does not fit int32"]),
            ("1,1e39\n", ["does not fit float32"]),
            ('1,"2\n3,4\n', ["line 1", "quote"]),
            ("a,b\n", ["no row of numbers"]),
        ):
            with self.subTest(contents):
                self.refused(["copy", self.write("x.csv", contents)], "x.csv: ", *parts)
        self.write("x.csv", "1,2\n3,256\n")
        self.refused(["sad", "x.csv", "x.csv"], "row 2, column 2", '"256"', "uint8")


if __name__ == "__main__":
    unittest.main()
