"""Random small kernels for kernel_rig.c. Each is correct, or has one fault on one line."""

import random

ITEMS, GROUP = 32, 16
FAULTS = {
    "global": "out-of-bounds",
    "local": "out-of-bounds",
    "private": "out-of-bounds",
    "store": "out-of-bounds",
    "flags": "access-flags",
    "unwritten": "uninit-read",
    "misaligned": "misaligned",
    "overflow": "overflow",
    "narrowing": "overflow",
    "division": "div-by-zero",
    "race": "data-race",
    "divergence": "barrier-divergence",
}
MARK = "/* FAULT */"
BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"
HELPERS = (
    "".join(
        f"{space} const int *{space}_at({space} const int *p, int i) {{ return p + i; }}\n"
        for space in ("global", "local", "private")
    )
    + """
int passed_on(local int *tile, int value, int turns) {
    int lane = get_local_id(0);
    if (turns > 3) return value;
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[lane] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane & 1) return tile[lane - 1];
    if (lane > 9) return tile[lane + 1] / 2;
    return value;
}
"""
)
ARRAYS = {"global": ("in", ITEMS), "local": ("tile", GROUP), "private": ("own", 4)}


class Kernel:
    """Values stay below 1000, so that nothing overflows unless it is meant to."""

    def __init__(self, name, seed, fault):
        self.name, self.fault, self.random, self.names = name, fault, random.Random(seed), 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def fresh(self):
        self.names += 1
        return f"v{self.names}"

    def element(self, space, index, array=None):
        p = array or ARRAYS[space][0]
        return self.pick(
            f"{p}[{index}]",
            f"*({p} + ({index}))",
            f"(&{p}[{index}])[0]",
            f"(lane & 1 ? {p} + 1 : &{p}[1])[({index}) - 1]",
            f"*{space}_at({p}, {index})",
            f"((({space} const int (*)[1]){p})[{index}])[0]",
            f"(int)(({space} const uint *){p})[{index}]",
        )

    def value(self, depth=2):
        if not depth:
            return self.pick("x", "id", "lane", "n", str(self.random.randrange(1000)))
        a, b = self.value(depth - 1), self.value(depth - 1)
        space = self.pick(*ARRAYS)
        return self.pick(
            f"({self.element(space, f'{a} % {ARRAYS[space][1]}')})",
            f"({self.element(space, f'{a} % {ARRAYS[space][1]}')})",
            f"(({a} {self.pick('+', '*', '^')} {b}) % 1000)",
            f"({a} / ({b} + 1))",
            f"({a} > {b} ? {a} - {b} : {self.value(depth - 1)})",
            f"({a} && {b} > 9)",
            f"(vload2({a} % {ITEMS // 2}, in).{self.pick('x', 's1', 'hi')})",
            f"((int2)({a}, {b}).yx.x)",
        )

    def plain_statement(self):
        v, value = self.fresh(), self.value()
        return self.pick(
            f"x = {value};",
            f"own[{self.value(1)} & 3] = {value};",
            f"out[id] = (out[id] + {value}) % 1000;",
            f"f += real[{self.value(1)} % {ITEMS}] * (float){value};",
            f"sums[id] -= f * real[{self.value(1)} % {ITEMS}];",
            f"{{ global int *{v} = out; {v} += id; *{v}++ = {value}; {v}[-1] ^= 1; }}",
            f"for (int {v} = 0; {v} < n; {v}++) x = (x + in[{v} + lane]) % 1000;",
            f"for (int {v} = 0; {v} < n; {v}++) for (int j = 0; j < 4; j++) "
            f"own[j] = (own[j] + in[{v} + j] + tile[{v}]) % 1000;",
        )

    def exchange(self, first=BARRIER, mark=""):
        return (
            f"{{ {BARRIER} x = tile[(lane + 1) % {GROUP}]; {first} "
            f"tile[lane] = (x + lane + 1) % 1000; {mark}\n{BARRIER} }}"
        )

    def for_all(self):
        """A condition that is the same for a whole group."""
        return self.pick(
            "n > 2",
            "n > 7",
            "tile[3] & 1",
            "get_group_id(0) == 1",
            "get_group_id(0) < n",
            "in[get_group_id(0)]",
        )

    def for_some(self):
        return self.pick("lane == 0", "lane & 1", "lane > 11", f"{self.value(1)} & 1")

    def uneven_step(self):
        one, other = self.plain_statement(), self.plain_statement()
        test = f"if ({self.for_some()})"
        return self.pick(f"{test} {one}", f"{test} {one}\nelse {other}")

    def optional_step(self, depth):
        """A barrier that not every group meets, and then paths that differ between work-items."""
        v, test, some = self.fresh(), self.for_all(), self.for_some()
        step = f"{self.statement(depth - 1, True)}\n{self.exchange()}\n"
        rest, other = self.uneven_step(), f"{self.exchange()}\n{self.uneven_step()}"
        loop = f"for (int {v} = 0; {v} < n / 2; {v}++)"
        return self.pick(
            f"if ({test}) {{ {step}{rest} }}",
            f"if ({test}) {{ {step}{rest} }}\nelse {{ {other} }}",
            f"if ({test}) if ({self.for_all()}) {{ {step}{rest} }}",
            f"switch (get_group_id(0) + n) {{ case 4: {step}if ({some}) break; {rest} break;\n"
            f"case 5: {other} }}",
            f"{loop} {{ if ({v} != {self.pick(0, 1)}) {{ {step}{rest} }} }}",
            f"{loop} {{ if ({test}) {{ {step}if ({some}) continue; {rest} }} x ^= 1; }}",
            f"{loop} {{ {step}if ({test}) break; {other} }}",
            f"do {{ if ({test}) break; {step}if ({some}) break; {rest} }} while (0);",
            f"x = passed_on(tile, x, n - ({test}));",
        )

    def ending(self):
        """Some groups return early, and the work-items of the others leave in different ways."""
        step, some, rest = self.exchange(), self.for_some(), self.uneven_step()
        return self.pick(
            "",
            f"if ({self.for_all()}) return;\n{step}\nif ({some}) out[id] ^= x;",
            f"if ({self.for_all()}) return;\n{step}\nif ({some}) return;\n{rest} out[id] ^= x;",
            f"if ({self.for_all()}) {{ {step}\nif ({some}) return;\n{rest} }}\nout[id] ^= x;",
        )

    def statement(self, depth, may_meet):
        kind = self.random.randrange((10 if may_meet else 7) if depth else 2)
        if kind < 2:
            return self.exchange() if kind and may_meet else self.plain_statement()
        if kind > 6:
            return f"{{ {self.optional_step(depth)} }}"
        v = self.fresh()
        one, other = (self.statement(depth - 1, may_meet and kind > 4) for _ in range(2))
        return [
            f"if ({self.value(1)} & 1) {one}\nelse {other}",
            f"switch ({self.value(1)} % 3) {{ case 0: {one}\ncase 1: {other} break; }}",
            f"for (int {v} = lane; {v} < 20; {v} += 7) {{ {one}\nif (x & 2) continue; {other} }}",
            f"for (int {v} = 0; {v} < n / 2; {v}++) {{ {one}\n{other} }}",
            f"{{ int {v} = n; while ({v}-- > 2) {{ {one}\n{other} }} }}",
        ][kind - 2]

    def faulty_statement(self):
        if self.fault == "race":
            return self.exchange(self.pick("", "mem_fence(CLK_LOCAL_MEM_FENCE);"), MARK)
        if self.fault in ARRAYS:
            size = ARRAYS[self.fault][1]
            index = self.pick(f"lane % {size} - 1", f"id % {size} + 1", f"{size} + x")
            read = self.element(self.fault, index)
            return self.pick(f"x = {read};", f"for (int j = 0; j < n; j++) x ^= {read};") + MARK
        choices = {
            "store": [
                "out[id + n + 28] = x;",
                "vstore2((int2)(x), id + 16, out);",
                "atomic_inc(out - 1 - x);",
            ],
            "flags": ["fixed[id] = x;", "vstore2((int2)(x), id, fixed);"],
            "unwritten": [f"out[id] = {self.element('global', 'id', 'partial')} & 1;"],
            "misaligned": ["x = *(global const int *)((global const char *)in + 1 + lane) & 255;"],
            "overflow": ["x = (id * 100000000 + x) & 255;", "x = (INT_MAX - 3 + lane) & 255;"],
            "narrowing": [
                "{ uchar c = 250; c += lane; x = c; }",
                "{ short s = id * 2000; x = s & 7; }",
            ],
            "division": ["x = 999 / (lane - 3) & 255;", "x %= in[lane];"],
            "divergence": [
                "if (lane < n) barrier(CLK_LOCAL_MEM_FENCE);",
                "for (int j = n; j; j--) if (lane < j) barrier(CLK_LOCAL_MEM_FENCE);",
                "for (int j = lane; j < 20; j += 16) barrier(CLK_LOCAL_MEM_FENCE);",
            ],
        }
        return self.pick(*choices[self.fault]) + MARK

    def __str__(self):
        body = [self.statement(depth, True) for depth in (2, 1)]
        if self.fault:
            body.insert(self.random.randrange(3), self.faulty_statement())
        arguments = f"in:{ITEMS} zero:{ITEMS} real:{ITEMS} zero:{ITEMS} "
        arguments += f"part:{ITEMS}:{ITEMS - 1} in:{2 * ITEMS} 4"
        lines = [
            f"// RUN {self.name} {ITEMS} {GROUP} {arguments}",
            f"kernel void {self.name}(global const int *in, global int *out, "
            "global const float *real, global float *sums, global const int *partial, "
            "global int *fixed, int n) {",
            f"local int tile[{GROUP}];",
            "int id = get_global_id(0), lane = get_local_id(0), x = id, own[4] = {1, 2, 3, 4};",
            "float f = 1;",
            "tile[lane] = id;",
            "barrier(CLK_LOCAL_MEM_FENCE);",
            *body,
            "out[id] += x + own[lane & 3], sums[id] += f;",
            self.ending(),
            "}\n",
        ]
        return "\n".join(lines)
