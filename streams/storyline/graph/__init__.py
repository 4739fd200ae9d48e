"""From the matrix W to the similarity graph, its εCluster hierarchy and paths. Arrays in, arrays out."""
