import gc
import os
import signal

# Test processes run side by side, and PyTorch's threads wait for each other by spinning.
os.environ["OMP_NUM_THREADS"] = "1"
# A job that a shell starts in the background inherits SIGINT as ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)

pytest_plugins = ["page"]


def pytest_collection_finish():
    # Each full collection would otherwise spend most of a second on PyTorch's and JAX's objects.
    gc.freeze()
