"""Running the pipeline without worker processes, for tests that are not about them."""

from unbinder.errors import UnbinderError
from unbinder.execution.backend import OnnxBackend
from unbinder.execution.scheduling import Request
from unbinder.pipeline import run as pipeline
from unbinder.pipeline.intake import Inputs
from unbinder.pipeline.runtime import Runtime
from unbinder.progress import Progress
from unbinder_models.pages.stock import stock_encoders


class Inline:
    """An executor that remembers its jobs. `instead` may answer for one, as a lost worker would."""

    def __init__(self, instead=lambda job: None):
        self.jobs, self.instead = [], instead

    def map(self, function, jobs, ordered=False):
        for job in jobs:
            self.jobs.append(job.job if isinstance(job, Request) else job)
            yield job, self.instead(self.jobs[-1]) or function(job)

    @property
    def pages(self):
        return [job for job in self.jobs if hasattr(job, "page")]


class Recorded(Progress):
    def __init__(self):
        self.activities, self.notes = [], []

    def start(self, activity, total):
        self.activities += [activity] * bool(total)

    def note(self, message):
        self.notes.append(message)


def offline(_):
    """Stands in for `stock_encoders` where a test needs no embeddings."""
    raise UnbinderError("the encoders cannot be downloaded")


def inline_runtime(executor=None, encoders=stock_encoders, cores=1):
    return Runtime(
        executor=executor or Inline(),
        ocr_device="cpu",
        backend=OnnxBackend(),
        stock_encoders=encoders,
        cores=cores,
        progress=Recorded(),
    )


def run(ws, *paths, executor=None, encoders=stock_encoders, retry_failed=False, until=None, **inputs):
    runtime = inline_runtime(executor, encoders)
    pipeline.run(ws, Inputs(paths, **inputs), runtime, retry_failed, until)
    return runtime
