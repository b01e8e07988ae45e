"""Labels to and from Label Studio's JSON."""

from unbinder.labelling.label_studio.reading import import_tasks
from unbinder.labelling.label_studio.writing import export_tasks

__all__ = ["export_tasks", "import_tasks"]
