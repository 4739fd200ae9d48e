"""GDTM, DeGPar and ReLeGraph, the topic models of Ghoorchian's thesis. None is a default."""
