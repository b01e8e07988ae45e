"""A stand-in for a GPU. Tensors "on" it compute on the CPU, but mixing them with others fails as it would there."""

import weakref

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

GPU, CPU = torch.device("cuda"), torch.device("cpu")
MAY_MIX = {"copy_", "__getitem__", "__setitem__", "__set__", "_has_compatible_shallow_copy_type", "backward"}


def named_device(value):
    if isinstance(value, torch.device) or (isinstance(value, str) and value in ("cpu", "cuda")):
        return torch.device(value).type
    return None


class SecondDevice(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.held, self.moves = weakref.WeakSet(), 0

    def holds(self, tensor):
        return tensor.untyped_storage() in self.held

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, given = getattr(function, "__name__", ""), tree_leaves((args, kwargs))
        tensors = [each for each in given if isinstance(each, torch.Tensor)]
        there = any(map(self.holds, tensors))
        if name == "__get__" and function.__self__.__name__ == "device":
            return GPU if there else CPU
        if name == "_parse_to" or (not tensors and name == "device"):
            return function(*args, **kwargs or {})
        target = "cpu" if name == "cpu" else next(filter(None, map(named_device, given)), None)
        if there and name in ("numpy", "__array__"):
            raise TypeError("can't convert a cuda tensor to numpy")
        strays = [each for each in tensors if each.ndim and not self.holds(each)]
        if there and strays and name not in MAY_MIX and not name.startswith("_foreach"):
            raise RuntimeError(f"{name}: expected all tensors to be on the same device")
        args, kwargs = tree_map(lambda value: CPU if named_device(value) else value, (args, kwargs or {}))
        result = function(*args, **kwargs)
        if target and name in ("to", "cpu") and there != (target == "cuda"):
            result, self.moves = result.clone(), self.moves + 1
        in_place = name.endswith("_") and not name.endswith("__")
        if target == "cuda" or (there and not target and not in_place):
            self.held.update(each.untyped_storage() for each in tree_leaves(result) if isinstance(each, torch.Tensor))
        return result
