"""From counts to the similarity graph and its εCluster hierarchy."""
