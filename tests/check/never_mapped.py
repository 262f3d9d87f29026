"""Through PyOpenCL: a CL_MEM_USE_HOST_PTR result, read back only if there is an argument."""

import sys

import numpy as np
import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
program = cl.Program(context, "kernel void k(global int *out) { out[get_global_id(0)] = 1; }")
values = np.zeros(64, np.int32)
out = cl.Buffer(context, cl.mem_flags.WRITE_ONLY | cl.mem_flags.USE_HOST_PTR, hostbuf=values)
program.build().k(queue, values.shape, None, out)  # HERE
if len(sys.argv) > 1:
    cl.enqueue_copy(queue, values, out)
queue.finish()
