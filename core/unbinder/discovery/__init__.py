"""Finding the kinds of page in a collection without labels, and the names that people give them."""

from unbinder.discovery.finding import discover
from unbinder.discovery.gallery import Cluster, clusters
from unbinder.discovery.names import cluster_names, name_cluster

__all__ = ["Cluster", "cluster_names", "clusters", "discover", "name_cluster"]
