"""`cleat profile`, on the programs of profile_scenarios.c."""

import json
import signal
import statistics
import subprocess
import sys
import unittest
from collections import Counter, defaultdict
from decimal import Decimal
from html.parser import HTMLParser

from checking import CLEAT, ERROR, HERE, SCENARIOS, CheckTest, needs_plain_layer
from test_hosts import LOAD_AS_DRIVER

SKIPPED = 77


class ProfileTest(CheckTest):
    def profile(self, *program, flags=(), env=None):
        """The finished process, with `report` added: the objects of each kind."""
        path = self.folder / "profile.json"
        path.unlink(missing_ok=True)
        done = self.unchecked(CLEAT, "profile", "--json", path, *flags, "--", *program, env=env)
        done.report = defaultdict(list)
        for line in path.read_text().splitlines() if path.exists() else []:
            ((kind, value),) = json.loads(line).items()
            done.report[kind].append(value)
        if done.returncode == SKIPPED:
            self.skipTest("the device lacks what it needs")
        return done

    def scenario(self, name, form="correct", flags=()):
        done = self.profile(SCENARIOS, name, form, flags=flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def column(self, done, kind, field):
        return {row["name"]: row[field] for row in done.report[kind]}


class Totals(ProfileTest):
    def test_times_are_those_that_the_program_sees(self):
        done = self.scenario("own_times")
        own = [int(line) * 1e-9 for line in done.stdout.split()]
        (kernel,) = done.report["kernel"]
        self.assertEqual((kernel["launches"], kernel["work_items"]), (41, 41 * 256))
        for field, wanted in (("seconds", sum), ("min_seconds", min), ("max_seconds", max)):
            self.assertAlmostEqual(kernel[field], wanted(own), delta=1e-10)
        self.assertAlmostEqual(kernel["median_seconds"] / statistics.median(own), 1, delta=0.008)
        self.assertAlmostEqual(sum(r["share"] for r in (kernel, *done.report["transfer"])), 1)
        self.assertRegex(done.stderr, r"kernel +launches +total +median +share.*\n +twice +41 ")
        (build,) = done.report["build"]
        self.assertIn("twice", build["name"].split(";"))
        self.assertEqual(self.column(done, "call", "count")["clWaitForEvents"], 41)

    def test_each_transfer(self):
        done = self.scenario("each_transfer")
        self.assertEqual(done.stdout, "7\n")
        wanted = {"upload": 1000 + 16 + 64 + 20, "download": 600 + 7, "copy": 300 + 64, "fill": 400}
        wanted |= {"map": 500, "unmap": 500, "create from host": 2 * 1024 + 128}
        self.assertEqual(self.column(done, "transfer", "bytes"), wanted)
        self.assertEqual(done.report["summary"][0]["skipped"], [])

    def test_launches_in_callbacks(self):
        done = self.scenario("launches_in_callbacks")
        self.assertEqual(self.column(done, "kernel", "timed"), {"twice": 200, "count": 200})

    def test_usm_transfers(self):
        done = self.scenario("usm_on_the_device")
        self.assertEqual(self.column(done, "transfer", "bytes"), {"upload": 1024})

    def test_a_command_buffer(self):
        done = self.scenario("command_buffer")
        self.assertEqual(self.column(done, "kernel", "launches"), {"(command buffer)": 1})
        self.assertIn("not profiled: the commands inside command buffers", done.stderr)

    def test_the_program_sees_no_difference(self):
        plain = self.output_of(SCENARIOS, "what_it_sees", "correct")
        self.assertIn("references", plain)
        done = self.scenario("what_it_sees")
        self.assertEqual(done.stdout, plain)
        self.assertEqual(self.column(done, "kernel", "timed"), {"twice": 8})
        done = self.scenario("what_it_sees", flags=["--lines", "--kernel=none"])
        self.assertEqual(done.stdout.split("references")[0], plain.split("references")[0])

    def test_the_environment_is_left_alone(self):
        script = 'echo "$LD_PRELOAD,$PYOPENCL_NO_CACHE,$CLEAT_CACHE"'
        plain = self.output_of("sh", "-c", script)
        self.assertEqual(self.profile("sh", "-c", script).stdout, plain)

    def test_idle_time(self):
        done = self.scenario("sleeps_between_launches")
        (device,), (kernel,) = done.report["device"], done.report["kernel"]
        self.assertGreaterEqual(sum(device["idle_seconds"].values()), 0.1)
        self.assertGreaterEqual(device["idle_seconds"]["host_working"], 0.1)
        self.assertEqual(device["idle_seconds"]["host_building"], 0)
        self.assertAlmostEqual(device["busy_seconds"], kernel["seconds"], delta=1e-8)

    @needs_plain_layer
    def test_a_loader_without_layers(self):
        """A second way in would double the count."""
        prelude = LOAD_AS_DRIVER + (
            "if sys.argv.pop() == 'alone': del os.environ['OPENCL_LAYERS']\n"
            f"runpy.run_path({str(HERE / 'never_mapped.py')!r})"
        )
        for way, flags in (("alone", ()), ("with a layer", ()), ("alone", ("--lines",))):
            done = self.profile(sys.executable, "-c", prelude, way, flags=flags)
            self.assertEqual([k["timed"] for k in done.report["kernel"]], [1], done.stderr)


class Advice(ProfileTest):
    def advice(self, done, which):
        return [a for a in done.report["advice"] if a["id"] == which]

    def test_unchanged_uploads(self):
        done = self.scenario("uploads_again", "faulty")
        unchanged = self.column(done, "transfer", "unchanged")
        self.assertEqual(unchanged, {"upload": 7, "create from host": 7})
        said = [a["message"] for a in self.advice(done, "unchanged-upload")]
        self.assertIn("7 of 8 uploads (7 MiB", str(said))
        for name in ("uploads_again", "uploads_what_it_downloads"):
            self.assertEqual(self.advice(self.scenario(name), "unchanged-upload"), [])

    def test_pageable_memory(self):
        done = self.scenario("pageable_memory", "faulty")
        said = {a["transfer"]: a["message"] for a in self.advice(done, "pageable")}
        self.assertRegex(said["upload"], r"^1 upload \(512 KiB, .*\) used pageable memory")
        self.assertRegex(said["download"], r"^1 of 2 downloads \(512 KiB")
        self.assertEqual(self.advice(self.scenario("pageable_memory"), "pageable"), [])

    def test_small_launches(self):
        done = self.scenario("small_launch", "faulty")
        self.assertRegex(done.stderr, r"1\. `count`: .* too small .* 8 work-items in 1 group")
        self.assertEqual(self.scenario("small_launch").report["advice"], [])

    def test_none_is_about_the_launch_that_measures_a_typedef(self):
        source = "typedef int gap;\nkernel void k(global gap *a) { *a = 1; }"
        (self.folder / "k.cl").write_text(source)
        run = [CLEAT, *"run k.cl --global 1 a=zeros:1".split()]
        done = self.profile(*run, env={"CLEAT_CACHE": "off"})
        self.assertIn("cleat_probe", self.column(done, "kernel", "launches"))
        self.assertEqual([a["kernel"] for a in self.advice(done, "small-launch")], ["k"])


class Endings(ProfileTest):
    def test_an_exit_and_a_kill_lose_nothing(self):
        for form, status in (("correct", 5), ("faulty", 128 + signal.SIGKILL)):
            done = self.profile(SCENARIOS, "ends_early", form)
            (kernel,) = done.report["kernel"]
            self.assertEqual((done.returncode, kernel["launches"], kernel["timed"]), (status, 4, 3))
            (skipped,) = done.report["summary"][0]["skipped"]
            self.assertIn("the time of 1 command", skipped)

    def test_an_interrupt(self):
        command = [CLEAT, "profile", SCENARIOS, "waits_for_a_signal", "correct"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes) as running:
            running.stdout.readline()
            running.send_signal(signal.SIGTERM)
            self.assertRegex(running.communicate()[1], r"(?s)twice +3 .*killed by signal 15")

    def test_processes_are_merged(self):
        script = '"$@"; "$@" &'
        done = self.profile("sh", "-c", script, "sh", SCENARIOS, "own_times", "correct")
        self.assertEqual(self.column(done, "kernel", "timed"), {"twice": 82})

    def test_profiling_nothing_fails(self):
        done = self.profile("true")
        self.assertEqual(done.returncode, 1)
        self.assertIn("nothing was profiled", done.stderr)
        self.assertEqual(self.profile("./absent").returncode, 127)

    def test_no_room_in_the_temporary_folder(self):
        script = 'trap "" XFSZ; ulimit -f 64; "$@"; echo $?'
        done = self.profile("sh", "-c", script, "sh", SCENARIOS, "pageable_memory", "correct")
        self.assertEqual((done.stdout, done.returncode), ("0\n", 1))
        self.assertIn("could not be written to the temporary folder", done.stderr)

    def test_wrong_usage(self):
        (self.folder / "data").write_text("kept")
        for words, status, said in (
            (["--model=amd", "true"], 2, "--model needs --lines"),
            (["--lines", "--model=intel", "true"], 2, "nvidia or amd"),
            (["--lines"], 2, "no program"),
            (["--html=data", "cat", "data"], 1, "would be lost"),
            (["--html=a", "--timeline=./a", "echo"], 1, "cannot both be saved"),
            (["--timeline=absent/t.json", "echo"], 1, "cannot write absent/t.json"),
        ):
            done = self.unchecked(CLEAT, "profile", *words)
            self.assertEqual((done.returncode, done.stdout), (status, ""))
            self.assertIn(said, done.stderr)
        self.assertEqual((self.folder / "data").read_text(), "kept")


class Timeline(ProfileTest):
    def test_slices_nest_and_arrows_join_them(self):
        script = '"$@" & "$@"; wait'
        program = ("sh", "-c", script, "sh", SCENARIOS, "threads_and_queues", "correct")
        done = self.profile(*program, flags=["--timeline=t.json"])
        self.assertEqual(self.column(done, "kernel", "timed"), {"count": 18000, "twice": 4})
        trace = json.loads((self.folder / "t.json").read_text(), parse_float=Decimal)
        names, tracks, arrows = {}, defaultdict(list), defaultdict(dict)
        for e in sorted(trace["traceEvents"], key=lambda e: (e.get("ts", 0), -e.get("dur", 0))):
            track = e["pid"], e["tid"]
            if e["ph"] == "M":
                names[e["name"], track] = e["args"]["name"]
                continue
            stack = tracks[track]
            while stack and stack[-1]["ts"] + stack[-1]["dur"] <= e["ts"]:
                stack.pop()
            if e["ph"] != "X":
                arrows[e["id"]][e["ph"]] = stack[-1]
                continue
            if stack:
                self.assertLessEqual(e["ts"] + e["dur"], stack[-1]["ts"] + stack[-1]["dur"])
            if e["cat"] == "kernel":
                self.assertEqual(stack, [])
                self.assertRegex(names["thread_name", track], r"^queue \d on ")
            stack.append(e)
        joined = Counter((a["s"]["name"], a["f"]["name"]) for a in arrows.values())
        call = "clEnqueueNDRangeKernel"
        self.assertEqual(joined, {(call, "count"): 18000, (call, "twice"): 4})
        self.assertTrue(all(a["s"]["ts"] <= a["f"]["ts"] for a in arrows.values()))
        self.assertEqual(len({a["s"]["tid"] for a in arrows.values()}), 2 * 4)
        self.assertEqual(len({id(a["s"]) for a in arrows.values()}), 18004)


def read_page(path):
    page = HTMLParser()
    page.tags, page.attributes, pieces = Counter(), set(), []

    def start(tag, attributes):
        page.tags[tag] += 1
        page.attributes |= {name for name, _ in attributes}

    page.handle_starttag, page.handle_data = start, pieces.append
    page.feed(path.read_text())
    page.words = "".join(pieces)
    return page


HOSTILE = "</td></title><script>alert(1)</script><img src=x>&amp;"
TILES = (HERE.parents[1] / "examples/transpose/tiled.cl").read_text()


class Lines(ProfileTest):
    def run_kernel(self, name, source, *flags):
        (self.folder / name).write_text(source)
        arguments = ["rows=64", "columns=64", "in=random:64x64", "out=out:64x64:out.npy"]
        sizes = ["--global", "64x64", "--local", "32x32"]
        done = self.profile(CLEAT, "run", name, *sizes, *arguments, flags=["--lines", *flags])
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(done.report["summary"][0]["skipped"], [])
        return done

    def test_every_format_has_the_counts_and_text_stays_text(self):
        name = '<b id="x">é&lt;.cl'
        source = TILES.replace("tile[x][y];", f"tile[x][y]; // {HOSTILE}\x1b[2J")
        done = self.run_kernel(name, source, "--html=page.html")
        costs = [(a["line"], a["kind"], a["sectors"], a["ways"]) for a in done.report["access"]]
        wanted = [(7, "load", 4, 0), (7, "store", 0, 1), (9, "load", 0, 32), (9, "store", 4, 0)]
        self.assertCountEqual(costs, wanted)
        self.assertEqual({line["line"]: line["runs"] for line in done.report["line"]}[9], 4096)
        (advice,) = (a for a in done.report["advice"] if a["id"] == "line")
        self.assertEqual((advice["kernel"], advice["line"]), ("transpose", 9))
        (device,), (kernel,) = done.report["device"], done.report["kernel"]
        self.assertGreater(device["peak_bytes_per_second"] * device["peak_flop_per_second"], 0)
        self.assertAlmostEqual(kernel["bytes_per_second"] * kernel["median_seconds"], 8 * 4096, 3)

        self.assertRegex(done.stderr, r"9 +4,096 +100% +4 / 4 +32 / 1 +out\[")
        self.assertIn("The nvidia model's counts", done.stderr)
        self.assertNotIn("\x1b", done.stderr)

        page = read_page(self.folder / "page.html")
        for words in (HOSTILE, name, "pad tile to [32][33]", "32 / 1", "FLOP for each byte"):
            self.assertIn(words, page.words)
        self.assertEqual([page.tags[t] for t in ("script", "img", "svg", "circle")], [0, 0, 1, 1])
        self.assertFalse(page.attributes & {"src", "href", "id"})

    def test_the_model_is_chosen(self):
        done = self.run_kernel("k.cl", TILES, "--model=amd")
        self.assertEqual(self.column(done, "kernel", "model"), {"transpose": "amd"})

    def test_the_rules_are_silent(self):
        done = self.profile(*ERROR, flags=["--lines"])
        self.assertEqual(done.returncode, 0)
        self.assertNotRegex(done.stderr, "api-error|leak|LD_PRELOAD")


if __name__ == "__main__":
    unittest.main()
