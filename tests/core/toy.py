"""A backend to see through: its kernels are Python functions, and it logs its calls."""

import ctypes
import queue
import struct
import threading
import time
import weakref

from rocclr_py import backend as b

CAPABILITIES = frozenset(b.Capability) - {b.Capability.SANITIZER}
PATIENCE = 60


class ToyFence(b.Fence):
    def __init__(self, backend, timed):
        self.backend = backend
        self.timed = timed
        self.reached = threading.Event()
        self.error = None
        backend.fences.add(self)

    def resolve(self, error):
        self.time, self.error = time.perf_counter(), error
        self.reached.set()

    def done(self):
        if self.reached.is_set() and self.error is not None:
            raise self.error
        return self.reached.is_set()

    def wait(self):
        assert self.reached.wait(PATIENCE)
        self.done()

    def seconds_since(self, earlier):
        assert self.timed and earlier.timed
        return self.time - earlier.time


class BlockingQueue(b.Queue):
    def __init__(self, backend, device):
        self.backend = backend
        self.device = device
        self.closed = False
        self.busy = threading.Lock()

    def call(self, name, command, action):
        assert not self.closed
        assert self.busy.acquire(blocking=False), "calls on one queue overlap"
        try:
            self.backend.calls.append((name, self, command, threading.current_thread()))
            if (error := self.backend.refusals.pop(name, None)) is not None:
                raise error
            self.run(action)
        finally:
            self.busy.release()

    def run(self, action):
        action()

    def copy(self, c):
        self.call("copy", c, lambda: ctypes.memmove(c.destination, c.source, c.size))

    def fill(self, c):
        data = c.pattern * c.count
        self.call("fill", c, lambda: ctypes.memmove(c.destination, data, len(data)))

    def launch(self, c):
        (index,) = struct.unpack("q", c.arguments)
        self.call("launch", c, self.backend.bodies[index])

    def notice(self, c):
        self.call("notice", c, lambda: None)

    def close(self):
        self.closed = True


class ThreadQueue(BlockingQueue, b.AsyncQueue):
    def __init__(self, backend, device):
        super().__init__(backend, device)
        self.actions = queue.SimpleQueue()
        self.thread = threading.Thread(target=self.serve, daemon=True)
        self.thread.start()

    def serve(self):
        while self.serve_one(self.actions.get()):
            pass

    def serve_one(self, action):
        faults = self.backend.faults
        if isinstance(action, ToyFence):
            action.resolve(faults.get(self.device))
        elif action is not None and self.device not in faults:
            try:
                action()
            except b.KernelFault as fault:
                faults[self.device] = fault
        return action is not None

    def run(self, action):
        self.actions.put(action)

    def record(self, timed):
        fence = ToyFence(self.backend, timed)
        self.call("record", timed, fence)
        return fence

    def wait_for(self, fence):
        self.call("wait_for", None, lambda: fence.reached.wait(PATIENCE))

    def close(self):
        super().close()
        self.actions.put(None)
        self.thread.join()


class ToyModule(b.Module):
    def __init__(self, backend, device, code):
        self.backend = backend
        self.code = code
        self.data = backend.allocate(device, 256, b.MemoryKind.DEVICE)
        backend.modules.add(self)

    def kernel(self, symbol):
        return b.Kernel(self.code.kernels[symbol])

    def variable(self, symbol):
        return self.data

    def unload(self):
        self.backend.modules.remove(self)
        self.backend.free(0, self.data, b.MemoryKind.DEVICE)


class ToyReplay(b.Replay):
    def __init__(self, commands, dependencies):
        self.commands = commands
        self.dependencies = dependencies
        self.closed = False

    def launch(self, queue):
        assert not self.closed
        for command in self.commands:
            getattr(queue, type(command).__name__.lower())(command)

    def close(self):
        self.closed = True


class ToyBackend(b.Backend):
    name = "toy"
    interface_version = 1

    def __init__(self, blocking=False, replays=False, devices=2, memory=2**30, **info):
        self.queue_class = BlockingQueue if blocking else ThreadQueue
        self.replays = [] if replays else None
        facts = {"capabilities": CAPABILITIES, "compute_units": 2, "warp_size": 64} | info
        self.infos = [b.DeviceInfo(name="toy", arch="toy", total_memory=memory, **facts)] * devices
        self.calls = []
        self.bodies = []
        self.queues = []
        self.buffers = {}
        self.modules = set()
        self.fences = weakref.WeakSet()
        self.faults = {}
        #: An exception for the next call of each name.
        self.refusals = {}
        self.mapping = lambda address: address
        self.aborted = threading.Event()
        self.closed = False
        self.lock = threading.Lock()

    def arguments(self, body):
        """The bytes that make the toy kernel call a function."""
        with self.lock:
            self.bodies.append(body)
            return struct.pack("q", len(self.bodies) - 1)

    def called(self, name):
        return [call for call in self.calls if call[0] == name]

    def devices(self):
        return self.infos

    def allocate(self, device, size, kind):
        buffer = ctypes.create_string_buffer(size + 256)
        address = (ctypes.addressof(buffer) + 255) // 256 * 256
        self.buffers[address] = buffer
        return address

    def free(self, device, address, kind):
        del self.buffers[address]

    def register(self, device, address, size):
        return self.mapping(address)

    def unregister(self, device, address):
        pass

    def load(self, device, code):
        return ToyModule(self, device, code)

    def create_queue(self, device, priority):
        self.queues.append(made := self.queue_class(self, device))
        return made

    def build_replay(self, device, commands, dependencies):
        if self.replays is None:
            return None
        self.replays.append(replay := ToyReplay(commands, dependencies))
        return replay

    def abort(self, device):
        self.aborted.set()

    def reset(self, device):
        self.faults.pop(device, None)

    def close(self):
        self.closed = True


CODE = b.CodeObject(
    sources=(),
    target=b.Target("toy", 64),
    kernels={"call": b.Signature("call", 'call<"x">', (), 8)},
    variables={"counter": b.Variable("counter", "counter", 0, 16)},
    lowered_names={},
    data=b.DataImage(),
    digest=0xFEDCBA9876543210,
)
