"""Calls OpenCL through ctypes, which lets go of the GIL. Each line that a comment names makes a
call that no other line does. An argument gives the number of further functions to make."""
import ctypes
import sys
import threading
from ctypes import byref, c_size_t, c_void_p

cl = ctypes.CDLL("libOpenCL.so.1")
cl.clCreateContext.restype = cl.clCreateCommandQueue.restype = cl.clCreateBuffer.restype = c_void_p
platform, device = c_void_p(), c_void_p()
cl.clGetPlatformIDs(1, byref(platform), None)
cl.clGetDeviceIDs(platform, c_size_t(0xFFFFFFFF), 1, byref(device), None)
context = c_void_p(cl.clCreateContext(None, 1, byref(device), None, None, None))  # opens
queue = c_void_p(cl.clCreateCommandQueue(context, device, c_size_t(0), None))


def größe_λ():
    yield c_void_p(cl.clCreateBuffer(context, c_size_t(1), c_size_t(64), None, None))  # yields


class Task:
    def __init__(self):
        cl.clEnqueueBarrierWithWaitList(queue, 0, None, None)  # constructs


def work():
    # The interpreter specialises a function that runs often.
    for _ in range(200):
        Task()  # repeats


buffer = next(größe_λ())
thread = threading.Thread(target=work)
thread.start()
while thread.is_alive():
    pass

library = {"cl": cl}
exec(compile("def free(buffer): cl.clReleaseMemObject(buffer)", "/lib/site-packages/pack.py", "exec"), library)
library["free"](buffer)  # frees

# These come and go at the same addresses, and differ only in their tables of lines.
for blank_lines in range(20):
    exec(compile("\n" * blank_lines + "cl.clEnqueueMarkerWithWaitList(queue, 0, None, None)", "cell", "exec"))

for number in range(int(sys.argv[1]) if sys.argv[1:] else 0):
    exec(compile("cl.clFinish(queue)", f"cell-{number}", "exec"))


def wait_for_ever():
    while True:
        cl.clFinish(queue)


# It is still making calls while the interpreter ends.
threading.Thread(target=wait_for_ever, daemon=True).start()
cl.clFinish(queue)
print("known" if (3, 9) <= sys.version_info[:2] <= (3, 14) and "t" not in sys.abiflags else "unknown")
