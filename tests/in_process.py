"""Running the pipeline without worker processes, for tests that are not about them."""

from unbinder.execution.backend import OnnxBackend
from unbinder.pipeline import run as pipeline
from unbinder.pipeline.intake import Inputs
from unbinder.pipeline.runtime import Runtime
from unbinder.progress import Progress
from unbinder_models.pages.stock import stock_encoders


class Inline:
    """An engine that remembers its jobs. `instead` may answer for one, as a lost worker would."""

    def __init__(self, instead=lambda job: None):
        self.jobs, self.instead = [], instead

    def map(self, function, jobs, ordered=False):
        for job in jobs:
            self.jobs.append(job)
            yield job, self.instead(job) or function(job)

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


def inline_runtime(engine=None, encoders=stock_encoders):
    return Runtime(engine or Inline(), "cpu", OnnxBackend(), encoders, 1, Recorded())


def run(ws, *paths, engine=None, encoders=stock_encoders, retry_failed=False, until=None, **inputs):
    runtime = inline_runtime(engine, encoders)
    pipeline.run(ws, Inputs(paths, **inputs), runtime, retry_failed, until)
    return runtime
