"""Splitting the regions of a joint graph that work row by row.

Users see the parts as "pieces". Here they are chunks, since a Piece is one of Dynamo's graphs.
"""
