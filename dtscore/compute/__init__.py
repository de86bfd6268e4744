"""The store of finished work, its keys, and the cluster."""
