"""Users' own agents and helpers that need no torch. They are in a module, to be named by it."""

import pickle


class Weighing:
    def __init__(self, weight):
        self.weight = weight

    def act(self, view):
        return view.action_mask.argmax(axis=1)


def as_ray_passes_it(thing):
    """A copy by pickle's protocol 5, with read-only buffers."""
    buffers = []
    pickled = pickle.dumps(thing, protocol=5, buffer_callback=buffers.append)
    return pickle.loads(pickled, buffers=[bytes(each.raw()) for each in buffers])
