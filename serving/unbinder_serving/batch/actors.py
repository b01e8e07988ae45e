"""The actors that hold the networks: one for each GPU, or else one for each node."""

import random
from dataclasses import dataclass
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from unbinder.config.run import DeviceChoice
from unbinder.errors import UnbinderError
from unbinder.execution.calls import Answer, Batcher, Call, Route, answer_alone
from unbinder.execution.cuda import cuda_refused
from unbinder_models.placement import Placement, place

CALLS_AT_ONCE = 256
RETRIES = 3
NO_GPU = "the Ray cluster has no GPU"


class NetworkActor:
    """Answers calls to the networks: in batches on a GPU, and one by one on a CPU."""

    def __init__(self, batched: bool) -> None:
        self.route: Route = Batcher() if batched else answer_alone

    def answer(self, call: Call) -> Answer:
        return self.route(call)


@dataclass(frozen=True, slots=True)
class ActorRoute:
    """Sends each call to one of the actors."""

    actors: tuple[Any, ...]

    def __call__(self, call: Call) -> Answer:
        try:
            return ray.get(random.choice(self.actors).answer.remote(call))
        except ray.exceptions.RayError as error:
            return UnbinderError(f"the actor that holds the models keeps dying ({type(error).__name__}); run again")


def start_actors(device: DeviceChoice) -> tuple[Placement, ActorRoute]:
    """Choose where the networks run, and start their actors."""
    gpus = int(ray.cluster_resources().get("GPU", 0))
    placement = _place_on_cluster(device, gpus)
    # An actor that reserved a core could leave none for the pages, and the run would stall.
    actor = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=RETRIES)(NetworkActor)
    wanted = [{"num_gpus": 1, "max_concurrency": CALLS_AT_ONCE}] * gpus if placement.gpus else _one_on_each_node()
    return placement, ActorRoute(tuple(actor.options(**options).remote(bool(placement.gpus)) for options in wanted))


def _place_on_cluster(device: DeviceChoice, gpus: int) -> Placement:
    if device == "cpu":
        return place("cpu")
    if not gpus:
        if device == "cuda":
            raise cuda_refused(NO_GPU)
        return Placement.on_cpu(NO_GPU)
    try:
        return ray.get(ray.remote(num_cpus=0, num_gpus=1)(place).remote(device))
    except UnbinderError as error:
        raise UnbinderError(str(getattr(error, "cause", error))) from None


def _one_on_each_node() -> list[dict[str, Any]]:
    """The options of an actor for each node that has cores, or of one actor anywhere if none has."""
    options = []
    for node in ray.nodes():
        cores = int(node["Resources"].get("CPU", 0))
        if node["Alive"] and cores:
            on_node = NodeAffinitySchedulingStrategy(node["NodeID"], soft=True)
            options.append({"max_concurrency": cores, "scheduling_strategy": on_node})
    return options or [{}]
